"""Advice before a run: a first config, and a description of what a config would do."""
