"""Every built-in classifier and strategy, by name."""

from imbalance_cli.methods import linear, neighbours, svm
from imbalance_cli.methods.auto import Auto
from imbalance_cli.methods.base import Classifier
from imbalance_cli.methods.learned import LearnedGammaKNN
from imbalance_cli.methods.lmnn import LMNN
from imbalance_cli.methods.samplers import (
    CleanedSMOTE,
    Oversampler,
    Sampler,
    Undersampler,
    edited_neighbours,
    outside_tomek_links,
)
from imbalance_cli.methods.weighting import BALANCED, CONE, COST_GRID, Weighting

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
    "auto": Auto(),
}

STRATEGIES: dict[str, Sampler | Weighting] = {
    "smote": Oversampler("New rows between neighbours of the rare class", "SMOTE", k_neighbors=5),
    "borderline-smote": Oversampler(
        "SMOTE near the other class only", "BorderlineSMOTE", k_neighbors=5, m_neighbors=10
    ),
    "adasyn": Oversampler("SMOTE, more of it near the other class", "ADASYN", n_neighbors=5),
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
