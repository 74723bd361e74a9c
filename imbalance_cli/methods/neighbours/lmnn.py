"""LMNN (Weinberger and Saul, 2009): k-NN after a linear map that keeps the other class away."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.geometry.compiled import compiled
from imbalance_cli.geometry.index import pack, panels_for
from imbalance_cli.geometry.space import Points, Queries, project
from imbalance_cli.geometry.tile import PANEL, PRODUCT, TILE, lowest_bit, next_candidates
from imbalance_cli.geometry.whitening import whitening
from imbalance_cli.methods.base import (
    TENTHS,
    Classifier,
    Count,
    Model,
    Parameter,
    Params,
    Prediction,
    Share,
    Training,
)
from imbalance_cli.methods.neighbours.classifiers import KNN, K
from imbalance_cli.stored import stored

_WARM_SHARE = 0.3  # of `max_iter`, for a μ that starts from the map of the one before
_RUN = 16  # rows summed together: the narrowest panel, so that wider ones round the same


@stored("lmnn", "maps", "voters", "iterations")
@dataclass
class LMNNModel(Model):
    maps: list[Floats]
    voters: list[Model]
    iterations: int

    def predict(self, queries: Queries) -> Prediction:
        pairs = zip(self.maps, self.voters, strict=True)
        return Prediction.stacked(one.predict(Queries(project(queries.X, L.T))) for L, one in pairs)


class LargeMargin(Classifier):
    summary = "k-NN after a learned linear map"

    def __init__(self) -> None:
        self.parameters = {
            **KNN.parameters,
            "k": replace(K, shared=False),
            "mu": Parameter(0.5, Share, TENTHS, shared=True),
            "max_iter": Parameter(50, Count),
        }

    def fit(self, training: Training, points: Sequence[Params], notes: set[str]) -> Model:
        from scipy.optimize import minimize

        loss = Loss(training.X, training.rows.y, points[0]["k"])
        steps, taken = points[0]["max_iter"], 0
        maps: dict[float, Floats] = {}

        def whitened(flat: Floats, mu: float) -> tuple[float, Floats]:
            value, gradient = loss(flat.reshape(W.shape) @ W.T, mu)
            return value, (gradient @ W).ravel()

        with threadpool_limits(1):  # numpy's and scipy's BLAS threads would fight over the cores
            W = loss.whitening()
            flat = np.linalg.inv(W.T).ravel()  # L = I
            for mu in sorted({point["mu"] for point in points}):
                options = {"maxiter": max(1, int(steps * _WARM_SHARE)) if maps else steps}
                found = minimize(whitened, flat, (mu,), "L-BFGS-B", jac=True, options=options)
                flat, taken = found.x, taken + found.nit
                maps[mu] = loss.scale * flat.reshape(W.shape) @ W.T
        chosen = [maps[point["mu"]] for point in points]
        mapped = [Training(training.rows.with_features(project(training.X, L.T))) for L in chosen]
        return LMNNModel(chosen, [KNN.fit(rows, points[:1], notes) for rows in mapped], taken)


LMNN = LargeMargin()


class Loss:
    """(1−μ)·Σ dᵢⱼ + μ·Σ max(0, 1 + dᵢⱼ − dᵢₗ)², for targets j and rows l of other classes.

    The rows are scaled so that, under the identity, the mean target distance is 1.
    """

    def __init__(self, X: Floats, y: Ints, k: int) -> None:
        self.classes = [np.flatnonzero(y == label) for label in range(y.max() + 1)]
        self.targets = np.full((len(y), k), -1)
        distances = []
        for members in reversed(self.classes):
            found = Points(X[members]).nearest(Queries(X[members]), k + 1)
            # The first is the row itself, or a twin, which comes to the same.
            rows = found.rows[:, 1:]
            self.targets[members] = np.where(rows >= 0, members[rows], -1)
            distances.append(found.distances[:, 1:][rows >= 0])
        squares = np.concatenate(distances) ** 2
        self.scale = float(squares.mean() ** -0.5) if squares.any() else 1.0
        self.X = np.ascontiguousarray((X - X.mean(axis=0)) * self.scale)

    def whitening(self) -> Floats:
        """Coordinates in which the steps to targets are round. They halve L-BFGS's iterations."""
        steps = (self.X - self.X[self.targets[:, 0]])[self.targets[:, 0] >= 0]
        d = self.X.shape[1]
        return whitening(steps.T @ steps * d / max(1, len(steps)), ridge=0.05)

    def __call__(self, L: Floats, mu: float) -> tuple[float, Floats]:
        """The loss of a map, and its gradient."""
        Z, d = self.X @ L.T, len(L)
        margins, reach = np.zeros(self.targets.shape), np.zeros(len(Z))
        _measure(Z, self.targets, margins, reach)
        slopes, forces, push = np.full(margins.shape, 1 - mu), np.zeros_like(Z), 0.0
        for label, own in enumerate(self.classes[1:], 1):  # each pair of classes meets once
            # Rows of like reach share a panel, so that the panel's farthest is a tight bound.
            others = np.concatenate(self.classes[:label])
            others = others[np.argsort(reach[others])]
            tiles = np.empty((-(-len(own) // TILE), d + 2, TILE), np.float32)
            panels = panels_for(len(others), d)
            for rows, blocks in ((own, tiles), (others, panels)):
                pack(Z, rows, np.ones(len(Z)), np.zeros(d), 1.0, PRODUCT, blocks)
            push += _push(Z, own, others, tiles, panels, margins, reach, mu, slopes, forces)
        pull = _pull(Z, self.targets, margins, slopes, forces)
        return (1 - mu) * pull + mu * push, 2 * forces.T @ self.X


@compiled("reassoc", inline=True)
def _squared_distance(Z: Floats, i: int, j: int) -> float:
    total = 0.0
    for axis in range(Z.shape[1]):
        total += (Z[i, axis] - Z[j, axis]) ** 2
    return total


@compiled("reassoc", inline=True)
def _add_force(Z: Floats, i: int, j: int, slope: float, forces: Floats) -> None:
    for axis in range(Z.shape[1]):
        forces[i, axis] += slope * (Z[i, axis] - Z[j, axis])
    for axis in range(Z.shape[1]):
        forces[j, axis] -= slope * (Z[i, axis] - Z[j, axis])


@compiled("reassoc")
def _measure(Z: Floats, targets: Ints, margins: Floats, reach: Floats) -> None:
    """1 + dᵢⱼ for each target (0 where there is none), and each row's largest."""
    for i in range(len(Z)):
        for t in range(targets.shape[1]):
            if targets[i, t] >= 0:
                margins[i, t] = 1 + _squared_distance(Z, i, targets[i, t])
                reach[i] = max(reach[i], margins[i, t])


@compiled("reassoc")
def _push(
    Z: Floats,
    positives: Ints,
    negatives: Ints,
    tiles: Any,
    panels: Any,
    margins: Floats,
    reach: Floats,
    mu: float,
    slopes: Floats,
    forces: Floats,
) -> float:
    """Sum the hinges over the impostors, which the search's float32 filter picks out of P × N."""
    total = 0.0
    for first in range(0, len(negatives), _RUN):
        panel, count = first // PANEL, min(_RUN, len(negatives) - first)
        farthest, wanted = reach[negatives[first + count - 1]], ((1 << count) - 1) << first % PANEL
        for tile in range(len(tiles)):
            members = min(TILE, len(positives) - tile * TILE)
            for lane in range(members):
                tiles[tile, -1, lane] = 0.500001 * max(
                    farthest, reach[positives[tile * TILE + lane]]
                )
            _, masks = next_candidates(tiles, tile, panels, panel, panel + 1, PRODUCT)
            for lane in range(members):
                i, mask = positives[tile * TILE + lane], masks[lane] & wanted
                while mask:
                    other = negatives[panel * PANEL + lowest_bit(mask)]
                    mask &= mask - 1
                    apart, slope = _squared_distance(Z, i, other), 0.0
                    for row in (i, other):
                        for t in range(margins.shape[1]):
                            hinge = max(0.0, margins[row, t] - apart)
                            total += hinge * hinge
                            slopes[row, t] += 2 * mu * hinge
                            slope -= 2 * mu * hinge
                    _add_force(Z, i, other, slope, forces)
    return total


@compiled("reassoc")
def _pull(Z: Floats, targets: Ints, margins: Floats, slopes: Floats, forces: Floats) -> float:
    total = 0.0
    for i in range(len(Z)):
        for t in range(targets.shape[1]):
            if targets[i, t] >= 0:
                total += margins[i, t] - 1
                _add_force(Z, i, targets[i, t], slopes[i, t], forces)
    return total
