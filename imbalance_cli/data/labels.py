"""From a column of labels to one or more two-class tasks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from imbalance_cli.arrays import Bools, Ints
from imbalance_cli.data.names import listing, matches
from imbalance_cli.errors import InputError

MAX_TASKS = 100


class Task(NamedTuple):
    name: str
    y: Bools
    positive: str
    negative: str
    notice: str


@dataclass(frozen=True)
class Labels:
    texts: Sequence[str]  # distinct and sorted
    codes: Ints  # each row's position in `texts`
    where: str  # the file and column, for messages

    def tasks(self, name: str, positive: Sequence[str]) -> list[Task]:
        if len(self.texts) < 2:
            found = f"only the label {listing(self.texts)}" if self.texts else "no labels"
            raise InputError(f"{self.where} holds {found}; set `target:` to a column with two")
        if not positive:
            return [self._task(name, [self._rarer()])]
        if list(positive) == ["each"] and "each" not in self.texts:
            return self._each(name)
        return [self._task(name, sorted({self._find(typed) for typed in positive}))]

    def _task(self, name: str, chosen: list[int]) -> Task:
        others = [text for i, text in enumerate(self.texts) if i not in chosen]
        if not others:
            raise InputError(f"{self.where}: `positive:` lists every label; leave one out")
        y, positives = np.isin(self.codes, chosen), [self.texts[i] for i in chosen]
        positive = " or ".join(positives)
        several = "not other" if positive.casefold() == "other" else "other"
        notice = (
            f"positive: {listing(positives)} ({y.sum():,} of {len(y):,} rows); "
            f"negative: {listing(others)}"
        )
        return Task(name, y, positive, others[0] if len(others) == 1 else several, notice)

    def _find(self, typed: str) -> int:
        if len(found := matches(typed, self.texts)) != 1:
            raise InputError(
                f"{self.where} has no label {typed!r}; set `positive:` to one of "
                f"{listing(self.texts, 20)}"
            )
        return found[0]

    def _rarer(self) -> int:
        if len(self.texts) > 2:
            raise InputError(
                f"{self.where} holds {len(self.texts):,} labels ({listing(self.texts)}); "
                "set `positive:` to one, a list or `each`, or set `target:` to another column"
            )
        first, second = np.bincount(self.codes)
        return int(second <= first)  # between equals the later: the 1, the yes or the true

    def _each(self, name: str) -> list[Task]:
        if len(self.texts) > MAX_TASKS:
            raise InputError(
                f"{self.where} holds {len(self.texts):,} labels, past the limit of {MAX_TASKS} "
                "classes; set `target:` to another column, or list the `positive:` labels"
            )
        return [self._task(f"{name}:{text}", [i]) for i, text in enumerate(self.texts)]
