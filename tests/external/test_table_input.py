import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import RandomOverSampler
from imblearn.pipeline import make_pipeline
from lightgbm import LGBMClassifier
from sklearn.model_selection import StratifiedKFold

from imbalance_cli.column import Column
from imbalance_cli.config.schema import MethodSpec
from imbalance_cli.errors import InputError
from imbalance_cli.methods.external.table import TableForm
from imbalance_cli.methods.resolve import resolve
from imbalance_cli.rows import Rows

LGBM = "lightgbm.LGBMClassifier"
OWN = """
class Checks:
    def fit(self, X, y):
        assert list(X)[:3] == ["amount [€]", "shop", "when"]
        assert list(X)[3:] == ["when_hour", "when_weekday", "when_month"]
        assert X.shop.dtype == "category" and X.shop.isna().any()
        assert X["amount [€]"].isna().any() and X["amount [€]"].max() > 100

    def predict(self, X):
        return X.shop == "s1"

class Twice:
    def fit_resample(self, X, y):
        again = [*range(len(y)), *y.nonzero()[0]]
        return X.iloc[again], y[again]
"""


@pytest.fixture
def payments(tmp_path):
    random = np.random.default_rng(0)
    seconds = random.integers(0, 300 * 86_400, 300)
    table = pd.DataFrame(
        {
            "amount [€]": np.where(
                random.random(300) < 0.1, np.nan, random.gamma(2, 50, 300).round(2)
            ),
            "shop": random.choice(["s1", "s2", "s3", "s4", None], 300),
            "when": pd.Timestamp("2024-01-01") + pd.to_timedelta(seconds, "s"),
        }
    )
    y = ((table.shop == "s1") | (table.when.dt.hour < 3)) ^ (random.random(300) < 0.05)
    table.assign(label=y.astype(int)).to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "own.py").write_text(OWN, encoding="utf-8")
    return table, y.to_numpy(int)


def test_the_usual_libraries_and_samplers_take_the_table(payments, run):
    table, y = payments
    quick = {"n_estimators": 30, "learning_rate": 0.3}
    light = quick | {"min_data_per_group": 5}
    sampled = f"imblearn.over_sampling.RandomOverSampler+{LGBM}"
    methods = {
        "own.py:Checks": {},
        "own.py:Twice+own.py:Checks": {},
        "oversample+own.py:Checks": {"ratio": 1},
        LGBM: light,
        "xgboost.XGBClassifier": quick,
        "catboost.CatBoostClassifier": quick,
        "sklearn.ensemble.HistGradientBoostingClassifier": {"max_iter": 30},
        sampled: light,
        f"imblearn.over_sampling.SMOTE+{LGBM}": {},
    }
    entries = {n: {"method": n, "params": p, "input": "table"} for n, p in methods.items()}
    found = run(entries, preprocess="standard", status=1)
    assert (
        "takes only numbers, and 'shop' is a category" in found.pop(list(methods)[-1]).notes.iloc[0]
    )
    for name, rows in found.items():
        assert rows.f1.min() > 0.6, name

    when = table.when.dt
    X = pd.DataFrame(
        {
            "amount": table["amount [€]"],
            "shop": table.shop.astype("category"),
            "days": (table.when - pd.Timestamp(0)) / pd.Timedelta(days=1),
        }
    ).assign(hour=when.hour, weekday=when.day_of_week, month=when.month - 1)
    for name, rows in ((name, found[name]) for name in (LGBM, sampled)):
        folds = StratifiedKFold(2, shuffle=True, random_state=0).split(X, y)
        for row, (train, test) in zip(rows.iloc, folds, strict=True):
            steps = [RandomOverSampler(random_state=row.fold)] * (name == sampled)
            model = make_pipeline(*steps, LGBMClassifier(**light, verbose=-1, n_jobs=1))
            called = model.fit(X.iloc[train], y[train]).predict(X.iloc[test])
            assert (row.tp, row.fp) == (called @ y[test], called @ (1 - y[test])), name


def test_the_column_that_splits_the_rows_gives_no_place_in_time():
    days = np.random.default_rng(0).uniform(19_000, 20_000, (500, 1))
    rows = Rows(days, np.arange(500) % 2, (Column("t", "date", calendar_only=True),))
    form = TableForm.of(rows)
    frame = form.frame(days)
    assert list(frame) == ["t_hour", "t_weekday", "t_month"]
    assert form.frame(form.numbers(frame, 1)).equals(frame)


def test_a_value_that_training_lacks_is_a_gap():
    column = Column("c", "category", ("a", "b", "c"))
    form = TableForm.of(Rows(np.array([[0.0], [2]]), [0, 1], (column,)))
    found = form.frame(np.array([[2.0], [1], [-1], [np.nan]])).c
    assert list(found.cat.categories) == ["a", "c"]
    assert found.cat.codes.tolist() == [1, -1, -1, -1]


@pytest.mark.parametrize(
    ("method", "message"), [("knn", "class of your own"), (f"smote+{LGBM}", "needs distances")]
)
def test_what_needs_numbers_is_refused(method, message):
    with pytest.raises(InputError, match=message):
        resolve(MethodSpec(method, input="table"))
