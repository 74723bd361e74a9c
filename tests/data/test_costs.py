from pathlib import Path

import numpy as np
import pytest

from imbalance_cli.config.schema import CV, Costs, DatasetSpec
from imbalance_cli.data.load import load_datasets
from imbalance_cli.model.new_rows import read_chunks

TABLE = "amount,kind,fraud\n$10,a,no\n,b,yes\n$30,a,no\n-$5,b,no\n"


def test_a_blank_costs_the_median_and_a_refund_nothing(load):
    data = load(TABLE, costs=Costs("amount", "2.5"))
    assert (data.rows.missed.tolist(), data.rows.alert.tolist()) == ([10, 10, 30, 0], [2.5] * 4)
    assert data.rows.columns[0].name == "amount"
    assert sum("'amount' costs" in notice for notice in data.notices) == 2


def test_new_rows_get_their_costs_even_from_a_dropped_column(load, save):
    reading = load(TABLE, costs=Costs("amount", "1"), drop=("amount",)).reading
    (chunk,) = read_chunks(save("kind,amount\na,7\nb,\n", "new.csv"), reading)
    assert (chunk.rows.missed.tolist(), chunk.rows.X.shape) == ([7, 10], (2, 1))
    (chunk,) = read_chunks(save("kind\na\n", "new.csv"), reading)
    assert chunk.rows.missed is None


@pytest.mark.parametrize(
    ("missed", "cause"),
    [("amuont", "did you mean 'amount'"), ("kind", "'a' is not a"), ("-1", "give 0 or more")],
)
def test_refusals(missed, cause, refusal):
    message = refusal(TABLE, costs=Costs(missed))
    assert "costs.missed" in message and cause in message


def test_a_bundled_dataset_takes_costs():
    (data,) = load_datasets(DatasetSpec("german", costs=Costs("2", "1")), Path(), CV())
    np.testing.assert_array_equal(data.rows.missed, 2)
    (data,) = load_datasets(DatasetSpec("german", costs=Costs("attribute4")), Path(), CV())
    np.testing.assert_array_equal(data.rows.missed, data.rows.X[:, 3])


@pytest.mark.parametrize("typed", ["$1500", "1,500", "€ 1 500", "1_500.00"])
def test_a_fixed_cost_as_people_write_it(typed, load):
    assert load(TABLE, costs=Costs(typed)).rows.missed.tolist() == [1500] * 4


@pytest.mark.parametrize(
    "form", ["$ {}", "{} €", "kr {}", "₱{}", "฿{}", "MXN {}", "{} zł", "R {}", "${} USD"]
)
def test_amounts_in_any_currency_with_a_dash_for_nothing(form, load, column):
    data = load(column([form.format(cell) for cell in ("12.50", "-", "7.25")]), costs=Costs("x"))
    assert data.rows.X[:, 0].tolist() == data.rows.missed.tolist() == [12.5, 0, 7.25]
