import numpy as np
import pytest
from imblearn.pipeline import make_pipeline
from sklearn.metrics import average_precision_score, confusion_matrix, f1_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold


@pytest.fixture
def data(blobs, write_data):
    X, y = blobs(rows=120, positives=30)
    X = (X - X.min()).round(6)  # some classifiers take no negative numbers
    write_data(X, y)
    return X, y


@pytest.fixture
def three_classes(write_data, tmp_path):
    random = np.random.default_rng(1)
    y = random.permutation(np.repeat([0, 1, 2], [70, 30, 20]))
    X = (random.normal(size=(120, 3)) + 1.5 * np.eye(3)[y] + 5).round(6)
    write_data(X, y)
    return X, y


@pytest.fixture
def run(experiment):
    """Each method's rows of folds.csv, on two folds of unscaled data, in one worker."""

    def run(methods, *options, status=0, **config):
        entries = [
            {"name": name} | (entry if isinstance(entry, dict) else {"method": entry})
            for name, entry in methods.items()
        ]
        config = {"preprocess": "none", "cv": {"folds": 2, "inner_folds": 2}} | config
        folds = experiment("-j", 1, *options, status=status, methods=entries, **config)
        run.result = experiment.result
        return dict(list(folds.groupby("method")))

    return run


@pytest.fixture
def plain_loop():
    """Compares rows of folds.csv with a Pipeline of `make(seed)`, fitted on the same folds."""

    def agrees(rows, X, y, make, fit_arguments=lambda y: {}, scorer=None):
        folds = StratifiedKFold(2, shuffle=True, random_state=0).split(X, y)
        for seed, (row, (train, test)) in enumerate(zip(rows.iloc, folds, strict=True)):
            model = make_pipeline(*make(seed))
            last = model.steps[-1][0]
            model.fit(
                X[train],
                y[train],
                **{f"{last}__{k}": v for k, v in fit_arguments(y[train]).items()},
            )
            predicted = np.ravel(model.predict(X[test]))
            if y.max() == 1:
                counts = confusion_matrix(y[test], predicted).ravel().tolist()
                assert [row.tn, row.fp, row.fn, row.tp] == counts, (row.method, row.notes)
            else:
                expected = f1_score(y[test], predicted, average="macro")
                assert row.f1 == pytest.approx(expected), (row.method, row.notes)
            if "average-precision" in row:
                scores = _scores(model, X[test], scorer)
                expected = average_precision_score(y[test], scores)
                assert row["average-precision"] == pytest.approx(expected), row.method
            if "roc-auc" in row:
                expected = roc_auc_score(y[test], model.predict_proba(X[test]), multi_class="ovo")
                assert row["roc-auc"] == pytest.approx(expected), row.method

    return agrees


def _scores(model, X, scorer):
    if hasattr(model, "decision_function") and scorer != "predict_proba":
        return model.decision_function(X)
    if hasattr(model, "predict_proba"):
        return np.nan_to_num(model.predict_proba(X)[:, 1], nan=0.5)
    return model.predict(X)
