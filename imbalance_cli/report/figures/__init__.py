"""The figures of a report. They draw what `stats` has computed."""
