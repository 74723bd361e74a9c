"""Real data for a study, named on the command line."""

from dataclasses import replace
from pathlib import Path

from imbalance_cli.arrays import Floats
from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.bundled import catalogue
from imbalance_cli.data.dataset import Dataset
from imbalance_cli.data.load import load_datasets
from imbalance_cli.errors import InputError, suggest
from imbalance_cli.preprocessing import fit_transform


def load(name: str, target: str | None, positive: tuple[str, ...]) -> list[Dataset]:
    """The tasks of a data file or of a bundled dataset."""
    path = Path(name)
    if path.is_file():
        spec = DatasetSpec(path.stem, (name,), target, positive)
    elif name.casefold() in catalogue():
        spec = DatasetSpec(name, (), target, positive)
    else:
        remedy = suggest(name, catalogue())
        raise InputError(f"--dataset {name!r} is neither a file nor a bundled dataset; {remedy}")
    return load_datasets(spec, Path(), CV())


def load_rows(name: str, target: str | None) -> Dataset:
    """For a study that ignores the labels, so that none need be called positive."""
    return replace(load(name, target, ("each",))[0], name=Path(name).stem)


def standardised(dataset: Dataset) -> Floats:
    """All the rows, as a run would prepare them by default."""
    return fit_transform(dataset.rows, ["standard"])[1]
