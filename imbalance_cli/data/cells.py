"""One column of a table, seen as its distinct values, so that each is parsed once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from imbalance_cli.arrays import Bools, Ints
from imbalance_cli.data.names import key, tidy
from imbalance_cli.data.table import Place
from imbalance_cli.errors import InputError

BLANK = frozenset({"", "?", "<null>", "nan", "<na>", "#n/a", "\\n"})
# Among numbers or dates these mean "missing" too. Among words they are words: NA is Namibia.
MISSING = BLANK | {"na", "n/a", "n.a.", "n.a", "null", "none", "nat", "-", "--", "–", "—", "."}


def text_of(value: Any) -> str:
    """A cell as its user sees it."""
    if isinstance(value, float):
        return "" if value != value else str(float(value)).removesuffix(".0")
    return "" if value is None else str(value)


@dataclass(frozen=True)
class Cells:
    name: str
    values: NDArray[Any]
    place: Place
    decimal: str | None = None  # the file's mark
    also_missing: tuple[str, ...] = ()

    @property
    def all_numbers(self) -> bool:
        return self.values.dtype != object

    @cached_property
    def _factors(self) -> tuple[Ints, NDArray[Any]]:
        return pd.factorize(self.values, use_na_sentinel=False)

    @property
    def codes(self) -> Ints:
        """Each row's position in `distinct`."""
        return self._factors[0]

    @property
    def distinct(self) -> NDArray[Any]:
        """In order of first appearance."""
        return self._factors[1]

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.distinct))

    @cached_property
    def texts(self) -> list[str]:
        return self.first_texts(len(self.distinct))

    def first_texts(self, count: int) -> list[str]:
        """The first distinct values, tidied; "" for those that the user calls missing."""
        texts = [tidy(text_of(value)) for value in self.distinct[:count].tolist()]
        if not (missing := set(map(key, self.also_missing))):
            return texts
        return ["" if key(text) in missing else text for text in texts]

    def levels(self) -> tuple[tuple[str, ...], Ints]:
        """The sorted values, each in its commonest spelling, and each row's (-1 if blank)."""
        keys = list(map(key, self.texts))
        spelling: dict[str, str] = {}
        for i in np.argsort(-self.counts, kind="stable"):
            spelling.setdefault(keys[i], self.texts[i])
        position = {level: i for i, level in enumerate(sorted(spelling.keys() - BLANK))}
        codes = np.array([position.get(level, -1) for level in keys], dtype=np.int64)
        return tuple(spelling[level] for level in position), codes[self.codes]

    def refuse(self, wrong: Bools | list[bool], problem: str) -> None:
        """Raise, at its first row, if one of the distinct values is `wrong`."""
        if np.any(wrong):
            first = int(np.argmax(wrong))
            place = self.place(int(np.argmax(self.codes == first)))
            shown = tidy(text_of(self.distinct[first]))[:40]
            raise InputError(f"{place}, column {self.name!r}: {shown!r} {problem}")
