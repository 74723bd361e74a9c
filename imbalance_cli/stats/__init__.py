"""Ranks and significance tests. `report` shows them."""
