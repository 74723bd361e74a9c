"""Classifiers and the strategies that stand before them. `catalogue` lists them all."""
