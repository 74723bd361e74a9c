from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from imbalance_cli.data.formats import read_whole
from imbalance_cli.data.formats.table import Request
from imbalance_cli.errors import InputError

CSV = "size,colour,class\n1.5,dark red,no\n0,blue,yes\n?,dark red,no\n"
HEAD = """% a comment
@RELATION 'a test'
@attribute 'the size' NUMERIC % in metres
@attribute colour {'dark red', blue}
@attribute class {no,yes}

@DATA
"""
DENSE = HEAD + "1.5,'dark red',no\n% between\n0, blue, yes % why\n?,\"dark red\",no\n"
SPARSE = HEAD + "{0 1.5}\n{1 blue, 2 yes}\n{0 ?,1 'dark red'}\n"
KEEL = """@relation test
@attribute class{no,yes}
@attribute size real[0.0,1.5]
@attribute note integer [1, 3]
@attribute colour {dark red, blue}
@inputs size, colour
@output class
@data
no, 1.5, 1, dark red
yes, 0, 2, blue
no, <null>, 2, dark red
"""
reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.mark.parametrize(
    "content",
    [DENSE, SPARSE, KEEL, KEEL.replace("\n", " \r\n"), DENSE.encode("utf-16")],
    ids=["dense", "sparse", "KEEL", "CRLF", "UTF-16"],
)
def test_the_same_as_csv(content, load, assert_same):
    assert_same(load(content), load(CSV))


def test_declared_types(load):
    data = load(
        "@relation r\n@attribute zip {10,20}\n@attribute day date 'yyyy-MM-dd'\n"
        "@attribute y {a,b}\n@data\n10,1970-01-03,a\n20,'1970-01-05',b\n"
    )
    assert [column.kind for column in data.rows.columns] == ["category", "date"]
    np.testing.assert_array_equal(data.rows.X, [[0, 2], [1, 4]])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,blue", "line 12 has 2 fields"),
        ("1,green,no", "line 12, column 'colour': 'green' is not among"),
        ("12x,blue,no", "line 12, column 'the size': '12x'"),
        ("1,'blue,no", "line 12: cannot read"),
        ("{3 1}", "line 12: index 3"),
        ("{0 1}, {5}", "line 12: a sparse row"),
    ],
)
def test_a_bad_row(row, cause, refusal):
    assert cause in refusal(DENSE + row)


def test_a_bad_header(refusal):
    assert "line 3: expected `@attribute" in refusal(DENSE.replace("NUMERIC", "relational"))
    assert "no @data" in refusal(HEAD.replace("@DATA", ""))
    assert "line 7: no column 'klass'" in refusal(KEEL.replace("@output class", "@output klass"))


def test_a_small_file_that_stands_for_a_huge_table(refusal):
    attributes = "".join(f"@attribute a{i} real\n" for i in range(10_000))
    assert "sparse file is 30,000,000 zeros" in refusal(
        f"@relation r\n{attributes}@data\n" + "{}\n" * 30_000
    )


def quoted(text):
    return "'" + "".join({"\n": "\\n", "'": "\\'", "\\": "\\\\"}.get(c, c) for c in text) + "'"


@reusing_files
@given(
    rows=st.lists(st.lists(st.text("a1 ,%'\"\\{}\né@"), min_size=3, max_size=3), min_size=1),
    sparse=st.booleans(),
    comma=st.sampled_from([",", ", ", " ,\t"]),
)
def test_what_is_written_is_read(save, rows, sparse, comma):
    def line(row):
        cells = comma.join(f"{i if sparse else ''} {quoted(cell)}" for i, cell in enumerate(row))
        return f"{{{cells}}} % note\n" if sparse else f"{cells}\n"

    head = "@relation r\n" + "".join(f"@attribute '{n}, %' string\n" for n in "abc") + "@data\n"
    table, _ = read_whole([save(head + "".join(map(line, rows)))], Request())
    assert table.header.names == ("a, %", "b, %", "c, %")
    assert np.transpose(table.columns).tolist() == rows


PIECES = [*"{}',\"%\\ \n?01@", "@data", "@attribute ", "@inputs ", "@outputs", "real", "1e999"]


@settings(reusing_files, max_examples=300)
@given(
    content=st.sampled_from([DENSE, SPARSE, KEEL]),
    edits=st.lists(
        st.tuples(st.integers(25, 250), st.integers(0, 9), st.sampled_from(["", *PIECES])),
        max_size=3,
    ),
)
def test_damage_ends_in_a_dataset_or_a_refusal(load, content, edits):
    for at, length, piece in edits:
        content = content[:at] + piece + content[at + length :]
    with suppress(InputError):
        data = load(content)
        assert data.rows.X.shape == (len(data.rows.is_positive), len(data.rows.columns))
        assert (
            data.rows.is_positive.any()
            and not data.rows.is_positive.all()
            and not np.isinf(data.rows.X).any()
        )


def test_what_is_declared_is_obeyed(load, refusal):
    head = (
        "@relation r\n@attribute g {a,A}\n@attribute d date dd/MM/yyyy\n@attribute y {0,1}\n@data\n"
    )
    data = load(head + "a,01/02/1970,0\nA,02/01/1970,1\n")
    np.testing.assert_array_equal(data.rows.X, [[1, 31], [0, 1]])
    assert "line 6, column 'd'" in refusal(head + "a,1970-01-01,0\n")
