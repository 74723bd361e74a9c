import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.bundled import catalogue
from imbalance_cli.data.load import load_datasets
from imbalance_cli.errors import InputError
from imbalance_cli.resources import DATASETS

_, *CHECKSUMS = csv.reader((DATASETS / "checksums.csv").read_text().splitlines())


def bundled(name, **keys):
    return load_datasets(DatasetSpec(name, **keys), Path(), CV())


@pytest.mark.parametrize("row", CHECKSUMS, ids=lambda row: row[0])
def test_rows_values_and_order(row):
    (data,) = bundled(row[0])
    i = np.arange(1, len(data.rows.is_positive) + 1)
    found = [
        *data.rows.X.shape,
        data.rows.is_positive.sum(),
        i @ data.rows.is_positive,
        i @ data.rows.X.sum(axis=1),
    ]
    assert found == pytest.approx(list(map(float, row[1:])), rel=1e-7)
    assert data.reading.names[-1] == data.target


def test_the_catalogue_is_the_published_table_and_iris():
    assert list(catalogue()) == [row[0] for row in CHECKSUMS] + ["iris"]
    assert [
        (data.name, data.rows.is_positive.sum(), data.rows.classes[0]) for data in bundled("iris")
    ] == [(f"iris:{species}", 50, "other") for species in ("setosa", "versicolor", "virginica")]


def test_drop_and_positive():
    (whole,), (less,) = bundled("german"), bundled("german", drop=("1", "attribute24"))
    np.testing.assert_array_equal(less.rows.X, whole.rows.X[:, 1:-1])
    assert bundled("yeast6", positive=("me3",))[0].rows.y.sum() == 163


def test_refusals():
    with pytest.raises(InputError, match="did you mean 'yeast6'"):
        bundled("yeest6")
    with pytest.raises(InputError, match="is bundled: remove `target`"):
        bundled("wine", target="alcohol")


def test_no_heavy_library_is_imported():
    script = (
        "import sys; from imbalance_cli.data.load import *;"
        "load_datasets(DatasetSpec('iris'), Path(), CV());"
        "print({'pandas', 'scipy', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
