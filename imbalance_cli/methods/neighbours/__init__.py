"""Classifiers that vote among the nearest training rows."""
