"""F-measure as weighted classification, and CONE's search for the weight (Bascol et al., 2019)."""

from typing import Any, NamedTuple

import numpy as np

from imbalance_cli.decisions.cuts import cut_metric
from imbalance_cli.methods.base import Params, Prediction
from imbalance_cli.methods.searches.base import (
    Choice,
    Goal,
    Search,
    Space,
    Steps,
    Trial,
    best_pooled,
)
from imbalance_cli.metrics.counts import Counts, f_beta

_PLACES = (np.arange(4096) + 0.5) / 4096  # the values of t at which the cones are compared


def class_weights(t: float, beta: float) -> tuple[float, float]:
    """For (negatives, positives). F ≥ t exactly when the errors so weighted are few enough."""
    return t, 1 + beta**2 - t


class Probe(NamedTuple):
    t: float
    counts: Counts


def cone(probe: Probe, beta: float, u: Any) -> Any:
    """The bound that a classifier fitted at t puts on the F-measure, at each weight u."""
    tp, fp, fn, tn = map(float, probe.counts)
    P, N = tp + fn, fp + tn
    gain = beta**2 * P + fp
    below = fp + min(N - fp, fn * gain / tp) if tp else N
    above = -fn - fp * tp / gain
    slope = (fp - fn - np.where(u < probe.t, below, above)) / (gain + tp)
    return f_beta(probe.counts, beta) + slope * (u - probe.t)


def next_t(probes: list[Probe], beta: float) -> float | None:
    """The weight to try next, or None once the cones leave no room above the best F."""
    if not probes:
        return 0.5
    ceiling = np.min([cone(probe, beta, _PLACES) for probe in probes], axis=0, initial=1)
    if ceiling.max() <= max(f_beta(probe.counts, beta) for probe in probes):
        return None
    highest = _PLACES[np.argmax(ceiling)]
    tried = [probe.t for probe in probes]
    left = max((t for t in tried if t < highest), default=0)
    right = min((t for t in tried if t >= highest), default=1)
    return (left + right) / 2


class ConeSearch(Search):
    """One search for t at each point of the classifier's grid, all in step."""

    def most_points(self, space: Space) -> int:
        return len(space.points) * space.settings["steps"]

    def steps(self, space: Space, goal: Goal) -> Steps:
        beta = cut_metric(goal.metric).beta or 1.0
        probes: list[list[Probe]] = [[] for _ in space.points]
        tried: list[list[tuple[Params, Prediction]]] = [[] for _ in space.points]
        for _ in range(space.settings["steps"]):
            upcoming = {i: t for i, made in enumerate(probes) if (t := next_t(made, beta))}
            points = [space.points[i] | {"t": t} for i, t in upcoming.items()]
            results = yield [Trial([point], pooled=True) for point in points]
            for (i, t), point, found in zip(upcoming.items(), points, results, strict=True):
                probes[i].append(Probe(t, Counts.of(goal.rows.is_positive, found.labels[0])))
                tried[i].append((point, found))
        every, predictions = zip(*(pair for pairs in tried for pair in pairs), strict=True)
        found = Prediction.stacked(predictions)
        merits = np.array([f_beta(probe.counts, beta) for made in probes for probe in made])
        best = best_pooled(list(every), found, merits, space, goal)
        steps = {"steps": max(map(len, probes))}
        return Choice(every[best], reported=steps, scores=found.scores[best])

    def untuned(self, space: Space) -> Choice:
        return Choice(super().untuned(space).point | {"t": next_t([], 1.0)})
