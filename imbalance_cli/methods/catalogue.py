"""Every built-in classifier and strategy, by name."""

from imbalance_cli.methods import linear
from imbalance_cli.methods.base import Classifier
from imbalance_cli.methods.ensemble.auto import Auto
from imbalance_cli.methods.ensemble.learned import LearnedGammaKNN
from imbalance_cli.methods.external import baselines
from imbalance_cli.methods.neighbours import classifiers as neighbours
from imbalance_cli.methods.neighbours.lmnn import LMNN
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
from imbalance_cli.methods.svm import classifiers as svm

CLASSIFIERS: dict[str, Classifier] = {
    "knn": neighbours.KNN,
    "wknn": neighbours.WKNN,
    "dup-knn": neighbours.DUP_KNN,
    "cwknn": neighbours.CWKNN,
    "krnn": neighbours.KRNN,
    "gamma-knn": neighbours.GAMMA_KNN,
    "learned-gamma-knn": LearnedGammaKNN(),
    "lmnn": LMNN(),
    "svm-linear": svm.LINEAR,
    "svm-poly": svm.POLY,
    "svm-rbf": svm.RBF,
    "svm-sigmoid": svm.SIGMOID,
    "svr": svm.SVR,
    "least-squares": linear.LEAST_SQUARES,
    "logistic": linear.LOGISTIC,
    "tree": baselines.TREE,
    "random-forest": baselines.RANDOM_FOREST,
    "extra-trees": baselines.EXTRA_TREES,
    "boosting": baselines.BOOSTING,
    "rusboost": baselines.RUSBOOST,
    "easy-ensemble": baselines.EASY_ENSEMBLE,
    "balanced-forest": baselines.BALANCED_FOREST,
    "auto": Auto(),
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
