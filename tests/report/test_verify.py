from pathlib import Path

import pandas as pd
import pytest

from imbalance_cli.resources import CONFIGS


@pytest.fixture
def folder(results):
    return results("ab", ["x", "γkNN"])


@pytest.fixture
def published(folder):
    means = pd.read_csv(folder / "folds.csv").groupby(["dataset", "method"]).f1.mean()
    overall = means.groupby("method").mean().reset_index().assign(dataset="MEAN")
    table = pd.concat([means.reset_index(), overall], ignore_index=True)
    return table.rename(columns={"f1": "mean"}).round(3).assign(tolerance=0.002)


@pytest.fixture
def verify(imbx, folder):
    def run(table, status, **saving):
        table.to_csv("published.csv", index=False, **saving)
        return imbx("verify", folder, "published.csv", status=status).output

    return run


@pytest.mark.parametrize("saving", [{}, {"sep": ";", "decimal": ",", "encoding": "utf-8-sig"}])
def test_right_numbers_pass(verify, published, saving):
    assert "Verified: 6 cells within tolerance." in verify(published, 0, **saving)


@pytest.mark.parametrize("row", [0, 5])
@pytest.mark.parametrize("error", [-0.003, 0.003])
def test_a_wrong_number_fails_unless_its_tolerance_is_blank(verify, published, row, error):
    published.loc[row, "mean"] += error
    assert verify(published, 1).splitlines()[1 + row].endswith("DIFFERS")
    published.loc[row, "tolerance"] = None
    assert "5 cells within tolerance, 1 shown but not checked" in verify(published, 0)


def test_a_missing_cell_fails(verify, published):
    published.loc[0, "method"] = "LMNN"
    assert "1 missing" in verify(published, 1)


def test_a_failed_cell_fails_and_so_do_the_means(verify, published, results):
    results("ab", ["x", "γkNN"], failed=[("b", "γkNN")])
    text = verify(published.assign(tolerance=1), 1)
    assert (text.count("FAILED"), text.count("UNFINISHED")) == (1, 2)


def test_what_cannot_be_verified_is_refused(imbx, verify, published, results):
    assert "no column 'tolerance'" in verify(published.drop(columns="tolerance"), 2)
    assert "line 2: give a mean" in verify(published.assign(mean=None), 2)
    assert "add --metric recall" in verify(published.assign(metric="recall"), 2)
    other = results("a", "x", name="other")
    assert "several" in imbx("verify", other.parent, Path("published.csv"), status=2).stderr


def test_the_two_published_files_differ_by_lmnn_alone():
    short, full = (pd.read_csv(CONFIGS / "published" / f) for f in ("paper.csv", "paper-full.csv"))
    assert len(full) == 20 * 7
    assert full.query("method != 'LMNN'").reset_index(drop=True).equals(short)
