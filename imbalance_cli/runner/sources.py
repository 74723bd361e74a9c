"""Reading the tables that one entry under `datasets:` stands for."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from imbalance_cli.config.load import ConfigFile
from imbalance_cli.config.patterns import (
    distinct_names,
    matching_files,
    name_of_pairs,
    paired_files,
)
from imbalance_cli.config.schema import DatasetSpec
from imbalance_cli.data.dataset import Dataset
from imbalance_cli.data.labels import SeveralLabels
from imbalance_cli.data.load import load_datasets
from imbalance_cli.errors import InputError, Notify
from imbalance_cli.runner.partitions import load_partitions
from imbalance_cli.splits.schemes import Split
from imbalance_cli.words import listing


class Loaded(NamedTuple):
    dataset: Dataset
    given_splits: list[Split] | None = None


def load_entry(source: ConfigFile, position: int, notify: Notify) -> list[Loaded]:
    entry, base, cv = source.config.datasets[position], source.base, source.config.cv
    spec = replace(entry, train=(), test=(), openml=None, imbalance=(), label_noise=())
    if entry.train:
        groups = paired_files(entry.train, entry.test, base)
        names = _names(spec, [name_of_pairs(pairs) for pairs in groups])
        return [
            Loaded(*found)
            for name, pairs in zip(names, groups, strict=True)
            for found in load_partitions(replace(spec, name=name), pairs, base, cv)
        ]
    frame = source.frames.get(position)
    if entry.openml:
        frame, target = _from_openml(entry.openml)
        spec = replace(spec, target=spec.target or target)
    files = matching_files(entry.path, base)
    if len(entry.path) == 1:
        return list(map(Loaded, _one_for_each(files, spec, source, notify)))
    return list(map(Loaded, load_datasets(replace(spec, path=tuple(files)), base, cv, frame)))


def _names(spec: DatasetSpec, found: list[str]) -> list[str]:
    """The entry's `name:` replaces one name, and stands before each of several."""
    if not spec.name:
        return found
    return [f"{spec.name}/{name}" for name in found] if found[1:] else [spec.name]


def _one_for_each(
    files: list[str], spec: DatasetSpec, source: ConfigFile, notify: Notify
) -> Iterator[Dataset]:
    """A collection often has files of several classes among the others; they are passed over."""
    passed_over = []
    for file, name in zip(files, _names(spec, distinct_names(files)), strict=True):
        try:
            one = replace(spec, name=name, path=(file,))
            yield from load_datasets(one, source.base, source.config.cv)
        except SeveralLabels:
            passed_over.append(name)
            if len(passed_over) == len(files):
                raise
    if passed_over:
        notify(
            f"{spec.path[0]}: passed over {len(passed_over):,} with more than two labels "
            f"({listing(passed_over, 30)}); `multiclass: true` runs those too"
        )


def _from_openml(number: int) -> tuple[Any, str | None]:
    """The table, and the target that OpenML names. scikit-learn keeps the download."""
    from sklearn.datasets import fetch_openml

    try:
        found = fetch_openml(data_id=number, as_frame=True, n_retries=1)
    except (OSError, ValueError) as error:
        raise InputError(
            f"openml:{number} could not be fetched ({error}); check the number and the "
            "connection, or download the file and give its `path:`"
        ) from None
    return found.frame, found.target_names[0] if found.target_names else None
