"""Seeded tables in many spellings: training reads what was meant, and new rows read the same."""

import csv
import io
import random
import re
from datetime import datetime, timedelta

import numpy as np
import pytest

from imbalance_cli.data.formats import delimited
from imbalance_cli.model.new_rows import read_chunks

ROWS = 16
NUMBERS = ["{:.2f}", "{:,.2f}", "{:.3f}", "{:,.0f}", "${:,.2f}", "{:.1f}%", "{:.2f} kg", "{:.3e}"]
DATES = [
    *("%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%y"),
    *("%m/%d/%y %I:%M %p", "%d%b%Y:%H:%M:%S", "%B %d, %Y", "%Y-%m-%dT%H:%M:%SZ"),
]
LEVELS = [["Nord", "Île", "a, b", "NA"], ["250.1", "250.10", "V57"], ["007", "010", "120"]]
BOOLEANS = [("no", "yes"), ("FALSE", "TRUE"), ("N", "Y")]


def numbers(draw, comma):
    spelling = draw.choice(NUMBERS)
    texts = [spelling.format(draw.uniform(1, draw.choice([9, 90_000]))) for _ in range(ROWS)]
    values = [float(text.strip("$% kg").replace(",", "")) for text in texts]
    return [t.translate(str.maketrans(",.", ".,")) if comma else t for t in texts], values


def dates(draw, comma):
    spelling, year = draw.choice(DATES), draw.choice([1948, 1990, 2023])
    moments = [
        datetime(year, 1, 20) + timedelta(minutes=draw.randrange(5_000_000)) for _ in range(ROWS)
    ]
    moments[0] = datetime(year, 1, 20)  # which shows the order of day and month
    if "%M" not in spelling:
        moments = [moment.replace(hour=0, minute=0) for moment in moments]
    days = [(moment - datetime(1970, 1, 1)) / timedelta(1) for moment in moments]
    return [moment.strftime(spelling) for moment in moments], days


def categories(draw, comma):
    levels = draw.choice(LEVELS)
    texts = [levels[i % len(levels)] for i in range(ROWS)]
    return texts, [sorted(levels, key=str.casefold).index(text) for text in texts]


def booleans(draw, comma):
    words = draw.choice(BOOLEANS)
    return [words[i % 2] for i in range(ROWS)], [i % 2 for i in range(ROWS)]


@pytest.mark.parametrize("seed", range(60))
def test_whole_in_chunks_and_row_by_row(seed, load, save, monkeypatch):
    draw = random.Random(seed)
    separator, comma = draw.choice(",;\t|"), draw.random() < 0.4
    encoding, end = (
        draw.choice(["utf-8", "utf-8-sig", "cp1252", "utf-16"]),
        draw.choice(["\n", "\r\n"]),
    )
    makers = [numbers, numbers, dates, categories, booleans]
    texts, meant = zip(*(make(draw, comma) for make in makers), strict=True)
    for column, values in zip(texts, meant, strict=True):
        gap = draw.randrange(8, ROWS)
        column[gap], values[gap] = draw.choice(["", "?", "#N/A"]), np.nan
    rows = list(zip(*texts, ["no", "no", "no", "yes"] * 4, strict=True))

    def written(rows):
        writer = csv.writer(stream := io.StringIO(), delimiter=separator, lineterminator=end)
        writer.writerows([["a", "b", "when", "code", "flag", "label"], *rows])
        return stream.getvalue().encode(encoding)

    # The mark is stated wherever no cell shows it, and at times where one does.
    shown = all(re.search(r"[.,]\d\d?(?!\d)", column[0]) for column in texts[:2])
    stated = {} if shown and draw.random() < 0.7 else {"decimal": "," if comma else "."}
    data = load(written(rows), stated, target="label", categorical=("code",))
    np.testing.assert_allclose(data.rows.X, np.transpose(meant), rtol=1e-12)

    def as_new(rows):
        chunks = read_chunks(save(written(rows), "new.csv"), data.reading)
        return [chunk.rows.X for chunk in chunks]

    np.testing.assert_array_equal(*as_new(rows), data.rows.X)
    np.testing.assert_array_equal(np.vstack([as_new([row])[0] for row in rows]), data.rows.X)
    monkeypatch.setattr(delimited, "rows_at_a_time", lambda width: 5)
    chunks = as_new(rows)
    assert len(chunks) > 2
    np.testing.assert_array_equal(np.vstack(chunks), data.rows.X)
