"""imbx: experiments in imbalanced classification."""

__version__ = "0.1.0"
