"""Which methods differ: across datasets by their means, or on one dataset by its splits."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.metrics import find_metric
from imbalance_cli.results.record import Record
from imbalance_cli.results.summary import Table, ratings
from imbalance_cli.stats import significance as statistics
from imbalance_cli.stats.significance import Friedman

ALPHA = 0.05


@dataclass(frozen=True)
class Pair:
    """Method `a` against `b`. Wins, ties and losses are those of `a`."""

    a: str
    b: str
    difference: float  # the mean of a − b
    wins: int
    ties: int
    losses: int
    p: float | None = None
    p_holm: float | None = None
    better: str | None = None  # the one that the test favours, if it is significant


@dataclass(frozen=True)
class Comparison:
    experiment: str
    metric: str
    datasets: list[str]
    left_out: list[str]  # a sentence for the methods, and one for the datasets, if any
    means: dict[str, float]
    ranks: dict[str, float]  # the best first
    test: Literal["wilcoxon", "corrected-t"] | None
    friedman: Friedman | None
    pairs: list[Pair]

    @property
    def friedman_finds_nothing(self) -> bool:
        """With two methods, their own test decides."""
        return self.friedman is not None and len(self.ranks) > 2 and self.friedman.p >= ALPHA

    @property
    def any_difference(self) -> bool:
        """A pair counts only once Friedman's test has found some difference among all."""
        return not self.friedman_finds_nothing and any(pair.better for pair in self.pairs)

    def beats(self, winner: str, loser: str) -> bool:
        return self.any_difference and any(
            pair.better == winner and loser in (pair.a, pair.b) and loser != winner
            for pair in self.pairs
        )

    def groups(self) -> list[list[str]]:
        """The longest runs of methods, in rank order, within which none beats another."""
        order = list(self.ranks)
        runs: list[list[str]] = []
        for start, first in enumerate(order):
            run = [first]
            for method in order[start + 1 :]:
                if any(self.beats(method, other) or self.beats(other, method) for other in run):
                    break
                run.append(method)
            if len(run) > 1 and not (runs and runs[-1][-1] == run[-1]):
                runs.append(run)
        return runs


def compare(table: Table, record: Record | None = None) -> Comparison:
    """Compare on the cells that are done. On one dataset, a test needs the splits in `record`."""
    table, left_out = _completed(table)
    empty = Comparison(
        table.experiment, table.metric, list(table.rows), left_out, {}, {}, None, None, []
    )
    if not table.rows or not table.methods:
        return empty
    values = np.array([[cell.mean for cell in row] for row in table.rows.values()])
    ranks = zip(table.methods, statistics.ranks(values).mean(axis=0).tolist(), strict=True)
    ranked = replace(
        empty,
        means=dict(zip(table.methods, values.mean(axis=0).tolist(), strict=True)),
        ranks=dict(sorted(ranks, key=lambda item: item[1])),
    )
    if len(table.methods) < 2:
        return ranked
    if len(table.rows) > 1:
        return _across_datasets(ranked, values)
    if record and next(iter(table.rows.values()))[0].n > 1:
        return _across_splits(ranked, record)
    untested = [_pair(*names, gaps) for names, gaps in _differences(ranked, values).items()]
    return replace(ranked, pairs=untested)


def _completed(table: Table) -> tuple[Table, list[str]]:
    """Without the methods that completed nothing, then the datasets that the others did not."""
    rows = table.rows
    kept = [i for i in range(len(table.methods)) if any(row[i].done for row in rows.values())]
    usable = replace(
        table,
        methods=[table.methods[i] for i in kept],
        rows={name: [row[i] for i in kept] for name, row in rows.items()},
    )
    usable = replace(usable, rows=usable.complete)
    reasons = {
        "they completed no dataset": [m for m in table.methods if m not in usable.methods],
        "some method did not complete them": [name for name in rows if name not in usable.rows],
    }
    notes = [f"Left out, as {why}: {', '.join(names)}." for why, names in reasons.items() if names]
    return usable, notes


def _across_datasets(ranked: Comparison, values: Floats) -> Comparison:
    differences = _differences(ranked, values)
    p = [statistics.wilcoxon(gaps) for gaps in differences.values()]
    leads = [statistics.signed_ranks(gaps).sum() for gaps in differences.values()]
    pairs = _tested(differences, p, leads)
    return replace(ranked, test="wilcoxon", friedman=statistics.friedman(values), pairs=pairs)


def _across_splits(ranked: Comparison, record: Record) -> Comparison:
    dataset = next(info for info in record.manifest.datasets if info.name == ranked.datasets[0])
    cells = [record.cells[dataset.name, method] for method in ranked.means]
    values = np.array([ratings(folds, find_metric(ranked.metric)) for folds in cells]).T
    tested = np.array([sum(fold.counts) for fold in cells[0] if fold.counts])
    # A split in time trains on the rows before its own, and not on those of later splits.
    held_out = np.cumsum(tested[::-1]) if record.protocol.cv.scheme == "time" else tested
    ratio = tested.mean() / (dataset.rows - held_out.mean())

    differences = _differences(ranked, values)
    p = [statistics.corrected_t_test(gaps, ratio) for gaps in differences.values()]
    leads = [gaps.mean() for gaps in differences.values()]
    return replace(ranked, test="corrected-t", pairs=_tested(differences, p, leads))


def _differences(ranked: Comparison, values: Floats) -> dict[tuple[str, str], Floats]:
    columns = dict(zip(ranked.means, values.T, strict=True))
    return {
        (a, b): statistics.differences(columns[a], columns[b])
        for a, b in combinations(ranked.ranks, 2)
    }


def _pair(a: str, b: str, gaps: Floats) -> Pair:
    wins, ties, losses = (int(np.sum(np.sign(gaps) == sign)) for sign in (1, 0, -1))
    return Pair(a, b, float(gaps.mean()), wins, ties, losses)


def _tested(
    differences: dict[tuple[str, str], Floats], p: list[float], leads: list[float]
) -> list[Pair]:
    adjusted = statistics.holm(np.array(p)).tolist()
    pairs = []
    for ((a, b), gaps), raw, holm, lead in zip(
        differences.items(), p, adjusted, leads, strict=True
    ):
        better = (a if lead > 0 else b) if holm < ALPHA else None
        pairs.append(replace(_pair(a, b, gaps), p=raw, p_holm=holm, better=better))
    return pairs
