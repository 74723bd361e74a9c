"""The datasets that ship with imbx. They are clean, so they are read without pandas."""

import csv
from functools import cache
from typing import NamedTuple

import msgspec
import numpy as np

from imbalance_cli.arrays import Floats
from imbalance_cli.column import Column
from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.dataset import Dataset, Layout, split_keys
from imbalance_cli.data.labels import Labels
from imbalance_cli.data.names import find_column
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
    if spec != DatasetSpec(spec.name, positive=spec.positive, drop=spec.drop):
        raise InputError(f"{where} is bundled, so it takes only `positive:` and `drop:`")
    names, X, labels = _read(entry.file)
    unused = {find_column(typed, names[:-1], where) for typed in spec.drop}
    split_by = None
    if cv.column is not None:
        unused.add(position := find_column(cv.column, names[:-1], where))
        split_by = X[:, position].copy()
    if not (kept := [i for i in range(X.shape[1]) if i not in unused]):
        raise InputError(f"{where}: no feature is left; shorten `drop:`")
    X, columns = X.take(kept, axis=1), tuple(Column(names[i]) for i in kept)
    layout = Layout(names, target=len(names) - 1, decimal=".")
    return [
        Dataset(
            name,
            Rows(X, y, columns, (negative, positive), **split_keys(cv, split_by)),
            entry.target,
            layout=layout,
        )
        for name, y, positive, negative, _ in labels.tasks(
            entry.name, spec.positive or entry.positive
        )
    ]


@cache
def _read(file: str) -> tuple[tuple[str, ...], Floats, Labels]:
    header, *lines = (DATASETS / file).read_text(encoding="utf-8").splitlines()
    names = tuple(header.split(","))
    features, _, labels = zip(*(line.rpartition(",") for line in lines), strict=True)
    # Numbers between commas are JSON, which msgspec parses twice as fast as np.loadtxt.
    values = msgspec.json.decode(f"[{','.join(features)}]", type=list[float])
    X = np.fromiter(values, float, len(values)).reshape(len(lines), -1)
    texts, codes = np.unique(labels, return_inverse=True)
    return names, X, Labels(texts.tolist(), codes, f"{file}, column {names[-1]!r}")
