"""The sections of a report. Each function gives the blocks that apply, which may be none."""
