"""From a config's entry to its datasets."""

from pathlib import Path
from typing import Any

from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.bundled import load_bundled
from imbalance_cli.data.dataset import Dataset


def load_datasets(spec: DatasetSpec, base: Path, cv: CV, frame: Any = None) -> list[Dataset]:
    """One dataset, or one per class for `positive: each`.

    Paths are relative to `base`. A pandas `frame` is read in their place.
    """
    if frame is None and not spec.path:
        return load_bundled(spec, cv)
    from imbalance_cli.data.training import load_table  # pandas is slower than a short run

    return load_table(spec, base, cv, frame)
