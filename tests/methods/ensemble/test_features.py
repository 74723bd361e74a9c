"""What `auto` finds in typed columns."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.preprocessing import TargetEncoder

from imbalance_cli.column import Column
from imbalance_cli.config.schema import CV
from imbalance_cli.methods.base import Training
from imbalance_cli.methods.ensemble.features import fields_of
from imbalance_cli.methods.ensemble.fields import Field, key_rates
from imbalance_cli.methods.ensemble.keys import telling_keys
from imbalance_cli.preprocessing.rates import Rates
from imbalance_cli.rows import Rows

ROWS = 4000


def draw(*sizes):
    random = np.random.default_rng(0)
    return random, np.column_stack([random.integers(n, size=ROWS) for n in sizes]).astype(float)


def test_the_rate_of_a_pair_is_scikit_learns_with_gaps_and_unseen_values():
    random, X = draw(5, 7)
    X[::9, 0], y = np.nan, random.random(ROWS) < 0.2
    Q = np.vstack([X[:50], [[-1, 0], [9, 9], [0, np.nan]]])
    step, _ = key_rates([Field(0), Field(1)], Rates(Rows(X, y), CV(), 0))
    names, new_names = ([[str(row)] for row in rows.tolist()] for rows in (X, Q))
    expected = TargetEncoder(smooth=20).fit(names, y).transform(new_names)
    np.testing.assert_allclose(expit(step(Q)[:, :1]), expected)


@pytest.mark.parametrize("kind", ["pair", "amount", "day", "none"])
def test_the_planted_key_is_found_and_no_other(kind):
    random, X = draw(20, 20, 500, 300 * 24)
    X[:, 3] /= 24
    key, fields = {
        "pair": (20 * X[:, 0] + X[:, 1], [{Field(0), Field(1)}]),
        "amount": (X[:, 2], [{Field(2)}]),
        "day": (X[:, 3], [{Field(3, "that day")}]),
        "none": (np.zeros(ROWS), []),
    }[kind]
    y = random.random(ROWS) < expit(random.normal(-2, 2, 500)[key.astype(int)])
    columns = Column("a", "category"), Column("b", "category"), Column("c"), Column("d", "date")
    assert [set(key) for key in telling_keys(Training(Rows(X, y, columns)))] == fields


def test_a_number_that_only_marks_the_group_is_no_key():
    random, X = draw(500, 10)
    y = (random.random(500) < 0.2)[X[:, 0].astype(int)]
    assert telling_keys(Training(Rows(X, y))) == [[Field(0)]]
    assert telling_keys(Training(Rows(X, y, group=X[:, 0]), cv=CV("group"))) == []


@pytest.mark.parametrize(("days", "month"), [(300, []), (600, ["month"])])
def test_the_time_column_never_gives_its_place_in_time(days, month):
    rows = Rows(np.linspace(0, days, 50)[:, None], [], (Column("t", "date", calendar_only=True),))
    assert [field.part for field in fields_of(rows)] == ["hour", "weekday", *month]


@pytest.mark.parametrize("cause", ["night", "blank", "shop"])
def test_a_cause_in_any_kind_of_column_is_learned_stored_and_used(imbx, tmp_path, cause):
    random, count = np.random.default_rng(0), 1300
    table = pd.DataFrame(
        {
            "when": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(random.integers(10**7, size=count), "s"),
            "rating": np.where(random.random(count) < 0.1, np.nan, random.integers(5, size=count)),
            "shop": [f"shop {code}" for code in random.integers(40, size=count)],
        }
    )
    y = {
        "night": table.when.dt.hour < 3,
        "blank": table.rating.isna(),
        "shop": table.shop.str.endswith("7"),
    }[cause]
    table.assign(bad=y.astype(int))[:1000].to_csv(tmp_path / "old.csv", index=False)
    table[1000:].to_csv(tmp_path / "new.csv", index=False)
    (tmp_path / "c.yaml").write_text(
        "dataset: {path: old.csv, target: bad}\nmethod: auto\ncv: {folds: 2}\n"
    )
    imbx("fit", "c.yaml", "--model", "m.imbx")
    found = pd.read_csv(io.StringIO(imbx("predict", "m.imbx", "new.csv").stdout))
    assert (found.probability > 0.5).tolist() == y[1000:].tolist()
