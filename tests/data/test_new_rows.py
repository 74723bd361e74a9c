"""New rows are read with the training file's types."""

import numpy as np
import pytest

from imbalance_cli.config.schema import CV, ReadOptions
from imbalance_cli.data.formats import delimited
from imbalance_cli.errors import InputError
from imbalance_cli.model.new_rows import read_chunks

TRAINING = """amount,filed,code,police,fraud
1.5,31/01/1970,01,yes,no
2.5,02/01/1970,A,no,yes
3.5,03/01/1970,B,no,no
"""
NAMES = "amount,filed,code,police\n"


@pytest.fixture
def read(load, save):
    """X and the kept cells of `content`, read as a training file was."""

    def read(content, training=TRAINING, keep=(), stated=None, **spec):
        reading, stated = load(training, **spec).reading, ReadOptions(**stated or {})
        chunks = list(read_chunks(save(content, "new.csv"), reading, keep, stated))
        kept = [list(row) for chunk in chunks for row in zip(*chunk.kept, strict=True)]
        return [row for chunk in chunks for row in chunk.rows.X.tolist()], kept

    return read


def test_the_training_file_reads_as_it_did(examples, load):
    data = load(examples / "claims.csv")
    (chunk,) = read_chunks(examples / "claims.csv", data.reading, labelled=True)
    np.testing.assert_array_equal(chunk.rows.X[chunk.has_label], data.rows.X)
    np.testing.assert_array_equal(chunk.rows.y[chunk.has_label], data.rows.y)
    assert np.count_nonzero(~chunk.has_label) == 8


def test_reordered_and_extra_columns_an_unseen_category_and_no_target(read):
    X, kept = read("id;Police;code;filed;amount\n007;0;Z;1970-01-05;9,5\nNA;Y;a;;\n", keep=["id"])
    np.testing.assert_array_equal(X, [[9.5, 4, -1, 0], [np.nan, np.nan, 1, 1]])
    assert kept == [["007"], ["NA"]]


def test_types_come_from_the_model(read):
    assert read(NAMES + "1,01/02/1970,01,no\n") == ([[1, 31, 0, 0]], [])
    with pytest.raises(InputError, match=r"new\.csv, line 2, column 'amount': 'high'"):
        read(NAMES + "high,01/02/1970,01,no\n")
    with pytest.raises(InputError, match="'True' is not a plain number"):
        read(NAMES + "True,01/02/1970,01,no\n")


def test_the_decimal_mark_comes_from_the_model_where_the_file_leaves_it_open(read):
    training = "a;b;y\n1,5;2;no\n2,5;3;yes\n"
    assert read("a;b\n1.280;1\n", training)[0] == [[1280, 1]]
    assert read("a,b\n1.28,1\n", training)[0] == [[1.28, 1]]


def test_a_missing_feature(read):
    with pytest.raises(InputError, match="needs the columns 'filed', 'police'"):
        read("amount,code\n1,A\n")


def test_a_feature_twice(read):
    with pytest.raises(InputError, match="both named 'amount'"):
        read("amount," + NAMES + "1,2,01/02/1970,01,no\n")


def test_rows_of_gaps_are_rows_but_empty_lines_are_not(read):
    X, _ = read("Title\n\n" + NAMES + "?,?,?,?\n\n,,,\n1,,,\n")
    np.testing.assert_array_equal(X, [[np.nan] * 4, [1, *[np.nan] * 3]])
    assert read(NAMES) == ([], [])


def test_chunks(read, monkeypatch):
    monkeypatch.setattr(delimited, "rows_at_a_time", lambda width: 3)
    rows = [f"{i},01/02/1970,{'01' if i < 6 else 'B'},no\n" for i in range(10)]
    X, kept = read(NAMES + "".join([*rows[:4], "\n,,,\n", *rows[4:]]), keep=["amount"])
    assert [[i, 31, 0 if i < 6 else 2, 0] for i in range(10)] == X
    assert kept == [[str(i)] for i in range(10)]
    with pytest.raises(InputError, match="line 12, column 'police'"):
        read(NAMES + "".join(rows) + "1,01/02/1970,B,maybe\n")
    with pytest.raises(InputError, match=r"line 5, column 'filed'.* not a day-first date"):
        read(NAMES + "".join(rows[:3]) + "1,01/31/1970,B,no\n")


def test_without_a_header(read):
    training = "a,1.5,10\nb,2.5,20\na,3.5,10\n"
    for content in ("4.5,30\n", "a,4.5,30\n", ",4.5,30\n"):
        assert read(content, training, target="1")[0] == [[4.5, 30]]
    with pytest.raises(InputError, match="has 4 columns; give it the 3"):
        read("1,2,3,4\n", training, target="1")
    with pytest.raises(InputError, match="unclear whether column 1 is the target"):
        read("4.5,30,\n", training, target="1")


def test_svmlight_with_fewer_and_more_features(read):
    training = "1 1:1 3:2\n0 2:1\n"
    assert read("0 1:5\n", training)[0] == [[5, 0, 0]]
    assert read("2:5 9:1\n", training)[0] == [[0, 5, 0]]


@pytest.mark.parametrize("more", ["", "900,50;1\n"])
def test_a_mark_that_another_export_leaves_open_is_refused(more, read):
    training, new = "a,b,y\n1.5,2,no\n2.5,3,yes\n", f"a;b\n12.500;1\n{more}"
    with pytest.raises(InputError, match=r"line 2, column 'a'.*`--read decimal=,`"):
        read(new, training)
    assert read(new, training, stated={"decimal": ","})[0][0] == [12_500, 1]


def test_a_share_is_no_percentage(read):
    with pytest.raises(InputError, match="is not a number in %") as caught:
        read("a,b\n0.102,1\n", "a,b,y\n10.2%,2,no\n5%,3,yes\n")
    assert "drop:" not in str(caught.value)


def test_a_stated_order_of_dates_replaces_the_stored_one(read):
    assert read(NAMES + "1,01/02/1970,01,no\n", stated={"dates": "month-first"})[0][0][1] == 1


def test_cells_as_they_were_typed(load, save):
    new = save(NAMES + '"1,280.5",01/02/1970,zz,no\n,,zz,no\n', "new.csv")
    (chunk,) = read_chunks(new, load(TRAINING).reading)
    assert (chunk.cells[0].values.tolist(), chunk.unseen(2)) == (["1,280.5", ""], {"zz": 2})


def test_an_unknown_label_is_refused(load, save):
    new = save(TRAINING + "1,01/02/1970,A,no,maybe\n", "new.csv")
    with pytest.raises(InputError, match="line 5, column 'fraud': 'maybe' is none of"):
        list(read_chunks(new, load(TRAINING).reading, labelled=True))


def test_totals_dashes_and_a_footer_are_no_rows(load, save):
    rows = "1,01/02/1970,A,no\n" * 2
    new, told = save(f"{NAMES}-,-,,\n{rows}Total,,,\n(2 rows affected)\n", "new.csv"), []
    (chunk,) = read_chunks(new, load(TRAINING).reading, notify=told.append)
    assert (len(chunk.rows), len(told)) == (2, 2)
    assert "line 5 holds totals" in told[1]


def test_a_code_that_lost_its_leading_zeros(read):
    training = "zip,y\n" + "00501,no\n02134,yes\n10001,no\n" * 3
    assert read("zip\n2134\n501.0\n10001\n134\n", training)[0] == [[1], [0], [2], [-1]]
    mixed = "zip,y\n" + "010,no\n020,yes\n7,no\n" * 3
    assert read("zip\n10\n", mixed)[0] == [[-1]]


def test_a_last_row_that_only_starts_with_total_is_scored(read):
    new = "shop,kind,x\nEsso,fuel,1.5\nAldi,food,2\nTotal,fuel,3\n"
    assert read(new, "x,y\n1.5,no\n2,yes\n")[0] == [[1.5], [2], [3]]


@pytest.mark.parametrize("per_second", [1, 1000])
@pytest.mark.parametrize(("budget", "gap"), [("5/week", None), (None, "2d")])
def test_unix_time_is_a_date_where_the_config_counts_in_days(per_second, budget, gap, load, read):
    days = [19_723.25, 19_730.5, 19_741.75]
    rows = [f"{day * 86_400 * per_second:.0f},{i}.5,{i % 2}\n" for i, day in enumerate(days)]
    table, keys = "at,x,y\n" + "".join(rows), {"cv": CV(scheme="time", column="at", gap=gap)}
    assert load(table, budget=budget, **keys).rows.time.tolist() == days
    X, _ = read(table, table, stated={"dates": "day-first"}, budget=budget, **keys)
    assert [row[0] for row in X] == days
    assert load(table, cv=CV(scheme="time", column="at")).reading.time.kind == "number"


def test_hours_in_digits_are_no_unix_time(load):
    table, cv = "at,x,y\n2024013109,1.5,0\n2024120123,2.5,1\n", CV(scheme="time", column="at")
    assert load(table, budget="5/day", cv=cv).reading.time.kind == "number"


def test_a_plain_csv_after_a_workbook(read, tmp_path):
    pytest.importorskip("python_calamine")
    book = pytest.importorskip("openpyxl").Workbook()
    for row in (["a", "b", "y"], [1.5, 2, "no"], [2.5, 3, "yes"]):
        book.active.append(row)
    book.save(path := tmp_path / "book.xlsx")
    assert read("a,b\n1.023,1\n", path)[0] == [[1.023, 1]]
    with pytest.raises(InputError, match="decimal"):
        read("a;b\n1.023;1\n", path)


def test_a_column_of_noughts_and_ones_may_later_be_spelled_in_words(read):
    training = "abroad,items,fraud\n0,1,no\n1,2,yes\n,0,no\n"
    X, _ = read("abroad,items\nTrue,1\nno,0\n2,1\n", training)
    assert X == [[1, 1], [0, 0], [2, 1]]
    with pytest.raises(InputError, match="column 'items': 'True' is not a plain number"):
        read("abroad,items\nTrue,True\n", training)
