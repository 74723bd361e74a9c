"""From a config's entry to its datasets."""

from pathlib import Path
from typing import Any

from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.bundled import load_bundled
from imbalance_cli.data.dataset import Dataset


def load_datasets(spec: DatasetSpec, base: Path, cv: CV, frame: Any = None) -> list[Dataset]:
    """One dataset, or one per class for `positive: each`. A `frame` stands in for the paths."""
    if frame is None and not spec.path:
        return load_bundled(spec, cv)
    import pyarrow  # here, as it and pandas take longer to import than a short run

    from imbalance_cli.data.training import load_table

    datasets = load_table(spec, base, cv, frame)
    pyarrow.default_memory_pool().release_unused()  # or it keeps about as much as the table
    return datasets
