"""One method against another, for each of some pairs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.stats import bayes, significance

ALPHA = 0.05


class Sample(NamedTuple):
    methods: list[str]
    values: Floats  # (datasets or splits, methods)
    lower_is_better: bool
    test_per_training_row: float | None = None  # only if the rows are splits of one dataset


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
    better: str | None = None  # the one that the test favours, if it is sure enough
    chances: bayes.Chances | None = None  # of `a`, by a Bayesian test

    def tally(self, method: str) -> str:
        """The wins, ties and losses of `method`, which is one of the two."""
        counts = [self.wins, self.ties, self.losses]
        return "/".join(map(str, counts if method == self.a else counts[::-1]))


def compare_pairs(
    sample: Sample, names: Iterable[tuple[str, str]], rope: float | None = None
) -> list[Pair]:
    """With a `rope` the test is Bayesian. A sample of one row has no test."""
    columns = dict(zip(sample.methods, sample.values.T, strict=True))
    pairs, leads = [], []
    for a, b in names:
        differences = significance.differences(columns[a], columns[b])
        leads.append(-differences if sample.lower_is_better else differences)
        wins, ties, losses = (int(np.sum(np.sign(leads[-1]) == sign)) for sign in (1, 0, -1))
        pairs.append(Pair(a, b, float(differences.mean()), wins, ties, losses))
    if len(sample.values) < 2:
        return pairs
    if rope is None:
        return _with_p(pairs, leads, sample.test_per_training_row)
    ratio = sample.test_per_training_row
    return [_with_chances(*each, rope, ratio) for each in zip(pairs, leads, strict=True)]


def _with_p(pairs: list[Pair], leads: list[Floats], ratio: float | None) -> list[Pair]:
    if ratio is None:
        p = [significance.wilcoxon(lead) for lead in leads]
        ahead = [significance.signed_ranks(lead).sum() > 0 for lead in leads]
    else:
        p = [significance.corrected_t_test(lead, ratio) for lead in leads]
        ahead = [lead.mean() > 0 for lead in leads]
    adjusted = significance.holm(np.array(p)).tolist()
    return [
        replace(
            pair, p=raw, p_holm=holm, better=(pair.a if a else pair.b) if holm < ALPHA else None
        )
        for pair, raw, holm, a in zip(pairs, p, adjusted, ahead, strict=True)
    ]


def _with_chances(pair: Pair, leads: Floats, rope: float, ratio: float | None) -> Pair:
    chances = (
        bayes.signed_rank(leads, rope) if ratio is None else bayes.correlated_t(leads, rope, ratio)
    )
    sure = {pair.a: chances.better > 1 - ALPHA, pair.b: chances.worse > 1 - ALPHA}
    return replace(pair, chances=chances, better=next(filter(sure.get, sure), None))
