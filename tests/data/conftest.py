from pathlib import Path

import numpy as np
import pytest

from imbalance_cli.config.schema import CV, DatasetSpec, ReadOptions
from imbalance_cli.data.load import load_datasets
from imbalance_cli.errors import InputError

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "files").is_dir():
        pytest.skip("the public sample files are absent")
    return folder


@pytest.fixture
def examples():
    return ROOT / "examples"


@pytest.fixture
def save(tmp_path):
    """Writes text, bytes or rows of cells to a file, and gives its path."""

    def save(content, name="data.csv"):
        if isinstance(content, list):
            content = "".join(",".join(map(str, row)) + "\n" for row in content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def load(save):
    """The dataset of a path or of some content, with any of a config's keys."""

    def load(content, read=None, cv=None, **spec):
        path = content if isinstance(content, Path) else save(content)
        spec = DatasetSpec(path=(path.name,), read=ReadOptions(**read or {}), **spec)
        (dataset,) = load_datasets(spec, path.parent, cv or CV())
        return dataset

    return load


@pytest.fixture
def refusal(load):
    """The one-line message with which `load` refuses."""

    def refusal(*content, **keys):
        with pytest.raises(InputError) as caught:
            load(*content, **keys)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return refusal


@pytest.fixture
def column():
    """Rows with these cells as the first column, beside an ordinary feature and a label."""

    def column(cells, name="x"):
        quoted = [f'"{cell}"' if "," in str(cell) else cell for cell in cells]
        rows = [[cell, i % 7 + 0.5, "yes" if i % 4 == 1 else "no"] for i, cell in enumerate(quoted)]
        return [[name, "other", "label"], *rows]

    return column


@pytest.fixture
def assert_same():
    def assert_same(found, expected):
        np.testing.assert_array_equal(found.rows.X, expected.rows.X)
        np.testing.assert_array_equal(found.rows.y, expected.rows.y)
        assert [(c.kind, c.levels) for c in found.rows.columns] == [
            (c.kind, c.levels) for c in expected.rows.columns
        ]

    return assert_same
