"""imbx: experiments in imbalanced classification.

`run` returns an experiment's folds as a DataFrame, and `load` opens a saved model. The classifiers
are scikit-learn estimators.
"""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"
_MODULES = {
    "AutoClassifier": "estimators",
    "ClassWeightedKNNClassifier": "estimators",
    "ConeClassifier": "estimators",
    "DriftWarning": "model.loaded",
    "DuplicatedKNNClassifier": "estimators",
    "GammaKNNClassifier": "estimators",
    "InputError": "errors",
    "KNNClassifier": "estimators",
    "KRNNClassifier": "estimators",
    "LMNNClassifier": "estimators",
    "LearnedGammaKNNClassifier": "estimators",
    "WeightedKNNClassifier": "estimators",
    "load": "model.loaded",
    "run": "api",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts quickly."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
