import pytest
from hypothesis import given
from hypothesis import strategies as st

from imbalance_cli.spreadsheet import as_text, from_text


@pytest.mark.parametrize("cell", ["-1", "-ve", "+ve", "@anna", "-Kx9_a-b", "+44 20 7946", "a=b"])
def test_what_computes_nothing_is_left_alone(cell):
    assert as_text(cell) == cell


@pytest.mark.parametrize("cell", ["=1+1", "=ve", "-2+3", "-2-3", "+A1", "@SUM(A1)", "\t=1"])
def test_a_formula_is_escaped(cell):
    assert as_text(cell) == f"'{cell}"


@given(st.text("'=-+@ve1 (", max_size=5))
def test_escaping_can_be_undone(cell):
    assert from_text(as_text(cell)) == cell
