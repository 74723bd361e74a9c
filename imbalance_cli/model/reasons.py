"""Why a row was flagged: the columns whose values raise its odds most, for any method.

A column's effect is how far the log-odds fall when ordinary values stand in for the row's own.
"""

from dataclasses import dataclass

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.decisions.rule import Rule
from imbalance_cli.model.saved import CELLS_AT_ONCE, SavedModel
from imbalance_cli.rows import Rows

# These set the cost: about 30 predictions for each alert, and 16 more for 4 times the columns.
_STAND_INS = 4
_FINALISTS = 4  # the columns that are tried with every stand-in, unless more reasons are wanted
_GROUPS = 16  # that are tried in a round, to find the finalists

_FEW_VALUES = 30  # a number with no more is a code or a count, whose median may be the risky one
_DECISIVE = 0.1  # of a row's lead over ordinary rows; with less, no column decides on its own
_NO_EFFECT = 1e-9  # in log-odds; rounding
_PROBES = 200  # rows on which importances are measured, for a share to within a few per cent


def stand_ins_of(rows: Rows) -> Floats:
    """Values of each column that are typical of the ordinary class. The first row is the calmest.

    Each column is sampled on its own, so these are no training rows.
    """
    ordinary = rows.y == ordinary_class(rows.class_sizes.tolist())
    middles = (np.arange(_STAND_INS) + 0.5) / _STAND_INS
    stand_ins = np.empty((1 + _STAND_INS, len(rows.columns)))
    for at, (column, cells) in enumerate(zip(rows.columns, rows.X.T, strict=True)):
        values, codes = np.unique(cells, return_inverse=True)
        usual, rare = (np.bincount(codes, side) / side.sum() for side in (ordinary, ~ordinary))
        coded = column.kind == "category" or len(values) <= _FEW_VALUES
        order = (
            np.argsort(rare / (usual + rare), kind="stable") if coded else np.arange(len(values))
        )
        median, *spread = values[order[np.searchsorted(usual[order].cumsum(), [0.5, *middles])]]
        calmest = values[np.argmax(usual - rare)] if coded else median
        stand_ins[:, at] = calmest, *spread
    return stand_ins


def ordinary_class(class_sizes: list[int]) -> int:
    """The class that is no alert: the negative one, or the largest of several."""
    return int(np.argmax(class_sizes)) if len(class_sizes) > 2 else 0


@dataclass
class Explainer:
    model: SavedModel
    stand_ins: Floats

    def __post_init__(self) -> None:
        rule = Rule(calibration=self.model.fitted.rule.calibration)  # which needs no costs
        self.model = self.model.with_rule(rule)

    def reasons(self, X: Floats, labels: Ints, count: int) -> Ints:
        """(rows, count): the columns that speak most for each row's label; -1 past the last."""
        effects = self.effects(X, labels, count)
        best = np.argsort(-effects, axis=1, kind="stable")[:, :count]
        best[np.take_along_axis(effects, best, axis=1) <= _NO_EFFECT] = -1
        return np.pad(best, [(0, 0), (0, count - best.shape[1])], constant_values=-1)

    def importances(self, rows: Rows, seed: int) -> Floats:
        """Each column's share of the effects, on rows like those of the rare classes.

        Their columns are shuffled within each class, since a method may know its training rows.
        """
        random = np.random.default_rng(seed)
        rare = rows.y[rows.y != ordinary_class(rows.class_sizes.tolist())]
        labels, width = random.choice(rare, _PROBES), rows.X.shape[1]
        X = np.empty((_PROBES, width))
        for label in np.unique(labels):
            own = labels == label
            donors = random.choice(np.flatnonzero(rows.y == label), (own.sum(), width))
            X[own] = rows.X[donors, np.arange(width)]
        totals = self.effects(X, labels, _GROUPS).clip(0).sum(axis=0)
        return totals / (totals.sum() or 1)

    def effects(self, X: Floats, labels: Ints, count: int) -> Floats:
        """(rows, columns), and 0 for all but the `count` or more that matter most."""
        finalists = min(max(_FINALISTS, count + 1), X.shape[1])
        step = max(1, CELLS_AT_ONCE // (_STAND_INS * finalists * X.shape[1]))
        effects = np.empty(X.shape)
        typical = self._log_odds(self.stand_ins)
        for start in range(0, len(X), step):
            part = slice(start, start + step)
            effects[part] = self._effects(X[part], labels[part], finalists, typical)
        return effects

    def _effects(self, X: Floats, labels: Ints, finalists: int, typical: Floats) -> Floats:
        own = self._log_odds(X)[np.arange(len(X)), labels]
        usual = typical[1:].mean(axis=0)[labels]
        effects = self._search(X, labels, finalists, own, alone=False)
        # Where several values would each be enough, taking away one changes nothing.
        shared = effects.max(axis=1) <= np.maximum(_DECISIVE * (own - usual), _NO_EFFECT)
        if shared.any():
            effects[shared] = self._search(
                X[shared], labels[shared], finalists, usual[shared], True
            )
        return effects

    def _search(
        self, X: Floats, labels: Ints, finalists: int, baseline: Floats, alone: bool
    ) -> Floats:
        """Narrow many columns down by trying them in groups, and then measure the finalists.

        A group is taken out of the row or, if `alone`, put into a row of stand-ins.
        """
        rows, width = X.shape

        def merits(groups: Ints, stand_in: Floats) -> Floats:
            """`groups` is (rows, groups, columns of a group), filled up with `width`.

            `stand_in` is one row for all the groups, or a row for each.
            """
            chosen = np.zeros((rows, groups.shape[1], width + 1), bool)
            np.put_along_axis(chosen, groups, True, axis=2)
            altered = np.where(chosen[..., :width] != alone, stand_in, X[:, None])
            found = self._log_odds(altered.reshape(-1, width)).reshape(rows, groups.shape[1], -1)
            return (found[np.arange(rows), :, labels] - baseline[:, None]) * (1 if alone else -1)

        columns = np.tile(np.arange(width), (rows, 1))
        most_groups = max(_GROUPS, 2 * finalists)
        while (left := columns.shape[1]) > finalists:
            size = -(-left // most_groups)
            groups = np.pad(columns, [(0, 0), (0, -left % size)], constant_values=width)
            groups = groups.reshape(rows, -1, size)
            ranked = np.argsort(-merits(groups, self.stand_ins[0]), axis=1, kind="stable")
            kept = finalists if size == 1 else max(_GROUPS // 4, finalists // 2 + 1)
            best = ranked[:, :kept, None]
            columns = np.take_along_axis(groups, best, axis=1).reshape(rows, -1)
        each_time = np.tile(columns, len(self.stand_ins) - 1)[..., None]
        found = merits(each_time, self.stand_ins[1:].repeat(columns.shape[1], axis=0))
        found = found.reshape(rows, -1, columns.shape[1]).mean(axis=1)
        effects = np.zeros((rows, width + 1))
        np.put_along_axis(effects, columns, found, axis=1)
        return effects[:, :width]

    def _log_odds(self, X: Floats) -> Floats:
        """(rows, classes)."""
        reading = self.model.reading
        rows = Rows(X, columns=reading.columns, classes=reading.classes)
        chances = np.asarray(self.model.decide(rows).probabilities)
        if chances.ndim == 1:
            chances = np.column_stack([1 - chances, chances])
        tiny = np.finfo(float).eps
        return np.log((chances + tiny) / (1 - chances + tiny))
