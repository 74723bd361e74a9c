"""The user's own files as datasets: which column is the target, and which are features."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.column import Column
from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.cells import Cells, text_of
from imbalance_cli.data.columns import Kind, encode, kind_of, learn
from imbalance_cli.data.costs import learn_costs
from imbalance_cli.data.dataset import Dataset, Layout, split_keys
from imbalance_cli.data.formats import frames, read_whole
from imbalance_cli.data.ids import Unusable
from imbalance_cli.data.labels import Labels
from imbalance_cli.data.names import find_column, listing, numbered
from imbalance_cli.data.numbers import read_numbers
from imbalance_cli.data.reading import Reading
from imbalance_cli.data.table import Header, Request, Table, stack
from imbalance_cli.errors import InputError
from imbalance_cli.rows import Rows


class Roles:
    """The positions of the columns that a config names."""

    def __init__(self, header: Header, spec: DatasetSpec, cv: CV) -> None:
        def find(*typed: str) -> set[int]:
            return {find_column(each, header.names, header.where) for each in typed}

        target = header.names[header.target] if spec.target is None else spec.target
        (self.target,) = find(target)
        find(header.names[self.target])  # refuses a name that stands twice
        self.split = None if cv.column is None else find(cv.column).pop()
        self.dropped = find(*spec.drop)
        self.kinds: dict[int, Kind] = dict.fromkeys(find(*spec.numeric), "number")
        self.kinds |= dict.fromkeys(find(*spec.categorical), "category")
        self.as_text = {self.target, *find(*spec.categorical)}
        if self.split is not None and cv.scheme != "time":
            self.as_text.add(self.split)
        if self.target == self.split or self.target in self.dropped:
            raise InputError(
                f"{header.where}: {header.names[self.target]!r} is the target, so it cannot be "
                "under `drop:` or `cv.column`; set `target:` if the target is another column"
            )


def load_own(spec: DatasetSpec, base: Path, cv: CV, frame: Any = None) -> list[Dataset]:
    paths = [base / Path(path).expanduser() for path in spec.path]
    expected = [] if spec.target is None else [spec.target]
    request = Request(spec.read, expected, lambda header: Roles(header, spec, cv).as_text)
    table = read_whole(paths, request) if frame is None else frames.table_of(frame)
    header, roles = table.header, Roles(table.header, spec, cv)
    file = str(paths[0]) if frame is None else header.where
    source = spec.name or (paths[0].stem if frame is None else "data")
    table, labels, notices = _labelled(table, roles.target, spec, file)
    tasks = labels.tasks(source, spec.positive, spec.multiclass)
    notices = [*header.notices, *notices]
    for path in paths:  # notices are recorded with the results, which hold no local paths
        notices = [notice.replace(str(path), path.name) for notice in notices]
    cells = [
        Cells(name, values, table.place, header.decimal, spec.read.missing)
        for name, values in zip(numbered(header.names), table.columns, strict=True)
    ]
    split_by = None if roles.split is None else _split_by(cells[roles.split], spec, cv, notices)
    features, unusable = _features(cells, header, roles, spec, cv)
    left_out = {name: why.reason for name, why in unusable.items()}
    if not features:
        raise InputError(
            f"{file}: no feature is left (left out: {listing(list(left_out)) or 'none'}); "
            "check the separator, or keep a column with `numeric:` or `categorical:`"
        )
    X = stack(list(features.values()))
    repeated = [each for each in cells if each.name in unusable and unusable[each.name].groups]
    repeated.sort(key=lambda each: -unusable[each.name].groups)
    repeated_ids = {each.name: _split_by(each, spec, CV("group"), []) for each in repeated}

    def numbers(typed: str) -> tuple[Column, Floats]:
        each = cells[find_column(typed, header.names, header.where)]
        values, unit = read_numbers(each)
        return Column(each.name, unit=unit, decimal=header.decimal), values

    costs, per_row = learn_costs(spec.costs, numbers, len(X), notices)
    time = None
    if cv.scheme == "time" and roles.split is not None:
        by = cells[roles.split]
        time = encode(by, Column(by.name, kind_of(by), dates=spec.read.dates))[0]
    options = {k: v for k, v in msgspec.to_builtins(spec.read).items() if v not in (None, ())}
    reading = Reading(tuple(features), header.names, roles.target, header.named, options, **costs)
    return [
        Dataset(
            task.name,
            Rows(X, task.y, tuple(features), task.classes, **split_keys(cv, split_by), **per_row),
            header.names[roles.target],
            left_out,
            (task.notice, *notices),
            Layout(header.names, roles.target, header.named, header.decimal, spec.read),
            repeated_ids,
            replace(reading, classes=task.classes, labels=task.labels, time=time),
            source,
            tuple(np.diff([0, *(table.file_ends or [len(X)])]).tolist()),
        )
        for task in tasks
    ]


def _labelled(
    table: Table, target: int, spec: DatasetSpec, file: str
) -> tuple[Table, Labels, list[str]]:
    """The rows that have a label, their labels, and what to tell of the others."""
    notices = []
    if _ends_with_totals(table):
        notices.append(f"{table.place(len(table) - 1)} holds totals, and was left out")
        table = table.take(np.arange(len(table) - 1))
    name = table.header.names[target]
    texts, codes = Cells(name, table.columns[target], table.place, None, spec.read.missing).levels()
    if unlabelled := int(np.count_nonzero(codes < 0)):
        first = table.place(int(np.argmin(codes)))
        notices.append(f"left out {_rows(unlabelled)} without a label (the first: {first})")
        table, codes = table.take(np.flatnonzero(codes >= 0)), codes[codes >= 0]
    return table, Labels(texts, codes, f"{file}, column {name!r}"), notices


def _ends_with_totals(table: Table) -> bool:
    for column in table.columns:
        if text := text_of(column[-1]).strip():
            totals = re.fullmatch(r"(grand )?(totals?|sum|summe):?", text, re.IGNORECASE)
            return bool(totals) and column[-1] not in column[:-1]
    return False


def _features(
    cells: list[Cells], header: Header, roles: Roles, spec: DatasetSpec, cv: CV
) -> tuple[dict[Column, Floats], dict[str, Unusable]]:
    features, unusable = {}, {}
    for i, each in enumerate(cells):
        if i == roles.target or i in roles.dropped:
            continue
        if i == roles.split and (cv.scheme != "time" or kind_of(each) != "date"):
            continue
        if i in header.ignored and i not in roles.kinds:
            unusable[each.name] = Unusable("not among the file's @inputs")
            continue
        kind = roles.kinds.get(i) or kind_of(each, nominal=i in header.categorical)
        learned = learn(each, kind, spec.read.dates, judged=i not in roles.kinds)
        if isinstance(learned, Unusable) and learned.groups and cv.column:
            learned = learn(each, "category", None, judged=False)
        if isinstance(learned, Unusable):
            unusable[each.name] = learned
        else:
            column = replace(learned[0], calendar_only=i == roles.split, decimal=header.decimal)
            features[column] = learned[1]
    return features, unusable


def _split_by(cells: Cells, spec: DatasetSpec, cv: CV, notices: list[str]) -> Floats:
    """Each row's group, as a code, or its time, as a number."""
    kind = kind_of(cells) if cv.scheme == "time" else "category"
    if cv.scheme == "time" and kind not in ("number", "date"):
        raise InputError(
            f"{cells.place(0)}, column {cells.name!r}: {cells.texts[0][:40]!r} is no date or "
            "number, so it cannot order the rows; write it like 2024-01-31, or change `cv.column`"
        )
    learned = learn(cells, kind, spec.read.dates, judged=False)
    values = np.full(len(cells.values), np.nan) if isinstance(learned, Unusable) else learned[1]
    blank = np.flatnonzero(np.isnan(values))
    if len(blank) and (cv.scheme == "time" or len(blank) == len(values)):
        raise InputError(
            f"{cells.place(blank[0])}, column {cells.name!r}: the row has no {cv.scheme}, and "
            "the split needs it; fill it in, or change `cv.column`"
        )
    if len(blank):
        values[blank] = len(values) + blank
        notices.append(f"{_rows(len(blank))} without a {cells.name!r}: each is a group of its own")
    return values


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
