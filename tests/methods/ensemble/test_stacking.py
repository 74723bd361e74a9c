from dataclasses import dataclass

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from imbalance_cli.methods.base import Model, Training
from imbalance_cli.methods.ensemble import validation
from imbalance_cli.methods.ensemble.deciding import clear_cut, steady_cut
from imbalance_cli.methods.ensemble.stacking import stack
from imbalance_cli.methods.ensemble.validation import (
    Validated,
    cross_fit,
    from_margins,
    left_out,
    sample,
)
from imbalance_cli.metrics import find_metric
from imbalance_cli.rows import Rows


@dataclass
class Memory(Model):
    """Its two scores: the query's own value, and whether it was fitted on that value."""

    seen: np.ndarray

    def predict(self, queries):
        return from_margins(np.array([queries.X[:, 0], np.isin(queries.X[:, 0], self.seen)]))


@pytest.fixture
def calibrated():
    random = np.random.default_rng(0)
    log_odds = random.normal(-3, 2, 20_000)
    return log_odds, random.random(len(log_odds)) < expit(log_odds)


def test_each_row_is_scored_by_a_model_that_did_not_see_it():
    training = Training(Rows(np.arange(100.0)[:, None], np.arange(100) % 7 == 0))
    usable = sample(training, 60)
    models, (values, seen) = cross_fit(lambda part: Memory(part.X[:, 0]), training, usable)
    assert values.tolist() == list(range(100))
    assert not seen.any()
    assert sorted(np.concatenate([model.seen for model in models])) == list(usable.repeat(4))


@pytest.mark.parametrize(("positives", "kept"), [(3, 3), (40, 10), (97, 17)])
def test_a_sample_favours_the_rarer_class(positives, kept):
    y = np.arange(100) < positives
    rows = sample(Training(Rows(np.zeros((100, 1)), y)), 20)
    assert (len(set(rows)), y[rows].sum()) == (20, kept)


def test_one_score_is_calibrated_as_by_scikit_learn(calibrated):
    scores, y = 7 * calibrated[0][None, :400] + 3, calibrated[1][:400]
    frozen = FrozenEstimator(LogisticRegression().fit(scores.T, y))
    expected = CalibratedClassifierCV(frozen).fit(scores.T, y).predict_proba(scores.T)[:, 1]
    total = stack([Validated(None, scores)], y, 20).model
    np.testing.assert_allclose(expit(total.of(scores)), expected, atol=1e-3)


def test_noise_and_reversed_scores_get_no_say(calibrated):
    log_odds, y = calibrated
    scores = np.array([np.random.default_rng(1).normal(size=len(y)), log_odds, -log_odds])
    np.testing.assert_allclose(
        stack([Validated(None, scores)], y, 20).model.weights, [0, 1, 0], atol=0.05
    )


def test_the_cut_of_true_chances_is_where_theory_puts_it(calibrated):
    log_odds, y = calibrated
    for name, best in [("accuracy", 0.5), ("balanced-accuracy", y.mean())]:
        training = Training(Rows(log_odds[:, None], y), metric=find_metric(name))
        assert steady_cut(training, log_odds) == pytest.approx(logit(best), abs=0.25)


def test_even_odds_stay_the_cut_unless_another_is_clearly_better(calibrated):
    log_odds, y = calibrated
    accuracy, f1 = (
        Training(Rows(log_odds[:, None], y), 0, find_metric(n)) for n in ("accuracy", "f1")
    )
    assert clear_cut(accuracy, log_odds) == 0 != steady_cut(accuracy, log_odds)
    best = max(f1_score(y, log_odds > cut) for cut in np.linspace(-2, 0, 21))
    assert clear_cut(f1, log_odds) == pytest.approx(logit(best / 2), abs=0.1)  # Lipton et al., 2014


def test_rows_outside_the_sample_are_scored_by_the_model_itself(monkeypatch):
    monkeypatch.setattr(validation, "sample", lambda training: np.arange(0, 100, 2))
    monkeypatch.setattr(validation, "_ROWS_AT_ONCE", 7)

    @dataclass
    class Echo(Model):
        def predict(self, queries):
            return from_margins(queries.X[:, 0])

    training = Training(Rows(np.arange(100.0)[:, None], np.arange(100) % 7 == 0))
    _, (scores,) = left_out(lambda part: Validated(Echo(), -part.X.T), training)
    assert scores.tolist() == [row if row % 2 else -row for row in range(100)]
