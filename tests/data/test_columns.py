from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from imbalance_cli.config.schema import CV

PLAIN = [i * i % 97 + 0.25 for i in range(300)]
DAYS = [date(2023, 12, 1) + timedelta(7 * i % 90) for i in range(40)]
random = np.random.default_rng(0)


@pytest.mark.parametrize("at", [1, 250])
@pytest.mark.parametrize(
    ("typed", "value"),
    [
        *((gap, np.nan) for gap in ("", " ", "?", "<null>", "NA", "n/a", "NULL", "#DIV/0!", "-")),
        ("1,280.50", 1280.5),
        ("1,280", 1280),
        ("1 280.5", 1280.5),
        ("1'280.5", 1280.5),
        ("12,5", 12.5),
        ("$1,280.50", 1280.5),
        ("(12.5)", -12.5),
        ("1,280.50-", -1280.5),
        ("−3", -3),
        ("１２", 12),
        ("1e-3", 0.001),
    ],
)
def test_one_odd_number_among_plain_ones(typed, value, at, load, column):
    data = load(column([*PLAIN[:at], typed, *PLAIN[at:]]))
    np.testing.assert_array_equal(data.rows.X[:, 0], [*PLAIN[:at], value, *PLAIN[at:]])


@pytest.mark.parametrize("at", [0, 250])
@pytest.mark.parametrize(
    "typed", ["12x", "inf", "-Infinity", "1e999", "1.2.3", "5%", "12.-", "-12-"]
)
def test_one_bad_number(typed, at, refusal, column):
    message = refusal(column([*PLAIN[:at], typed, *PLAIN[at:]]))
    assert f"data.csv, line {at + 2}, column 'x'" in message


def test_a_word_for_missing(load, refusal, column):
    content = column([*PLAIN[:50], *["unknown"] * 70])
    assert "read: {missing:" in refusal(content)
    assert np.isnan(load(content, read={"missing": ("Unknown",)}).rows.X[:, 0]).sum() == 70
    assert np.isnan(load(column([1, -999, 2]), read={"missing": ("-999",)}).rows.X[1, 0])


def test_units(load, refusal, column):
    data = load(column([f"{value} kg" for value in PLAIN]))
    assert (data.rows.X[:, 0].tolist(), data.rows.columns[0].unit) == (PLAIN, "kg")
    assert "not a number in kg" in refusal(column([*(f"{x} kg" for x in PLAIN), "500 g"]))


def test_a_mark_that_could_be_either(load, refusal):
    content = "x;label\n950;no\n1.280;yes\n12.000;no\n"
    assert "line 3, column 'x': '1.280' could hold a decimal mark" in refusal(content)
    assert load(content, read={"decimal": ","}).rows.X[:, 0].tolist() == [950, 1280, 12000]
    assert load(content, read={"decimal": "."}).rows.X[:, 0].tolist() == [950, 1.28, 12]
    assert load("x;y;label\n950;1,5;no\n1.280;2;yes\n").rows.X[:, 0].tolist() == [950, 1280]


def test_booleans(load, column):
    data = load(column(["TRUE", "false", "", "True "]))
    assert data.rows.columns[0].kind == "boolean"
    np.testing.assert_array_equal(data.rows.X[:, 0], [1, 0, np.nan, 1])


def test_categories(load, column):
    data = load(column(["EU", "NA", "eu ", "", "None", "EU"]))
    assert data.rows.columns[0].levels == ("EU", "NA", "None")
    np.testing.assert_array_equal(data.rows.X[:, 0], [0, 1, 0, np.nan, 2, 0])
    assert load(column(["0", "1", "2", "3+"] * 10)).rows.columns[0].kind == "category"
    zips = load(column(["01234", "75001", "01234"]), categorical=("x",))
    assert zips.rows.columns[0].levels == ("01234", "75001")


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%y"),
        *("%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y", "%d%b%Y", "%m/%d/%Y 12:00 AM"),
        *("%Y-%m-%d 00:00:00", "%Y-%m-%dT00:00:00Z", "%Y-%m-%dT02:00:00+02:00"),
        *("%d%b%Y:00:00:00", "%d%b%y:00:00", "%d/%b/%Y:01:00:00 +0100", "%Y%m%d000000"),
        *("%d-%b-%y 12.00.00.000000 AM", "%Y年%m月%d日", "%a %b %d 00:00:00 UTC %Y", "%d. %m. %Y"),
        *("%A, %B %d, %Y", "%b %d %Y 12:00AM", "%Y-%m-%d 00:00:00.000", "%d/%m/%Y 0:00"),
        *(
            "%Y-%m-%d 00:00:00 UTC",
            "%dth %B %Y",
            "%B %d, %Y at 12 am",
            "%Y.%m.%d",
            "%y-%m-%d",
            "%Y-%m-%d-00.00.00",
            "%Y-%m-%d 12:00 AM",
        ),
    ],
)
def test_dates(spelling, load, column):
    data = load(column([*(day.strftime(spelling) for day in DAYS), ""]))
    assert data.rows.columns[0].kind == "date"
    expected = [(day - date(1970, 1, 1)).days for day in DAYS]
    np.testing.assert_array_equal(data.rows.X[:, 0], [*expected, np.nan])


def test_times_of_day_count(load, column):
    noon = datetime(2024, 1, 31, 12, tzinfo=UTC).timestamp() / 86400
    assert (
        load(column(["31/01/2024 12:00 PM", "2024-01-31 12:00"])).rows.X[:, 0].tolist()
        == [noon] * 2
    )


def test_a_time_without_a_date_is_a_number_of_hours(load, column):
    assert load(column(["09:30", "12:15:00 AM", "1:45 pm"])).rows.X[:, 0].tolist() == [
        9.5,
        0.25,
        13.75,
    ]


def test_day_and_month_that_cannot_be_told_apart(load, refusal, column):
    content = column(["01/01/2024", "01/02/2024", "01/03/2024"])
    assert "line 3, column 'x': '01/02/2024' could have its day or its month" in refusal(content)
    assert np.diff(load(content, read={"dates": "day-first"}).rows.X[:, 0]).tolist() == [31, 29]
    assert np.diff(load(content, read={"dates": "month-first"}).rows.X[:, 0]).tolist() == [1, 1]


@pytest.mark.parametrize("typed", ["01/31/2024", "31/02/2024", "2024-13-01", "soon"])
def test_one_bad_date(typed, refusal, column):
    cells = [*(f"{day:%d/%m/%Y}" for day in DAYS), typed]
    assert f"line 42, column 'x': '{typed}' is not a day-first date" in refusal(column(cells))


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("x", [f"C-{i}" for i in range(60)], "an id"),
        ("x", range(60), "a row number"),
        ("x", [*range(40), *range(20)], "a row number"),
        ("x", np.cumsum(random.integers(1, 900, 60)), "a row number, with gaps"),
        ("x", random.permutation(60) + 1000, "an id"),
        ("customerID", random.integers(10**9, size=60), "an id"),
        ("patient_id", [i // 3 for i in range(60)], "an id that repeats"),
        ("patient", [f"P{i // 3}" for i in range(60)], "an id that repeats"),
        ("amount", range(7000, 0, -70), "a row number"),
        ("price", random.permutation(60) * 7 + 1000, "an id"),
        ("x", np.repeat(random.integers(10**7, 10**8, 30), 3), "an id that repeats"),
        *((n, [i // 3 for i in range(60)], "an id that repeats") for n in ("mrn", "cc_num")),
        ("x", [f"called about claim {i}" for i in range(60)], "names or free text"),
        ("x", ["", "?", "NA"] * 20, "every value is missing"),
    ],
)
def test_left_out(name, cells, reason, load, column):
    data = load(column(cells, name))
    assert (data.left_out, len(data.rows.columns)) == ({name: reason}, 1)
    assert tuple(data.repeated_ids) == ((name,) if "repeats" in reason else ())


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", random.choice(10**6, 300, replace=False)),
        ("x", np.sort(random.integers(18, 80, 300))),
        ("amount", np.sort(random.choice(10**6, 300, replace=False))),
        ("paid", random.choice(10**6, 300, replace=False)),
        ("hour", [i % 24 for i in range(300)]),
        ("x", [9] * 300),
        ("id_05", random.integers(-30, 30, 300)),
        ("total_transaction_num", random.integers(0, 300, 300)),
        ("claim_num", random.geometric(0.1, 300)),
        ("mileage", np.sort(random.choice(250_000, 300, replace=False))),
        ("x", np.unique(random.lognormal(12, 1, 300).astype(int))),
    ],
)
def test_whole_numbers_that_are_features(name, cells, load, column):
    assert load(column(cells, name)).rows.X[:, 0].tolist() == list(cells)


def test_numeric_keeps_what_looks_like_an_id(load, column):
    assert load(column(range(60)), numeric=("x",)).rows.X[:, 0].tolist() == list(range(60))


def test_a_group_column(load, column):
    big = 2**53  # floats cannot tell these apart
    data = load(column([big, big + 1, big, "", ""]), cv=CV("group", column="x"))
    assert [c.name for c in data.rows.columns] == ["other"]
    assert np.unique(data.rows.group, return_inverse=True)[1].tolist() == [0, 1, 0, 2, 3]
    assert "each is a group of its own" in data.notices[-1]


def test_a_time_column(load, refusal, column):
    by_time = CV("time", column="x")
    data = load(column(["31/01/2024", "01/02/2024", "30/12/2023"]), cv=by_time)
    assert (np.argsort(data.rows.time).tolist(), len(data.rows.columns)) == ([2, 0, 1], 2)
    assert data.rows.columns[0].calendar_only
    assert load(column(range(30)), cv=by_time).rows.time.tolist() == list(range(30))
    assert "line 3, column 'x': the row has no time" in refusal(column([1, "", 2]), cv=by_time)
    assert "no date or number" in refusal(column(["May", "June"]), cv=by_time)


def days(dataset):
    return [str(day) for day in dataset.rows.X[:, 0].astype("M8[D]")]


@pytest.mark.parametrize("spelling", ["%d/%m/%y", "%d-%b-%y", "%b %d, %y"])
@pytest.mark.parametrize("years", [(1945, 1999), (1922, 2005), (2019, 2035), (1998, 2024)])
def test_years_of_two_digits_form_one_stretch(spelling, years, load, column):
    dates = [date(year, 3, 15) for year in range(years[0], years[1] + 1)]
    assert days(load(column([day.strftime(spelling) for day in dates]))) == list(map(str, dates))


def test_months(load, refusal, column):
    assert "is not a date" in refusal(column(["31 janvier 2024", "1 février 2024"]))
    assert days(load(column(["Jan-85", "Dec-03"]))) == ["1985-01-01", "2003-12-01"]
    assert days(load(column(["2024-03", "Sept 2023"]))) == ["2024-03-01", "2023-09-01"]


@pytest.mark.parametrize("cells", [["1.2.3", "10.2.13"], ["40-47-84", "20-33-51"], ["May", "June"]])
def test_what_only_resembles_dates(cells, load, column):
    assert load(column(cells * 9)).rows.columns[0].kind == "category"


def test_what_is_stated_is_obeyed(refusal, column):
    months = column(["01/01/2024", "01/02/2024", "01/13/2024"])
    assert "line 4, column 'x': '01/13/2024'" in refusal(months, read={"dates": "day-first"})
    assert "line 3, column 'x': '2.5'" in refusal(column(["1,5", 2.5]), read={"decimal": ","})


def test_durations_are_hours(load, column):
    typed = ["3 days 04:00:00", "1 day, 2:30:00", "0:30:00", "1000:00:00", "1.02:00:00", "2d 3h"]
    hours = load(column([*typed, "P1DT2H"])).rows.X[:, 0]
    assert hours.tolist() == [76, 26.5, 0.5, 1000, 26, 51, 26]


def test_amounts(load, column):
    assert load(column(["US$120", "US$5"])).rows.X[:, 0].tolist() == [120, 5]
    assert load(column(["$ (1,200.00)", "$ 3.50"])).rows.X[:, 0].tolist() == [-1200, 3.5]


@pytest.mark.parametrize(
    "codes",
    [
        ["0", "N", "T", "Y"],
        ["00501", "02134", "10001"],
        ["250", "250.1", "250.10", "E885", "V45", "V57"],
        sorted([*map(str, range(1, 26)), "13 15", *"ABCD"]),
        sorted(f"{high}/{low}" for high in range(110, 130) for low in range(70, 75)),
    ],
    ids=lambda codes: codes[0],
)
def test_codes_stay_apart(codes, load, column):
    data = load(column(codes * (1 if "/" in codes[0] else 3)))
    assert (data.rows.columns[0].levels, data.merged) == (tuple(codes), {})


def test_an_entity_is_told_by_the_columns_that_it_fixes(load):
    who, heights = random.integers(0, 60, 300), random.normal(170, 9, 60).round(1)
    incomes, ages = random.integers(9000, 90_000, 60), random.integers(18, 80, 300)
    columns = {"x": incomes[who], "key": who, "h": heights[who], "n": ages, "band": ages // 5}
    rows = [[*columns, "label"], *zip(*columns.values(), random.random(300) < 0.2, strict=True)]
    assert load(rows).left_out == {"key": "an id that repeats"}
    for keys in ({"drop": ("key",)}, {"cv": CV("group", column="key")}, {"categorical": ("key",)}):
        data = load(rows, **keys)
        assert (data.left_out, data.rows.columns[0].kind) == ({}, "number")


@pytest.mark.parametrize("scheme", ["time", "group"])
def test_an_id_that_repeats_is_a_category_under_a_split_by_another_column(scheme, load):
    rows = [["user_id", "day", "label"], *([i % 30, i // 9, i % 4 == 0] for i in range(90))]
    data = load(rows, cv=CV(scheme, column="day"))
    assert (len(data.rows.columns[0].levels), data.left_out) == (30, {})


def test_a_date_of_zeros_is_missing(load, column):
    data = load(column(["1970-01-03", "0000-00-00", "1970-01-05", "0000-00-00 00:00:00"]))
    np.testing.assert_array_equal(data.rows.X[:, 0], [2, np.nan, 4, np.nan])


@pytest.mark.parametrize("form", ["R{}", "R-{}"])
def test_codes_that_start_with_r_are_no_rand(load, column, form):
    data = load(column([form.format(i % 4 + 1) for i in range(30)]))
    assert data.rows.columns[0].kind == "category"
