"""One table, saved in the ways that people save it."""

import bz2
import csv
import gzip
import io
import lzma
import random
import zipfile

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data import limits
from imbalance_cli.data.formats import delimited
from imbalance_cli.data.load import load_datasets
from imbalance_cli.errors import InputError

BLOCK = 2_000_000  # characters, which are read at a time
_random = random.Random(0)
NAMES = ["amount", "age", "région", "fraud"]
ROWS = [
    [
        f"{_random.uniform(-50, 3000):.2f}",
        "?" if i == 7 else str(_random.randint(18, 80)),
        _random.choice(["Île de France", "Côte d’Azur", "Nord"]),
        "yes" if i % 5 == 2 else "no",
    ]
    for i in range(40)
]


def text(rows=(NAMES, *ROWS), separator=",", end="\n", **dialect):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, **dialect).writerows(rows)
    return stream.getvalue().replace("\r\n", end)


def amounts(spell):
    return [NAMES, *([spell(float(amount)), *rest] for amount, *rest in ROWS)]


def zipped(**files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


CLEAN = text()
LINES = CLEAN.splitlines(keepends=True)
TO_GERMAN = str.maketrans(",.", ".,")
SAME = {
    "semicolons": text(separator=";"),
    "decimal commas": text(separator=";").replace(".", ","),
    "quoted decimal commas": text(amounts(lambda x: str(x).replace(".", ","))),
    "thousands commas": text(amounts("{:,}".format)),
    "thousands points": text(amounts(lambda x: f"{x:,}".translate(TO_GERMAN)), ";"),
    "tabs": text(separator="\t"),
    "bars": text(separator="|"),
    "aligned": "".join(f'{a:>9} {b:>4}\t"{c}"  {d} \n' for a, b, c, d in (NAMES, *ROWS)),
    "space after commas": CLEAN.replace(",", ", "),
    "space before quotes": text(quoting=csv.QUOTE_ALL).replace(",", ", "),
    "all quoted": text(quoting=csv.QUOTE_ALL),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": text(separator="\t", end="\r\n").encode("utf-16"),
    "UTF-16 without BOM": CLEAN.encode("utf-16-le"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode("cp1252")),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped(**{"a/data.csv": CLEAN, "__MACOSX/._data.csv": ""}),
    "footer": CLEAN + "\n(40 rows affected)\nExported by the claims desk, 2024\n",
    "ruled header": "".join([LINES[0], "------,---,------,-----\n", *LINES[1:]]),
    "psql": "".join([LINES[0], "----+---+---\n", *LINES[1:], "(40 rows)\n"]).replace(",", " | "),
    "R's row names": text([NAMES, *([i, *r] for i, r in enumerate(ROWS, 1))], " ", quoting=1),
    "CRLF": text(end="\r\n"),
    "CR": text(end="\r"),
    "no last line end": CLEAN.rstrip(),
    "blank lines": "\n" + "\n".join(LINES) + "\n\n",
    "empty rows": "".join([*LINES[:9], ",,,\n", "\n", "  \n", *LINES[9:], ",,,,,,\n"]),
    "quoted empty row": "".join([*LINES[:9], '"","","",""\n', *LINES[9:]]),
    "title": "Claims, 2024, all regions\n\n" + CLEAN,
    "padded title": "Claims,,,\nExported,2024-03-01,,\n,,,\n" + CLEAN,
    "sep line": "sep=;\n" + text(separator=";"),
    "group names": "Claim,,Person,\n" + CLEAN,
    "units row": "".join([LINES[0], "EUR,years,,\n", *LINES[1:]]),
    "totals row": CLEAN + "Total,1890,,8\n",
    "no header": text(ROWS),
    "title, no header": "Claims\n" + text(ROWS),
    "numbers as names": text([range(4), *ROWS]),
    "trailing separators": text(end=",\n"),
    "trailing separators below the header": LINES[0] + text(ROWS, end=",\n"),
    "trailing separator on the header": CLEAN.replace("fraud", "fraud,"),
    "trailing separators, no header": text(ROWS, end=",\n"),
    "pandas index": text([["", *NAMES], *([i, *row] for i, row in enumerate(ROWS))]),
}


def test_the_clean_file(load):
    data = load(CLEAN)
    assert data.rows.columns[2].levels == ("Côte d’Azur", "Nord", "Île de France")
    assert data.rows.X[:, 0].tolist() == [float(row[0]) for row in ROWS]
    assert np.flatnonzero(np.isnan(data.rows.X[:, 1])).tolist() == [7]
    assert data.rows.is_positive.tolist() == [row[3] == "yes" for row in ROWS]


@pytest.mark.parametrize("way", SAME)
def test_the_same_as_the_clean_file(way, load, assert_same):
    assert_same(load(SAME[way]), load(CLEAN))
    if "no header" not in way and way != "numbers as names":
        assert_same(load(SAME[way], target="fraud"), load(CLEAN))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("word", ["é", "Müller", "5 €", "São Tomé", "“ñ”"])
def test_a_first_accent_far_into_the_file(encoding, word, load):
    content = "x,place,label\n" + f"1.5,{'a' * 90},no\n" * 2000 + f"2,{word},yes\n"
    assert word in load(content.encode(encoding)).rows.columns[1].levels


@pytest.mark.parametrize("word", ["γkNN", "μg/l", "aж", "x≥1", "日本a", "🙂"])
def test_utf_8_is_never_taken_for_a_code_page(word, load):
    assert load(f"x,label\n1,no\n2,{word}\n3,no\n".encode()).rows.classes[1] == word


def test_another_code_page(load, refusal):
    content = "x,label\n1,нет\n2,да\n3,нет\n".encode("cp1251")
    assert load(content, read={"encoding": "cp1251"}).rows.classes[1] == "да"
    assert "unknown encoding" in refusal(content, read={"encoding": "russian"})


@pytest.mark.parametrize("line", [2, 5, 41, 300])
@pytest.mark.parametrize("row", ["1.5,30,Nord\n", "1,280.50,30,Nord,no\n", "1,280.50,30,Nord,\n"])
def test_a_row_of_another_width(line, row, refusal):
    lines = LINES + LINES[1:] * 10
    lines.insert(line - 1, row)
    assert f"data.csv, line {line} has" in refusal("".join(lines))
    if line > 2:
        assert f"line {line - 1} has" in refusal("".join(lines[1:]))


@pytest.mark.parametrize("copies", [0, BLOCK // len(CLEAN) + 99])
def test_a_short_row_and_a_long_one_do_not_cancel_out(copies, refusal):
    content = CLEAN + "".join(LINES[1:]) * copies + "1,2,no\n1,2,3,Nord,no\n"
    assert f"line {42 + 40 * copies} has 3 fields" in refusal(content)


def test_a_value_after_the_trailing_separator(refusal):
    content = text([NAMES, *ROWS * 6], end=",\n") + "1,280.50,30,Nord,no\n"
    assert "line 242 has 5 fields" in refusal(content)


def test_an_unclosed_quote(refusal):
    assert "line 42: a quote" in refusal(CLEAN + '1,2,Nord,"no\n3,4,Nord,yes\n')


@pytest.mark.parametrize("between", [0, 3, 300])
@pytest.mark.parametrize("closing", ['3,4,Nord",yes\n', '3,4,"Nord,yes\n'])
def test_stray_quotes_swallow_no_rows(between, closing, refusal):
    content = CLEAN + '1,2,"Nord,no\n' + LINES[1] * between + closing
    assert "line 42: a quote" in refusal(content)


def test_a_cell_of_several_lines_at_the_end_of_a_block(load, monkeypatch):
    monkeypatch.setattr(delimited, "rows_at_a_time", lambda width: 1)
    data = load("x,label,note\n" + '1.5,no,"a, b\nc"\n2.5,yes,5" nails\n' * 9, target="label")
    assert (len(data.rows), data.rows.columns[1].levels) == (18, ('5" nails', "a, b c"))


def test_a_stated_encoding_is_obeyed(load):
    content = "x,label\n1,いいえ\n2,はい\n3,いいえ\n".encode("iso2022_jp")
    assert load(content, read={"encoding": "iso2022_jp"}).rows.classes[1] == "はい"


def test_dropping_a_copy_of_the_target_settles_it(load):
    rows = [["x", "y", "y"], [1.5, "a", "a"], [2.5, "b", "b"]]
    assert [column.name for column in load(rows, target="3", drop=("2",)).rows.columns] == ["x"]


def test_lines_are_counted_past_blank_ones_and_line_breaks(refusal):
    assert "line 45, column 'age'" in refusal(CLEAN + '\n1,2,"two\nlines",no\n3,12x,Nord,no\n')


def test_the_target_twice(refusal):
    content = text([["fraud", *NAMES[1:]], *ROWS])
    for keys in ({}, {"target": "fraud"}, {"target": "4"}):
        assert "line 1: columns 1 and 4 are both named 'fraud'" in refusal(content, **keys)


def test_a_feature_twice(load):
    assert [c.name for c in load(text([["a", "a", "b", "y"], *ROWS])).rows.columns] == [
        "a",
        "a (2)",
        "b",
    ]


def test_a_short_header_is_never_shifted(load, refusal, assert_same):
    content = text([NAMES[1:], *ROWS])
    assert_same(load(content, target="4"), load(CLEAN))
    assert not load(content).reading.named
    assert "line 1 names 3 columns, but the rows have 4" in refusal(content, target="fraud")


def test_a_first_row_that_could_be_either(load, refusal):
    content = [[1990, 2005, "rare"], *([i * i % 13, i % 7, "ab"[i % 2]] for i in range(20))]
    assert "could be a header" in refusal(content)
    assert len(load(content, read={"header": True}).rows.y) == 20
    assert len(load(content, read={"header": False}, positive=("a",)).rows.y) == 21


def test_stated_options(load, assert_same):
    content = "1:2:3:4\n" + text(ROWS, ":")
    assert_same(load(content, read={"skip": 1, "separator": ":", "header": False}), load(CLEAN))


def test_several_files(save, load, assert_same):
    first = save(text([NAMES, *ROWS[:25]]), "a.csv")
    save(text([row[::-1] for row in (NAMES, *ROWS[25:])], ";"), "b.csv")
    save(text([["sum", *NAMES[1:]], *ROWS]), "c.csv")
    save(LINES[0] + "12x,1,Nord,no\n", "d.csv")

    def together(*paths):
        return load_datasets(DatasetSpec(path=paths, target="fraud"), first.parent, CV())[0]

    assert_same(together("a.csv", "b.csv"), load(CLEAN))
    with pytest.raises(InputError, match=r"c\.csv, line 1: the columns differ.*'amount', 'sum'"):
        together("a.csv", "c.csv")
    with pytest.raises(InputError, match=r"d\.csv, line 2, column 'amount'"):
        together("a.csv", "d.csv")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (LINES[0], "no rows"),
        ('[{"a": 1, "b": 2}]', "JSON"),
        (bytes(range(256)) * 9, "not text"),
        (gzip.compress(CLEAN.encode())[:-30], "cut short"),
        (zipped(a=CLEAN, b=CLEAN), "holds 'a', 'b'"),
        (b"<stata_dta><header>", "a Stata file"),
        (b"SQLite format 3\0", "an SQLite database"),
        (CLEAN + "1280.5\n", "line 42 has 1 field"),
        (CLEAN + "Page 1 of 2\n" + LINES[1], "line 42 has 1 field"),
        ("label\nyes\nno\n", "no feature"),
    ],
    ids=lambda value: value[:10] if isinstance(value, str) else "bytes",
)
def test_what_is_no_table(content, cause, refusal):
    assert cause in refusal(content)


def test_a_mistyped_path(save, refusal):
    assert "did you mean 'data.csv'" in refusal(save(CLEAN).with_name("dta.csv"))


def test_limits(save, refusal, monkeypatch):
    assert "limit is 20,000" in refusal([range(20_001)] * 3)
    assert "a line past the limit" in refusal(gzip.compress(b"1," * 2_000_000))
    monkeypatch.setattr(limits, "MAX_CELLS", 100)
    assert "limit is 100 cells" in refusal(CLEAN)
    assert "40 rows or more" in refusal(SAME["aligned"])
    monkeypatch.setattr(limits, "MAX_BYTES", 100)
    assert "GB" in refusal(CLEAN)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(st.lists(st.tuples(st.integers(0, len(CLEAN)), st.text(',;"\n\r\t 1.a\0', max_size=3))))
def test_damage_ends_in_a_dataset_or_a_refusal(load, edits):
    content = CLEAN
    for at, typed in edits[:3]:
        content = content[:at] + typed + content[at + 1 :]
    try:
        data = load(content, target="fraud", positive=("yes",))
    except InputError as error:
        assert "data.csv" in str(error)
    else:
        assert len(data.rows.X) == len(data.rows.is_positive) >= len(ROWS) - 4
