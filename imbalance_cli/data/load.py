"""From a config's entry to its datasets."""

from pathlib import Path
from typing import Any

from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.bundled import load_bundled
from imbalance_cli.data.dataset import Dataset
from imbalance_cli.decisions.budget import Budget
from imbalance_cli.errors import InputError


def load_datasets(spec: DatasetSpec, base: Path, cv: CV, frame: Any = None) -> list[Dataset]:
    """One dataset, or one per class for `positive: each`.

    Paths are relative to `base`. A pandas `frame` is read in their place.
    """
    if frame is None and not spec.path:
        datasets = load_bundled(spec, cv)
    else:
        from imbalance_cli.data.training import load_table  # pandas is slower than a short run

        datasets = load_table(spec, base, cv, frame)
    time = datasets[0].reading.time
    if spec.budget and Budget.parse(spec.budget).period and not (time and time.kind == "date"):
        raise InputError(
            f"a budget of {spec.budget} needs each row's date; set `cv: {{scheme: time, column: "
            "…}` to a column of dates, or give the budget as a share of the rows, such as 1%"
        )
    return datasets
