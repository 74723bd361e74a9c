"""The ways to choose a method's parameters and cut. `base` has the interface."""
