"""One column of a table, seen as its distinct values, so that each is parsed once."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from imbalance_cli.arrays import Bools, Floats, Ints
from imbalance_cli.config.schema import ReadOptions
from imbalance_cli.data.names import as_number, key, tidy
from imbalance_cli.errors import InputError

_EXCEL_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
BLANK = frozenset({"", "?", "<null>", "nan", "<na>", "\\n", *_EXCEL_ERRORS})
# Among numbers or dates these mean "missing" too. Among words they are words: NA is Namibia.
MISSING = BLANK | {"na", "n/a", "n.a.", "n.a", "null", "none", "nat", "-", "--", "–", "—", "."}
MISSING |= {"0000-00-00", "0000-00-00 00:00:00"}  # MySQL's
SAMPLE = 2000  # values, from which a column's kind and format are decided

Texts = pd.arrays.ArrowExtensionArray
Values = Any  # `Texts`, or a NumPy array: of numbers, or of numbers and texts
Locate = Callable[[int], str]  # from a row's position to "claims.csv, line 7"


def text_of(value: Any) -> str:
    """A cell as its user sees it."""
    if isinstance(value, float):
        return "" if value != value else str(float(value)).removesuffix(".0")
    return "" if value is None else str(value)


@dataclass(frozen=True)
class Cells:
    name: str
    values: Values
    place: Locate
    decimal: str | None = None  # the mark by which to read 1,280 and 1.280
    stated: ReadOptions = field(default_factory=ReadOptions)
    training: bool = True  # False for new rows, which decide nothing
    merged: list[list[str]] = field(default_factory=list)  # spellings found to be one value
    _plain: list[Floats | None] = field(default_factory=list, init=False)

    @cached_property
    def factors(self) -> tuple[Ints, Values]:
        """Each row's position among the distinct values, and those, in order of appearance."""
        return pd.factorize(self.values, use_na_sentinel=False)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.factors[0], minlength=len(self.factors[1]))

    @cached_property
    def texts(self) -> list[str]:
        """The distinct values, tidied; "" for those that the user calls missing."""
        texts = [tidy(text_of(value)) for value in self.factors[1].tolist()]
        missing = set(map(key, self.stated.missing))
        return ["" if key(text) in missing else text for text in texts] if missing else texts

    @cached_property
    def sample(self) -> "Cells":
        step = len(self.values) // SAMPLE + 1
        if step == 1 or not isinstance(self.values, Texts):
            return replace(self, values=self.values[::step])
        chunks = pa.table([self.values], ["texts"])[0].chunks  # as one stride would copy them all
        return replace(self, values=Texts(pa.concat_arrays([chunk[::step] for chunk in chunks])))

    def filled(self) -> pa.Array:
        """Each row's text, as a number or a date is read: null if it is missing."""
        is_text = isinstance(self.values, Texts)
        text = pa.array(self.values) if is_text else pa.array(self.texts).take(self.factors[0])
        marks = pa.array([*MISSING, *map(str.lower, self.stated.missing)])
        return pc.if_else(pc.is_in(pc.utf8_lower(text), marks), None, text)

    @property
    def plain(self) -> Floats | None:
        """The numbers, if every cell is missing or spelled as a program would write it."""
        if not self._plain:  # `cached_property` would let only one thread work at a time
            self._plain.append(self._parse_plain())
        return self._plain[0]

    def _parse_plain(self) -> Floats | None:
        values = np.asarray(self.values, float) if self.values.dtype.kind in "iuf" else None
        if isinstance(self.values, Texts):
            values = self._cast(pa.array(self.values))
            if values is None and self._cast(self.sample.filled()) is not None:
                values = self._cast(self.filled())
        if values is None or not self.stated.missing:
            return values
        marks = np.array(list(map(as_number, self.stated.missing)), float)
        return np.where(np.isin(values, marks), np.nan, values)

    def _cast(self, text: pa.Array) -> Floats | None:
        if self.decimal != "." and pc.any(pc.match_substring(text, ".")).as_py():
            return None
        text = pc.replace_substring(text, ",", ".") if self.decimal == "," else text
        with suppress(pa.ArrowInvalid):
            pc.cast(text[:20], pa.float64())  # as a long column of words is slow to fail
            return np.asarray(pc.cast(text, pa.float64()))
        return None

    def refuse(self, wrong: Bools | list[bool], problem: str, or_else: str = "") -> None:
        """Raise if a distinct value is `wrong`. `or_else` is a remedy that only a config has."""
        if np.any(wrong):
            row = int(np.argmax(self.factors[0] == np.argmax(wrong)))
            shown = f"{self.place(row)}, column {self.name!r}: {text_of(self.values[row])[:40]!r}"
            raise InputError(f"{shown} {problem}{or_else * self.training}")
