"""Dividing rows into training and test parts."""
