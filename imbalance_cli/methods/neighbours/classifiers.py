"""The neighbour classifiers: k-NN, and its corrections for imbalance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.space import Distance, Queries
from imbalance_cli.methods.base import (
    TENTHS,
    Classifier,
    Model,
    Parameter,
    Params,
    Positive,
    Prediction,
    Training,
)
from imbalance_cli.methods.neighbours import rare_class, ratios, votes
from imbalance_cli.methods.neighbours.kinds import RowKind, kinds_of
from imbalance_cli.methods.reductions import one_against_rest
from imbalance_cli.methods.searches.exact_gamma import ExactGammaSearch
from imbalance_cli.rows import Rows
from imbalance_cli.stored import stored

ScoreRule = Literal["vote", "distance-weighted", "ratio", "rare-class"]

K = Parameter(3, Annotated[int, Meta(ge=1, le=10_000)], shared=True)
GAMMA = Parameter(
    1.0,
    Positive | Literal["exact"] | dict[str, Positive],
    TENTHS,
    shared=True,
    moves_cut=True,
    searched_by={"exact": ExactGammaSearch()},
)
GAMMA_SYNTHETIC = Parameter(
    1.0,
    Positive,
    tuple(step / 10 for step in range(1, 21)),
    shared=True,
    moves_cut=True,
    narrow=lambda grid, sizes: grid if len(sizes) == 2 else (1.0,),  # see `kinds`
)


@stored("neighbours", "scoring", "kinds", "several_classes", "k", "gammas", "copies", "confidence")
@dataclass
class NeighbourModel(Model):
    scoring: ScoreRule
    kinds: list[RowKind]
    several_classes: bool
    ks: Ints  # one for each point
    gammas: Floats  # (points, kinds): what the distances to each kind are multiplied by
    copies: Ints  # for each kind: how many votes one of its rows has
    confidence: float = rare_class.CONFIDENCE

    def predict(self, queries: Queries) -> Prediction:
        classes = [len(self.kinds)] * self.several_classes
        scores = np.empty((len(self.ks), len(queries.X), *classes))
        for k in sorted(set(self.ks.tolist()), reverse=True):  # the deepest serves the others
            scores[self.ks == k] = self._scores(queries, k, self.gammas[self.ks == k])
        if self.several_classes:
            return Prediction.of_strengths(scores)
        return Prediction(scores, scores >= votes.CUT)

    def _scores(self, queries: Queries, k: int, gammas: Floats) -> Floats:
        kinds = [kind.points for kind in self.kinds]
        if self.scoring == "rare-class":
            return rare_class.scores(kinds, queries, k, self.confidence)
        found = votes.search(kinds, queries, k)
        if self.scoring == "ratio" and self.several_classes:
            return ratios.of_several(found, gammas)
        if self.scoring == "ratio":
            return ratios.of_two(found, gammas, self.copies)
        cast = votes.cast(found, self.copies, by_distance=self.scoring == "distance-weighted")
        return cast if self.several_classes else votes.share_of_positives(cast)


class KNearest(Classifier):
    """Plain k-NN. Its kin below change the scoring, the factors on distances or the votes."""

    summary = "Majority of the k nearest"
    scoring: ScoreRule = "vote"
    shares_search = cannot_hang = True
    parameters: Mapping[str, Parameter] = {
        "k": K,
        "distance": Parameter("euclidean", Distance),
        "hubness": Parameter("none", Literal["none", "nicdm"]),
    }

    def neighbours_needed(self, points: Sequence[Params]) -> int:
        return max(point["k"] for point in points)

    def searches_plainly(self, point: Params) -> bool:
        return (point["distance"], point["hubness"]) == ("euclidean", "none")

    def fit(self, training: Training, points: Sequence[Params], notes: set[str]) -> Model:
        rows, ks = training.rows, [point["k"] for point in points]
        if max(ks) > len(rows):
            notes.add(f"k lowered to the {len(rows)} training rows")
        if not rows.several_classes and max(ks) > rows.class_sizes[1]:
            notes.add(f"fewer positives ({rows.class_sizes[1]}) than k")
        return NeighbourModel(
            self.scoring,
            kinds_of(training, points[0]["distance"], points[0]["hubness"]),
            rows.several_classes,
            np.minimum(ks, len(rows)),
            self.gammas(rows, points),
            _by_kind(self.copies(rows), rows),
        )

    def gammas(self, rows: Rows, points: Sequence[Params]) -> Floats:
        return _by_kind(np.ones((len(points), len(rows.classes))), rows)

    def copies(self, rows: Rows) -> Ints:
        return np.ones(len(rows.classes), np.int64)


class DistanceWeighted(KNearest):
    summary = "Votes weighted by 1/distance"
    scoring = "distance-weighted"


class Duplicated(KNearest):
    summary = "Each positive votes round(N/P) times"

    def copies(self, rows: Rows) -> Ints:
        return np.rint(_common(rows) / rows.class_sizes).clip(1).astype(np.int64)


class ClassWeighted(KNearest):
    summary = "Distances scaled by the size of each class"
    scoring = "ratio"

    def gammas(self, rows: Rows, points: Sequence[Params]) -> Floats:
        shares = rows.class_sizes / _common(rows)
        factors = [share ** (1 / rows.X.shape[1]) for share in shares.tolist()]
        return _by_kind(np.array([factors] * len(points)), rows)


class RareClass(KNearest):
    summary = "The positives' share of the region around the k-th"
    scoring = "rare-class"

    def searches_plainly(self, point: Params) -> bool:
        return False  # it counts all the negatives within a radius

    def fit(self, training: Training, points: Sequence[Params], notes: set[str]) -> Model:
        if training.rows.several_classes:
            return one_against_rest(self.fit, training, points, notes)
        return super().fit(training, points, notes)


class GammaNearest(KNearest):
    summary = "Distances to positives multiplied by γ"
    scoring = "ratio"
    parameters: Mapping[str, Parameter] = {"k": K, "gamma": GAMMA, **KNearest.parameters}
    after_sampling: Mapping[str, Parameter] = {"gamma_synthetic": GAMMA_SYNTHETIC}

    def gammas(self, rows: Rows, points: Sequence[Params]) -> Floats:
        if rows.several_classes or isinstance(points[0]["gamma"], dict):
            return _by_kind(np.array([class_gammas(rows, p["gamma"]) for p in points]), rows)
        return np.array([(1, p["gamma"], p.get("gamma_synthetic", 1)) for p in points], float)

    def implied(self, rows: Rows, point: Params) -> Params:
        if not rows.several_classes or isinstance(point["gamma"], dict):
            return {}
        gammas = class_gammas(rows, point["gamma"]).round(6).tolist()
        return {"gammas": dict(zip(rows.classes, gammas, strict=True))}


def class_gammas(rows: Rows, gamma: float | dict[str, float]) -> Floats:
    """A γ for each class: as named, or else a power of its size that gives the rarest `gamma`."""
    if isinstance(gamma, dict):
        if unknown := gamma.keys() - {*rows.classes}:
            raise ValueError(f"gamma names {min(unknown)!r}, which is not among {rows.classes}")
        return np.array([gamma.get(label, 1.0) for label in rows.classes])
    rarity = np.log(rows.class_sizes.max() / rows.class_sizes)
    return gamma ** (rarity / (rarity.max() or 1))


def _common(rows: Rows) -> int:
    """The size of the class that the others are measured against."""
    return int(rows.class_sizes.max() if rows.several_classes else rows.class_sizes[0])


def _by_kind(by_class: np.ndarray, rows: Rows) -> np.ndarray:
    return by_class if rows.several_classes else by_class.take([0, 1, 1], axis=-1)


KNN, WKNN, DUP_KNN = KNearest(), DistanceWeighted(), Duplicated()
CWKNN, KRNN, GAMMA_KNN = ClassWeighted(), RareClass(), GammaNearest()
