"""imbx: experiments in imbalanced classification.

`run` returns an experiment's folds as a DataFrame. The classifiers are scikit-learn estimators.
"""

from importlib import import_module
from typing import Any

from imbalance_cli.errors import InputError

__version__ = "0.1.0"
__all__ = [
    "AutoClassifier",
    "ClassWeightedKNNClassifier",
    "ConeClassifier",
    "DuplicatedKNNClassifier",
    "GammaKNNClassifier",
    "InputError",
    "KNNClassifier",
    "KRNNClassifier",
    "LMNNClassifier",
    "LearnedGammaKNNClassifier",
    "WeightedKNNClassifier",
    "run",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".api" if name == "run" else ".estimators", __name__), name)


def __dir__() -> list[str]:
    return __all__
