"""Choosing each method's parameters and cut on the inner folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from imbalance_cli.arrays import Bools, Floats, Ints
from imbalance_cli.evaluation.folds import Problem, Request, batches_by_sample, predict_fold
from imbalance_cli.evaluation.splits import Parts, inner_splits
from imbalance_cli.methods.base import Params
from imbalance_cli.methods.cone import Trial, next_t
from imbalance_cli.methods.method import Method
from imbalance_cli.metrics import Counts, Metric
from imbalance_cli.threads import thread_map


@dataclass
class Choice:
    point: Params
    cut: float | None = None
    notes: set[str] = field(default_factory=set)

    @property
    def params(self) -> Params:
        return self.point if self.cut is None else {**self.point, "threshold": self.cut}


@dataclass
class Validation:
    """How one method's points did on the inner folds."""

    points: list[Params]
    y: Bools  # of the pooled test rows
    counts: Ints  # (4, points, folds)
    rankings: Floats  # (points, folds), for a ranking metric
    scores: Floats  # (points, pooled rows), where the choice needs them
    notes: set[str]

    def pooled_counts(self, position: int) -> Counts:
        return Counts(*self.counts[:, position].sum(axis=-1))


@dataclass
class Candidate:
    point: Params
    decides: float  # the rating of its decisions
    rating: float  # the same, unless the metric is a ranking
    cut: float | None = None


def tune(
    problem: Problem, rows: Ints, methods: Sequence[Method], inner_seed: int, seed: int
) -> list[Choice]:
    """The best point of each method, found with nothing but `rows`."""
    y = problem.y[rows]
    grids = {method: method.points(y) for method in methods}
    choices = {method: Choice(points[0]) for method, points in grids.items()}
    undecided = [m for m in methods if len(grids[m]) > 1 or m.tunes_cut or m.searches_t]
    if not undecided:
        return list(choices.values())

    keys = None if problem.keys is None else problem.keys[rows]
    parts = [(rows[a], rows[b]) for a, b in inner_splits(y, keys, problem.cv, inner_seed)]
    if not parts:
        choices |= {method: _untuned(method) for method in undecided}
        return list(choices.values())

    run = partial(validate, problem, parts, seed)
    on_grid = [method for method in undecided if not method.searches_t]
    validated = dict(zip(on_grid, run([(m, grids[m]) for m in on_grid]), strict=True))
    for method in undecided:
        if method.searches_t:
            choice = _search_t(method, grids[method], problem.metric, run)
        else:
            choice = _choose(method, [validated[method]], problem.metric)
        if len(parts) < problem.cv.inner_folds:
            choice.notes.add(f"inner folds reduced to {len(parts)}")
        choices[method] = choice
    return list(choices.values())


def validate(
    problem: Problem, parts: Parts, seed: int, requests: Sequence[Request]
) -> list[Validation]:
    """Try the requested points on every inner fold."""
    if not requests:
        return []
    metric, batches = problem.metric, batches_by_sample(requests)
    y = np.concatenate([problem.y[test] for _, test in parts])
    ends = np.cumsum([len(test) for _, test in parts])
    results = []
    for method, points in requests:
        pools = method.tunes_cut or (method.searches_t and metric.ranks)
        counts = np.zeros((4, len(points), len(parts)), np.int64)
        scores = np.empty((len(points) if pools else 0, len(y)))
        results.append(
            Validation(list(points), y, counts, np.zeros(counts.shape[1:]), scores, set())
        )

    def run_fold(fold: int) -> None:
        train, test = parts[fold]
        labels, notes = problem.y[test], [result.notes for result in results]
        for batch, (scores, positive) in predict_fold(problem, train, test, seed, batches, notes):
            result = results[batch.request]
            result.counts[:, batch.positions, fold] = Counts.of(labels, positive)
            if len(result.scores):
                result.scores[batch.positions, ends[fold] - len(test) : ends[fold]] = scores
            elif metric.ranks:
                result.rankings[batch.positions, fold] = [
                    metric.of_scores(labels, s) for s in scores
                ]

    thread_map(run_fold, range(len(parts)))
    return results


def _candidates(method: Method, result: Validation, metric: Metric) -> list[Candidate]:
    cuts: Sequence[float | None] = [None] * len(result.points)
    decides: Sequence[float]
    if method.tunes_cut:
        cuts, decides = zip(*(metric.best_cut(result.y, row) for row in result.scores), strict=True)
    elif method.searches_t:
        decides = metric.for_cuts.of_counts(Counts(*result.counts.sum(axis=-1)))
    else:
        decides = metric.for_cuts.of_counts(Counts(*result.counts)).mean(axis=-1)
    ratings = decides
    if metric.ranks and len(result.scores):
        ratings = [metric.of_scores(result.y, row) for row in result.scores]
    elif metric.ranks:
        ratings = result.rankings.mean(axis=-1).tolist()
    return list(map(Candidate, result.points, decides, ratings, cuts))


def _choose(method: Method, results: list[Validation], metric: Metric) -> Choice:
    """The first of the best. Under a ranking metric, F1 first settles whatever moves the cut."""
    candidates = [c for result in results for c in _candidates(method, result, metric)]
    if metric.ranks:
        others = [name for name in method.grid if not method.parameters[name].moves_cut]
        finalists: dict[str, Candidate] = {}
        for candidate in candidates:
            key = repr([candidate.point[name] for name in others])
            if candidate.decides > finalists.setdefault(key, candidate).decides:
                finalists[key] = candidate
        candidates = list(finalists.values())
    best = max(candidates, key=lambda candidate: candidate.rating)
    notes = {f"in tuning, {note}" for result in results for note in result.notes}
    if method.exact_gamma and best.cut is not None:
        # d⁻/(d⁻ + d⁺) ≥ cut exactly when γ·d⁺ ≤ d⁻, for this γ.
        cut = min(max(best.cut, 1e-9), 1 - 1e-9)
        return Choice({**best.point, "gamma": cut / (1 - cut)}, None, notes)
    return Choice(best.point, best.cut, notes)


def _search_t(
    method: Method,
    points: list[Params],
    metric: Metric,
    run: Callable[[Sequence[Request]], list[Validation]],
) -> Choice:
    """One CONE search for each point of the classifier's grid, all in step."""
    beta, steps = metric.for_cuts.beta or 1.0, method.complete([{}])[0]["steps"]
    trials: list[list[Trial]] = [[] for _ in points]
    results: list[list[Validation]] = [[] for _ in points]
    for _ in range(steps):
        upcoming = {i: t for i, tried in enumerate(trials) if (t := next_t(tried, beta))}
        requests = [(method, [{**points[i], "t": t}]) for i, t in upcoming.items()]
        for (i, t), result in zip(upcoming.items(), run(requests), strict=True):
            trials[i].append(Trial(t, result.pooled_counts(0)))
            results[i].append(result)
    choice = _choose(method, [result for of_point in results for result in of_point], metric)
    choice.point = {**choice.point, "steps": max(map(len, trials))}
    return choice


def _untuned(method: Method) -> Choice:
    point = {}
    for name, values in method.grid.items():
        default = method.parameters[name].default
        point[name] = default if default in values else values[0]
    if method.searches_t:
        point["t"] = 0.5
    return Choice(point, None, {"not tuned: too few rows of a class for two inner folds"})
