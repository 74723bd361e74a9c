"""Finding the rows that belong together: the same day, the same amount, the same pair of values.

A key, such as (airport, day), earns a rate of its own if a row's error under a simple model can be
told from the errors of other rows with its key. Those are rows of other folds, other groups or
earlier times, as for any rate, so a key that only marks a row's own group earns nothing.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.methods.base import Training
from imbalance_cli.methods.ensemble.boosting import pilot_log_odds
from imbalance_cli.methods.ensemble.features import FeatureMaker, fields_of, kind_of_field
from imbalance_cli.methods.ensemble.fields import Field
from imbalance_cli.preprocessing.rates import Rates
from imbalance_cli.rows import Rows

_LEAST_ROWS = 1000  # fewer cannot show the evidence
_MOST_ROWS = 200_000  # more are not needed to show it
_MOST_KEYS = 6  # each adds two features
_MOST_PAIRED = 10  # fields, which makes 45 pairs
_FEW_VALUES = 32  # a number with no more, such as an hour, is paired like a category
_EVIDENCE = 4  # standard errors, which chance gives to about one key in 30,000


class _OthersErrors(Rates):
    """As a rate, but of the errors in place of the labels."""

    def of(self, errors: Floats, codes: Ints) -> Floats:
        self.tallies[:, 0], self.overall = errors, np.zeros(1)
        return self.for_training_rows(codes, codes.max() + 1)[:, 0]


def telling_keys(training: Training) -> list[list[Field]]:
    """The best first. Each must tell something that those before it did not."""
    from scipy.special import expit

    rows, cv, seed = training.rows, training.cv, training.seed
    if len(rows) > _MOST_ROWS:
        rows = rows.take(np.sort(np.random.default_rng(seed).permutation(len(rows))[:_MOST_ROWS]))
    if len(rows) < _LEAST_ROWS or not rows.class_sizes.all():
        return []
    X = FeatureMaker(training.with_rows(rows)).training.X
    errors = rows.y - expit(pilot_log_odds(X, rows.is_positive, seed))
    others = _OthersErrors(rows, cv, seed)

    def evidence(expected: Floats) -> float:
        products = expected * errors
        counted = 2 if rows.time is None else 1  # times that each two rows meet
        return float(products.sum() / (np.sqrt(counted * products @ products) or 1))

    found = (
        (strength, key, codes)
        for key, codes in _candidates(rows)
        if (strength := evidence(others.of(errors, codes))) > _EVIDENCE
    )
    chosen: list[list[Field]] = []
    for _, key, codes in sorted(found, key=lambda candidate: -candidate[0]):
        if len(chosen) < _MOST_KEYS and evidence(expected := others.of(errors, codes)) > _EVIDENCE:
            chosen.append(key)
            errors = errors - expected * min(1, (expected @ errors) / (expected @ expected))
    return chosen


def _candidates(rows: Rows) -> Iterator[tuple[list[Field], Ints]]:
    fields = fields_of(rows)
    if rows.time is None:  # under the scheme `time`, new rows come from days that were not seen
        dates = [field.column for field in fields if kind_of_field(field, rows) == "date"]
        fields += [Field(i, "that day") for i in dates] + [Field(i, "that hour") for i in dates]
    paired: list[tuple[Field, Ints]] = []
    for field in fields:
        values, codes = np.unique(field(rows.X), return_inverse=True)
        kind = kind_of_field(field, rows)
        if kind == "category" or field.part == "that day" or len(values) <= _FEW_VALUES:
            paired = sorted([*paired, (field, codes)], key=lambda p: -p[1].max())[:_MOST_PAIRED]
        if kind == "number" and _FEW_VALUES < len(values) < 0.9 * len(rows):  # some must repeat
            yield [field], codes
    for (first, codes), (second, more) in combinations(paired, 2):
        pairs, joint = np.unique(codes * len(rows) + more, return_inverse=True)
        if len(pairs) > codes.max() + 1:  # or the second follows from the first
            yield [first, second], joint
