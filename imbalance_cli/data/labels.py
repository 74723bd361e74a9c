"""From a column of labels to one or more tasks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from imbalance_cli.arrays import Ints
from imbalance_cli.data.names import TRUTH, as_number, is_boolean, key, matches
from imbalance_cli.errors import InputError
from imbalance_cli.words import listing

MAX_CLASSES = 100


class SeveralLabels(InputError):
    """There are more than two labels, and nothing says what to do with them."""


class Labelling(NamedTuple):
    name: str
    y: Ints
    classes: tuple[str, ...]  # of two, the negative and then the positive
    labels: dict[str, int]  # each label's position in `classes`
    notice: str


@dataclass(frozen=True)
class Labels:
    texts: Sequence[str]  # distinct and sorted
    codes: Ints  # each row's position in `texts`
    where: str  # the file and column, for messages

    def tasks(self, name: str, positive: Sequence[str], multiclass: bool) -> list[Labelling]:
        if len(self.texts) < 2:
            found = f"only the label {listing(self.texts)}" if self.texts else "no labels"
            raise InputError(f"{self.where} holds {found}; set `target:` to a column with two")
        if multiclass and positive:
            raise InputError("`multiclass:` keeps every label, and `positive:` picks; remove one")
        each = list(positive) == ["each"] and "each" not in self.texts
        if (multiclass or each) and len(self.texts) > MAX_CLASSES:
            raise InputError(
                f"{self.where} holds {len(self.texts):,} labels, past the limit of {MAX_CLASSES} "
                "classes; set `target:` to another column, or list the `positive:` labels"
            )
        if multiclass and len(self.texts) > 2:
            return [self._all_classes(name)]
        if not positive:
            return [self._two_classes(name, [self._rarer()])]
        if each:
            return [self._two_classes(f"{name}:{text}", [i]) for i, text in enumerate(self.texts)]
        return [self._two_classes(name, sorted({self._find(typed) for typed in positive}))]

    def _task(self, name: str, class_of: Ints, classes: Sequence[str], notice: str) -> Labelling:
        labels = dict(zip(self.texts, class_of.tolist(), strict=True))
        return Labelling(name, class_of[self.codes], tuple(classes), labels, notice)

    def _two_classes(self, name: str, chosen: list[int]) -> Labelling:
        others = [text for i, text in enumerate(self.texts) if i not in chosen]
        if not others:
            raise InputError(f"{self.where}: `positive:` lists every label; leave one out")
        class_of = np.isin(range(len(self.texts)), chosen).astype(np.int64)
        positives = [self.texts[i] for i in chosen]
        positive = " or ".join(positives)
        several = "not other" if positive.casefold() == "other" else "other"
        notice = (
            f"positive: {listing(positives)} ({class_of[self.codes].sum():,} of "
            f"{len(self.codes):,} rows); negative: {listing(others)}"
        )
        return self._task(name, class_of, (several if others[1:] else others[0], positive), notice)

    def _all_classes(self, name: str) -> Labelling:
        """In scikit-learn's order: by value if all are numbers, else by character."""
        values = list(map(as_number, self.texts))
        order = np.argsort(np.array(self.texts if None in values else values), kind="stable")
        classes, sizes = [self.texts[i] for i in order], np.bincount(self.codes)[order]
        shown = ", ".join(f"{c[:40]!r} ({n:,})" for c, n in zip(classes[:12], sizes, strict=False))
        notice = f"{len(classes)} classes: {shown}{', …' * (len(classes) > 12)}"
        return self._task(name, np.argsort(order), classes, notice)

    def _find(self, typed: str) -> int:
        found, keys = matches(typed, self.texts), list(map(key, self.texts))
        if not found and is_boolean(set(keys)):
            found = [i for i, each in enumerate(keys) if TRUTH[each] == TRUTH.get(key(typed))]
        if len(found) != 1:
            remedy = f"set `positive:` to one of {listing(self.texts, 20)}"
            raise InputError(f"{self.where} has no label {typed!r}; {remedy}")
        return found[0]

    def _rarer(self) -> int:
        if len(self.texts) > 2:
            raise SeveralLabels(
                f"{self.where} holds {len(self.texts):,} labels ({listing(self.texts)}); "
                "set `positive:` to one, a list or `each`, or `multiclass: true` to keep them all, "
                "or set `target:` to another column"
            )
        first, second = np.bincount(self.codes)
        return int(second <= first)  # between equals the later: the 1, the yes or the true
