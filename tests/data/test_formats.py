"""svmlight, Excel and Parquet."""

import sys
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest

from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.load import load_datasets

ROWS = [
    ["amount", "filed", "region", "police", "fraud"],
    [1.234, date(2024, 1, 2), "North", True, 0],
    [None, date(2024, 2, 1), "NA", False, 1],
    [1280, None, None, True, 0],
]
CSV = [["" if cell is None else cell for cell in row] for row in ROWS]


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return workbook


@pytest.fixture
def parquet(tmp_path):
    pd.DataFrame(ROWS[1:], [7, 3, 9], ROWS[0]).to_parquet(tmp_path / "table.parquet")
    return tmp_path / "table.parquet"


def test_svmlight(load):
    data = load("# made by hand\n+1 1:0.5 3:2 # first\n-1 qid:4 2:-1\n-1\n")
    np.testing.assert_array_equal(data.rows.X, [[0.5, 0, 2], [0, -1, 0], [0, 0, 0]])
    assert (data.rows.classes[1], data.rows.is_positive.tolist()) == ("+1", [1, 0, 0])


def test_svmlight_refusals(refusal):
    assert "line 3: expected a label" in refusal("1 1:1\n0 2:1\n0 2:x\n")
    assert "limit is 20,000" in refusal("1 1:1\n0 2000000000:1\n")


def test_times_of_day_are_not_svmlight(load):
    assert load("1 10:30 5 a\n2 11:45 7 b\n1 10:30 6 a\n").rows.classes[1] == "b"


def test_excel(workbook, load, assert_same):
    assert_same(load(workbook(data=ROWS)), load(CSV))
    untidy = [
        ["Claims"],
        [],
        *([None, *row] for row in ROWS[:2]),
        [],
        *([None, *row] for row in ROWS[2:]),
    ]
    assert_same(load(workbook(data=untidy)), load(CSV))


def test_excel_numbers_typed_as_text(workbook, load, refusal):
    rows = [["x", "y"], [1.234, "a"], ["12,5", "b"], [3, "a"]]
    assert load(workbook(data=rows)).rows.X[:, 0].tolist() == [1.234, 12.5, 3]
    assert "row 6, column 'x'" in refusal(workbook(data=[[], *rows, ["12x", "a"]]))


def test_excel_error_cells_are_missing(workbook, load):
    rows = [["x", "y"], [1.5, "a"], ["#DIV/0!", "b"], [3, "a"]]
    np.testing.assert_array_equal(load(workbook(data=rows)).rows.X[:, 0], [1.5, np.nan, 3])


def test_excel_sheets(workbook, load, refusal, assert_same):
    path = workbook(notes=[["Read me"]], data=ROWS)
    assert_same(load(path, target="fraud"), load(CSV))
    assert_same(load(path, read={"sheet": "Data"}), load(CSV))
    assert "the sheets 'a', 'b'" in refusal(workbook(a=ROWS, b=ROWS), target="fraud")


def test_parquet(parquet, load, assert_same):
    assert_same(load(parquet), load(CSV))


def test_files_cut_short(workbook, parquet, refusal):
    assert "damaged" in refusal(parquet.read_bytes()[:-20])
    assert "cut short" in refusal(workbook(data=ROWS).read_bytes()[:500])


def test_a_missing_extra_is_named(workbook, refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    assert "pip install 'imbx[excel]'" in refusal(workbook(data=ROWS))


def test_svmlight_with_a_gap_in_its_first_row(load):
    np.testing.assert_array_equal(load("1 1:nan 2:3\n0 1:2\n").rows.X, [[np.nan, 3], [2, 0]])


def test_a_sparse_file_that_stands_for_a_huge_table(refusal):
    assert "sparse file is 30,000,000 zeros" in refusal("1 1:1\n0 19999:1\n" * 4500)


@pytest.mark.parametrize("saved", [False, True], ids=["DataFrame", "Parquet"])
def test_the_types_of_a_frame_are_kept(saved, tmp_path, load):
    frame = pd.DataFrame(
        {
            "plan": pd.Categorical([10, 700, None]),
            "wait": pd.to_timedelta(["2 days", "90 min", None]),
            "at": pd.to_datetime(["1970-01-02 13:00", None, "1970-01-03 01:00"]).tz_localize("CET"),
            "n": pd.array([1, None, 3], "Int64"),
            "y": [True, False, False],
        },
        pd.Index([0.5, 1.5, 2.5], name="key"),
    )
    frame.to_parquet(path := tmp_path / "a.parquet")
    data = load(path) if saved else load_datasets(DatasetSpec(), tmp_path, CV(), frame)[0]
    assert (data.target, data.rows.columns[1].levels) == ("y", ("10", "700"))
    expected = [[0.5, 0, 48, 1.5, 1], [1.5, 1, 1.5, np.nan, np.nan], [2.5, np.nan, np.nan, 2, 3]]
    np.testing.assert_array_equal(data.rows.X, expected)
