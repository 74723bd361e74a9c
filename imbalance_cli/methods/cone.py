"""F-measure as weighted classification, and CONE's search for the weight (Bascol et al., 2019)."""

from typing import Any, NamedTuple

import numpy as np

from imbalance_cli.metrics import Counts, f_beta

_PLACES = (np.arange(4096) + 0.5) / 4096  # the values of t at which the cones are compared


def class_weights(t: float, beta: float) -> tuple[float, float]:
    """For (positives, negatives). F ≥ t exactly when the errors so weighted are few enough."""
    return 1 + beta**2 - t, t


class Trial(NamedTuple):
    t: float
    counts: Counts


def cone(trial: Trial, beta: float, u: Any) -> Any:
    """The bound that a classifier fitted at t puts on the F-measure, at each weight u."""
    tp, fp, fn, tn = map(float, trial.counts)
    P, N = tp + fn, fp + tn
    gain = beta**2 * P + fp
    below = fp + min(N - fp, fn * gain / tp) if tp else N
    above = -fn - fp * tp / gain
    slope = (fp - fn - np.where(u < trial.t, below, above)) / (gain + tp)
    return f_beta(trial.counts, beta) + slope * (u - trial.t)


def next_t(trials: list[Trial], beta: float) -> float | None:
    """The weight to try next, or None once the cones leave no room above the best F."""
    if not trials:
        return 0.5
    ceiling = np.min([cone(trial, beta, _PLACES) for trial in trials], axis=0, initial=1)
    if ceiling.max() <= max(f_beta(trial.counts, beta) for trial in trials):
        return None
    highest = _PLACES[np.argmax(ceiling)]
    tried = [trial.t for trial in trials]
    left = max((t for t in tried if t < highest), default=0)
    right = min((t for t in tried if t >= highest), default=1)
    return (left + right) / 2
