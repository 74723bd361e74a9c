"""From a config's entry to its datasets."""

from pathlib import Path

from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.bundled import load_bundled
from imbalance_cli.data.dataset import Dataset


def load_datasets(spec: DatasetSpec, base: Path, cv: CV) -> list[Dataset]:
    """One dataset, or one per class for `positive: each`. Paths are relative to `base`."""
    if not spec.path:
        return load_bundled(spec, cv)
    from imbalance_cli.data.own import load_own  # pandas takes longer to import than a short run

    return load_own(spec, base, cv)
