import numpy as np
import pytest
from imblearn.combine import SMOTEENN, SMOTETomek
from imblearn.over_sampling import ADASYN, SMOTE, BorderlineSMOTE, RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler

from imbalance_cli.config.schema import MethodSpec
from imbalance_cli.methods.base import Training
from imbalance_cli.methods.method import Batch
from imbalance_cli.methods.resolve import resolve
from imbalance_cli.rows import Rows

ORACLES = {
    "smote": SMOTE,
    "borderline-smote": BorderlineSMOTE,
    "adasyn": ADASYN,
    "smote-enn": SMOTEENN,
    "smote-tomek": SMOTETomek,
    "oversample": RandomOverSampler,
    "undersample": RandomUnderSampler,
}


def sample(name, training, **params):
    method, notes = resolve(MethodSpec(f"{name}+knn", params=params)), set()
    return Batch(method, method.complete([{}])).sample(training, notes).rows, "; ".join(notes)


@pytest.mark.parametrize("name", ORACLES)
@pytest.mark.parametrize("positives", [40, 160])
@pytest.mark.parametrize("decimals", [0, 9])
def test_rows_equal_imbalanced_learns(blobs, name, positives, decimals):
    X, y = blobs(positives=positives)
    training = Training(Rows(X.round(decimals), y), seed=7)
    for ratio in (0.5, 0.7, 1.0):
        found, _ = sample(name, training, ratio=ratio)
        rows, labels = ORACLES[name](sampling_strategy=ratio, random_state=7).fit_resample(
            training.X, y
        )
        np.testing.assert_array_equal(found.X, rows)
        np.testing.assert_array_equal(found.y, labels)


@pytest.mark.parametrize("name", [*ORACLES, "imblearn.combine.SMOTETomek"])
def test_real_rows_are_told_from_generated_ones(blobs, name):
    X, y = blobs()
    found, _ = sample(name, Training(Rows(X, y)))
    real = found.X[~found.generated].tolist()
    assert all(row in X.tolist() for row in real)
    assert len(np.unique(real, axis=0)) == len(real)
    if name != "oversample":
        assert not any(row in X.tolist() for row in found.X[found.generated].tolist())


def test_a_cleaned_smote_honours_neighbours_ratio_and_seed(blobs):
    X, y = blobs()
    found, _ = sample("smote-enn", Training(Rows(X, y)), ratio=0.6, k_neighbors=2, random_state=3)
    oracle = SMOTEENN(smote=SMOTE(sampling_strategy=0.6, k_neighbors=2, random_state=3))
    np.testing.assert_array_equal(found.X, oracle.fit_resample(X, y)[0])


@pytest.mark.parametrize("name", ["smote", "adasyn", "smote-tomek"])
def test_few_positives(blobs, name):
    X, y = blobs(positives=4)
    found, notes = sample(name, Training(Rows(X, y)))
    assert "neighbors lowered to 3" in notes
    assert found.y.sum() > 100
    X, y = blobs(positives=1)
    found, notes = sample(name, Training(Rows(X, y)))
    assert (len(found.y), notes) == (200, "unsampled: fewer than 2 rows of the rare class")


@pytest.mark.parametrize("name", ORACLES)
@pytest.mark.parametrize("ratio", [0.1, 0.25])
def test_a_ratio_at_or_below_the_datas_own(blobs, name, ratio):
    X, y = blobs()
    found, notes = sample(name, Training(Rows(X, y)), ratio=ratio)
    assert found.X is X
    assert "unsampled" in notes


@pytest.mark.parametrize(
    ("name", "gap", "ratio"), [("adasyn", 99, 1), ("adasyn", 0, 0.26), ("borderline-smote", 99, 1)]
)
def test_a_sampler_with_nothing_to_make(blobs, name, gap, ratio):
    X, y = blobs()
    found, notes = sample(name, Training(Rows(X + gap * y[:, None], y)), ratio=ratio)
    assert len(found.y) == len(y)
    assert "made no rows" in notes


def test_cleaning_that_would_leave_one_class():
    X, y = np.arange(41.0)[:, None], np.arange(41) % 2 == 1
    found, notes = sample("smote-enn", Training(Rows(X, y)))
    assert len(found.y) == 42
    assert "uncleaned" in notes


def test_integer_columns_are_sampled_as_floats(blobs, write_data, experiment, tmp_path):
    (tmp_path / "spy.py").write_text(
        "from sklearn.dummy import DummyClassifier\n"
        "class Spy(DummyClassifier):\n"
        "    def fit(self, X, y):\n"
        "        assert (X % 1).any(axis=0).all()\n"
        "        return super().fit(X, y)\n"
    )
    X, y = blobs()
    write_data(np.column_stack([X.round(), X[:, 0] > 0]).astype(int), y)
    folds = experiment(
        method={"method": "smote+spy.py:Spy", "params": {"ratio": 1}}, preprocess="none"
    )
    assert folds.tp.notna().all()


def test_methods_share_a_sample(blobs, monkeypatch):
    from imbalance_cli.evaluation.problem import Problem
    from imbalance_cli.evaluation.tuning import tune

    calls, original = [], SMOTE.fit_resample
    monkeypatch.setattr(SMOTE, "fit_resample", lambda *given: calls.append(1) or original(*given))
    X, y = blobs()
    methods = [resolve(MethodSpec(name)) for name in ("smote+knn", "smote+gamma-knn", "smote+wknn")]
    tune(Problem(Rows(X, y)), np.arange(200), methods, 0, 0)
    assert len(calls) == 8 * 5  # the ratios above 0.25, on each inner fold


@pytest.mark.parametrize("name", ORACLES)
def test_several_classes_are_sampled_as_by_imbalanced_learn(blobs, name):
    X, y = blobs()
    y = np.where(np.arange(200) < 30, 2, y)
    found, _ = sample(name, Training(Rows(X, y, classes=tuple("abc")), seed=7), ratio=1.0)
    rows, labels = ORACLES[name](random_state=7).fit_resample(X, y)
    assert np.bincount(found.y).tolist() == np.bincount(labels).tolist()
    np.testing.assert_array_equal(found.X, rows)
