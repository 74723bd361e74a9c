"""The datasets that ship with imbx. They are clean, so they are read without pandas."""

import csv
from functools import cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from imbalance_cli.arrays import Floats
from imbalance_cli.column import Column
from imbalance_cli.config.schema import CV, DatasetSpec, ReadOptions
from imbalance_cli.data.dataset import Dataset
from imbalance_cli.data.labels import Labels
from imbalance_cli.data.names import find_column
from imbalance_cli.data.reading import Reading
from imbalance_cli.decisions.costs import learn_costs
from imbalance_cli.errors import InputError, suggest
from imbalance_cli.resources import DATASETS
from imbalance_cli.rows import Rows


class Entry(NamedTuple):
    name: str
    file: str
    target: str
    positive: tuple[str, ...]
    credit: str


@cache
def catalogue() -> dict[str, Entry]:
    """The bundled datasets by name, in the order of the published table."""
    with (DATASETS / "catalogue.csv").open(encoding="utf-8", newline="") as stream:
        _, *rows = csv.reader(stream)
    return {
        name: Entry(name, file, target, tuple(positive.split()), credit)
        for name, file, target, positive, credit in rows
    }


def load_bundled(spec: DatasetSpec, cv: CV) -> list[Dataset]:
    where = f"dataset {spec.name!r}"
    if not (entry := catalogue().get(spec.name.casefold())):
        remedy = suggest(spec.name, catalogue())
        raise InputError(f"{where} is not bundled (a file of your own needs `path:`); {remedy}")
    if replace(spec, target=None, categorical=(), numeric=(), read=ReadOptions()) != spec:
        raise InputError(f"{where} is bundled: remove `target`, `categorical`, `numeric` or `read`")
    names, table, labels = _read(entry.file)
    columns = [Column(name, decimal=".") for name in names[:-1]]

    def numbers(typed: str) -> tuple[Column, Floats]:
        position = find_column(typed, names[:-1], where)
        return columns[position], table[:, position].copy()

    split_column, split_by = (None, None) if cv.column is None else numbers(cv.column)
    unused = {split_column, *(numbers(typed)[0] for typed in spec.drop)}
    if not (kept := [i for i, column in enumerate(columns) if column not in unused]):
        raise InputError(f"{where}: no feature is left; shorten `drop:`")
    X, features = table.take(kept, axis=1), tuple(columns[i] for i in kept)
    notices: list[str] = []
    costs, per_row = learn_costs(spec.costs, numbers, len(X), notices)
    per_row |= {"time" if cv.scheme == "time" else "group": split_by}
    time = split_column if cv.scheme == "time" else None
    reading = Reading(features, names, len(columns), separator=",", time=time, **costs)
    rows = Rows(X, columns=features, **per_row)
    whole = Dataset("", rows, entry.target, {}, (*notices,), {}, reading, entry.name, (len(X),))
    positive = spec.positive or (() if spec.multiclass else entry.positive)
    return [whole.labelled(each) for each in labels.tasks(entry.name, positive, spec.multiclass)]


@cache
def _read(file: str) -> tuple[tuple[str, ...], Floats, Labels]:
    header, *lines = (DATASETS / file).read_text(encoding="utf-8").splitlines()
    names = tuple(header.split(","))
    X = np.loadtxt(lines, delimiter=",", usecols=range(len(names) - 1), ndmin=2, comments=None)
    texts, codes = np.unique([line.rpartition(",")[2] for line in lines], return_inverse=True)
    return names, X, Labels(texts.tolist(), codes, f"{file}, column {names[-1]!r}")
