"""Nested cross-validation of one split, as pure functions with no I/O."""
