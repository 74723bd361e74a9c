"""Advice before a run: a first config, and an account of what a config would do."""
