"""Which methods differ: across datasets by their means, or on one dataset by its splits."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Literal

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.results.record import Record
from imbalance_cli.results.summary import MeanTable
from imbalance_cli.stats import significance
from imbalance_cli.stats.pairs import ALPHA, Pair, Sample, compare_pairs
from imbalance_cli.stats.significance import Friedman

Test = Literal["wilcoxon", "corrected-t", "bayes", "bayes-correlated-t"]


@dataclass(frozen=True)
class Comparison:
    experiment: str
    metric: str
    lower_is_better: bool = False
    control: str | None = None
    rope: float | None = None  # of a Bayesian test
    group: str | None = None  # the classifier or strategy that the methods share
    datasets: list[str] = field(default_factory=list)  # each independent of the others
    pooled: dict[str, list[str]] = field(default_factory=dict)  # those that stand for several
    left_out: list[str] = field(default_factory=list)  # a sentence for each reason
    means: dict[str, float] = field(default_factory=dict)
    ranks: dict[str, float] = field(default_factory=dict)  # the best first
    test: Test | None = None
    friedman: Friedman | None = None
    pairs: list[Pair] = field(default_factory=list)

    @property
    def friedman_finds_nothing(self) -> bool:
        """It guards a search among all pairs. One pair, or a control, was named in advance."""
        searched = self.test == "wilcoxon" and len(self.ranks) > 2 and not self.control
        return searched and self.friedman is not None and self.friedman.p >= ALPHA

    @property
    def any_difference(self) -> bool:
        return not self.friedman_finds_nothing and any(pair.better for pair in self.pairs)

    def pair(self, first: str, second: str) -> Pair | None:
        return next((pair for pair in self.pairs if {pair.a, pair.b} == {first, second}), None)

    def beats(self, winner: str, loser: str) -> bool:
        pair = self.pair(winner, loser)
        return pair is not None and pair.better == winner and self.any_difference

    def differ(self, first: str, second: str) -> bool:
        return self.beats(first, second) or self.beats(second, first)

    def cliques(self) -> list[list[str]]:
        """The longest runs of methods, in rank order, within which none beats another.

        With a control, the one set of the methods that do not differ from it.
        """
        order = list(self.ranks)
        if control := self.control:
            alike = [method for method in order if not self.differ(method, control)]
            return [alike] if len(alike) > 1 else []
        runs: list[list[str]] = []
        for start, first in enumerate(order):
            run = [first]
            for method in order[start + 1 :]:
                if any(self.differ(method, other) for other in run):
                    break
                run.append(method)
            if len(run) > 1 and not (runs and runs[-1][-1] == run[-1]):
                runs.append(run)
        return runs


def compare(
    table: MeanTable,
    record: Record | None = None,
    control: str | None = None,
    rope: float | None = None,
    group: str | None = None,
) -> Comparison:
    """Compare on the cells that are done; with a `rope`, by a Bayesian test.

    On one dataset, a test needs the splits in `record`.
    """
    table, left_out = _usable(table)
    members = _by_source(table)
    found = Comparison(
        *(table.experiment, table.metric, table.lower_is_better, control, rope, group),
        datasets=list(members),
        pooled={name: datasets for name, datasets in members.items() if len(datasets) > 1},
        left_out=left_out,
    )
    if not table.rows or not table.methods:
        return found
    means = {name: [cell.mean for cell in row] for name, row in table.rows.items()}
    values = np.array([np.mean([means[d] for d in names], axis=0) for names in members.values()])
    merits = -values if table.lower_is_better else values
    ranks = zip(table.methods, significance.ranks(merits).mean(axis=0).tolist(), strict=True)
    found = replace(
        found,
        means=dict(zip(table.methods, values.mean(axis=0).tolist(), strict=True)),
        ranks=dict(sorted(ranks, key=lambda item: item[1])),
    )
    names = [(control, other) for other in found.ranks if other != control] if control else None
    if len(table.methods) < 2 or (control and control not in table.methods):
        return found

    sample = Sample(table.methods, values, table.lower_is_better)
    if len(members) > 1:
        test: Test = "wilcoxon" if rope is None else "bayes"
        found = replace(found, test=test, friedman=significance.friedman(merits))
    elif record and (splits := _across_splits(table, record)):
        sample = splits
        found = replace(found, test="corrected-t" if rope is None else "bayes-correlated-t")
    return replace(found, pairs=compare_pairs(sample, names or combinations(found.ranks, 2), rope))


def _usable(table: MeanTable) -> tuple[MeanTable, list[str]]:
    """Without the methods that completed nothing, then the datasets that the others did not."""
    columns = zip(table.methods, zip(*table.rows.values(), strict=True), strict=True)
    methods = [method for method, column in columns if any(cell.done for cell in column)]
    working = table.part(methods, table.rows)
    reasons = {
        "they completed no dataset": [m for m in table.methods if m not in methods],
        "some method did not complete them": [d for d in table.rows if d not in working.complete],
        "their positives are most of the rows": working.majority_tasks,
    }
    notes = [f"Left out, as {why}: {', '.join(names)}." for why, names in reasons.items() if names]
    return working.part(methods, working.averaged), notes


def _by_source(table: MeanTable) -> dict[str, list[str]]:
    """Tasks and variants of one table share its rows, so together they are one observation."""
    members = defaultdict(list)
    for dataset in table.rows:
        members[table.sources.get(dataset, dataset)].append(dataset)
    return {source if names[1:] else names[0]: names for source, names in members.items()}


def _across_splits(table: MeanTable, record: Record) -> Sample | None:
    """None without two splits, or if the datasets do not share their test rows as variants do."""
    datasets, metric = [record.datasets[name] for name in table.rows], record.metric(table.metric)
    tasks = {dataset.variant.of if dataset.variant else dataset.name for dataset in datasets}
    if len(tasks) > 1 or datasets[0].splits < 2:
        return None

    def ratings(dataset: str) -> Floats:
        cells = [sorted(record.cells[dataset, m], key=lambda f: f.key) for m in table.methods]
        return np.array([[fold.rating(metric) for fold in folds] for folds in cells]).T

    first = datasets[0]
    tested = np.array([fold.matrix.sum() for fold in record.cells[first.name, table.methods[0]]])
    # Format 1 does not say how many rows trained. A split in time has none of the later ones.
    held_out = np.cumsum(tested[::-1]) if record.protocol.cv.scheme == "time" else tested
    trained = np.mean([d.training_rows or first.rows - held_out.mean() for d in datasets])
    values = np.mean([ratings(dataset.name) for dataset in datasets], axis=0)
    return Sample(table.methods, values, table.lower_is_better, float(tested.mean() / trained))
