"""Exact neighbour search. `space` is the way in; the other modules are its compiled parts."""
