"""`input: table`: typed rows as a DataFrame, in the form that the boosting libraries accept."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.column import Column
from imbalance_cli.preprocessing.calendar import calendar_part, telling_parts
from imbalance_cli.rows import Rows
from imbalance_cli.stored import stored

GAP = "(gap)"  # the category of a gap, for a library that allows none


@stored("table-form", "names", "source", "parts", "codes", "labels", "gap")
@dataclass
class TableForm:
    """Each list has an item for each column of the DataFrame."""

    names: list[str]
    source: list[int]  # the column of the rows that it comes from
    parts: list[str]  # "number", "category", "hour", "weekday" or "month"
    codes: list[list[int]]  # of a category, those that occur in the training rows
    labels: list[list[str]]  # and their text
    gap: str | None = None  # what stands for a category's gap, in place of NaN

    @classmethod
    def of(cls, rows: Rows, plain_names: bool = False, gap: str | None = None) -> "TableForm":
        """`plain_names` replaces the signs that LightGBM and XGBoost refuse in a name."""
        form = cls([], [], [], [], [], gap)
        columns = rows.columns or [Column(f"x{i}") for i in range(rows.X.shape[1])]
        for i, column in enumerate(columns):
            if column.kind == "category":
                codes = [int(code) for code in np.unique(rows.X[:, i]) if code >= 0]
                form._add(column.name, i, "category", codes, [column.levels[c] for c in codes])
            elif not column.calendar_only:
                form._add(column.name, i, "number", [], [])
        for i, part in telling_parts(rows):
            form._add(f"{columns[i].name}_{part}", i, part, [], [])
        if plain_names:
            form.names = [re.sub(r'[\[\]{}<":,\s]', "_", name) for name in form.names]
        form.names = _distinct(form.names)
        return form

    @property
    def categories(self) -> list[str]:
        return [n for n, part in zip(self.names, self.parts, strict=True) if part == "category"]

    def frame(self, X: Floats) -> Any:
        import pandas as pd

        columns: dict[str, Any] = {}
        for name, source, part, codes, labels in self._columns():
            values = X[:, source]
            if part == "category":
                positions = pd.Index(codes, dtype=float).get_indexer(values)
                if self.gap is not None:
                    labels = _distinct([*labels, self.gap])
                    positions[positions < 0] = len(codes)
                columns[name] = pd.Categorical.from_codes(positions, labels)
            else:
                columns[name] = values if part == "number" else calendar_part(values, part)
        return pd.DataFrame(columns)

    def numbers(self, frame: Any, width: int) -> Floats:
        """The inverse of `frame`, for what a sampler returns."""
        import pandas as pd

        frame = pd.DataFrame(frame, columns=self.names)
        X = np.full((len(frame), width), np.nan)
        calendars: dict[int, dict[str, Floats]] = {}
        for name, source, part, codes, labels in self._columns():
            if part == "category":
                positions = pd.Index(labels).get_indexer(frame[name].astype(object))
                if ((positions < 0) & frame[name].notna()).any():
                    raise ValueError(f"the sampler made up values of the category {name!r}")
                X[:, source] = np.append(codes, np.nan)[positions]
            elif part == "number":
                X[:, source] = frame[name]
            elif (source, "number") not in zip(self.source, self.parts, strict=True):
                calendars.setdefault(source, {})[part] = frame[name].to_numpy(float).round()
        for source, parts in calendars.items():
            X[:, source] = _some_date(**parts)
        return X

    def _add(self, *column: Any) -> None:
        lists: Any = self.names, self.source, self.parts, self.codes, self.labels
        for known, item in zip(lists, column, strict=True):
            known.append(item)

    def _columns(self) -> Any:
        return zip(self.names, self.source, self.parts, self.codes, self.labels, strict=True)


def _some_date(hour: Any = 0, weekday: Any = 0, month: Any = 0) -> Any:
    """One with these parts, in days since 1970, which began on a Thursday."""
    early_in_month = np.ceil(month * 30.5) + 2
    return early_in_month + (weekday - 3 - early_in_month) % 7 + hour / 24


def _distinct(names: list[str]) -> list[str]:
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name += "_"
        taken[name] = None
    return list(taken)
