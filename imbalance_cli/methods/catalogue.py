"""Every built-in classifier and strategy, by name."""

import pkgutil

from imbalance_cli.methods.base import Classifier
from imbalance_cli.methods.strategies.samplers import (
    AMONG_ALL,
    IN_CLASS,
    Adasyn,
    CleanedSMOTE,
    Oversampler,
    Sampler,
    Undersampler,
    edited_neighbours,
    outside_tomek_links,
)
from imbalance_cli.methods.strategies.weighting import BALANCED, CONE, COST_GRID, Weighting

# Where each is, in this package. A run imports only those that it names.
CLASSIFIERS = {
    "knn": "neighbours.classifiers:KNN",
    "wknn": "neighbours.classifiers:WKNN",
    "dup-knn": "neighbours.classifiers:DUP_KNN",
    "cwknn": "neighbours.classifiers:CWKNN",
    "krnn": "neighbours.classifiers:KRNN",
    "gamma-knn": "neighbours.classifiers:GAMMA_KNN",
    "learned-gamma-knn": "ensemble.learned:LEARNED_GAMMA_KNN",
    "lmnn": "neighbours.lmnn:LMNN",
    "svm-linear": "svm.classifiers:LINEAR",
    "svm-poly": "svm.classifiers:POLY",
    "svm-rbf": "svm.classifiers:RBF",
    "svm-sigmoid": "svm.classifiers:SIGMOID",
    "svr": "svm.classifiers:SVR",
    "least-squares": "linear:LEAST_SQUARES",
    "logistic": "linear:LOGISTIC",
    "tree": "external.baselines:TREE",
    "random-forest": "external.baselines:RANDOM_FOREST",
    "extra-trees": "external.baselines:EXTRA_TREES",
    "boosting": "external.baselines:BOOSTING",
    "rusboost": "external.baselines:RUSBOOST",
    "easy-ensemble": "external.baselines:EASY_ENSEMBLE",
    "balanced-forest": "external.baselines:BALANCED_FOREST",
    "auto": "ensemble.auto:AUTO",
}

STRATEGIES: dict[str, Sampler | Weighting] = {
    "smote": Oversampler(
        "New rows between neighbours of the rare class", "SMOTE", k_neighbors=IN_CLASS
    ),
    "borderline-smote": Oversampler(
        "SMOTE near the other class only",
        "BorderlineSMOTE",
        k_neighbors=IN_CLASS,
        m_neighbors=AMONG_ALL,
    ),
    "adasyn": Adasyn("SMOTE, more of it near the other class", "ADASYN", n_neighbors=IN_CLASS),
    "smote-enn": CleanedSMOTE("SMOTE, less rows with mixed neighbours", edited_neighbours),
    "smote-tomek": CleanedSMOTE(
        "SMOTE, less the closest pairs across classes", outside_tomek_links
    ),
    "oversample": Oversampler("Random copies of the rare class", "RandomOverSampler"),
    "undersample": Undersampler("A random part of the common class"),
    "weighted": BALANCED,
    "cost-grid": COST_GRID,
    "cone": CONE,
}

THRESHOLD = "threshold"
ALIASES = {"svm": "svm-rbf", "gamma-nn": "gamma-knn"}


def classifier_named(name: str) -> Classifier:
    found: Classifier = pkgutil.resolve_name(f"{__package__}.{CLASSIFIERS[name]}")
    return found


def all_classifiers() -> dict[str, Classifier]:
    return {name: classifier_named(name) for name in CLASSIFIERS}
