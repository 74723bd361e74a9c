"""A peer on the raw columns of a table, on one core. It prints the mean score.

    python learners.py PEER TABLE.csv --folds 3 [--categorical ...] [--dates ...]

The column `label` is the target. With two classes the score is the average precision, and with
more it is the macro F1.
"""

import argparse
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import StratifiedKFold


def categories_of(table: pd.DataFrame) -> list[str]:
    return list(table.select_dtypes(exclude=["number", "bool", "datetime"]))


def prepared(table: pd.DataFrame) -> pd.DataFrame:
    """A missing category is a value, and a date is its seconds, month, weekday and hour."""
    table = table.fillna(dict.fromkeys(categories_of(table), ""))
    for name in table.select_dtypes("datetime"):
        for part in ("month", "day_of_week", "hour"):
            table[f"{name} {part}"] = getattr(table[name].dt, part)
        table[name] = (table[name] - pd.Timestamp(0)).dt.total_seconds()
    return table


def catboost(train: pd.DataFrame, y: pd.Series, test: pd.DataFrame) -> np.ndarray:
    """At its defaults, with native categories; balanced where the score is the macro F1."""
    from catboost import CatBoostClassifier

    model = CatBoostClassifier(
        cat_features=categories_of(train),
        auto_class_weights="Balanced" if y.nunique() > 2 else None,
        thread_count=1,
        verbose=False,
        allow_writing_files=False,
    )
    return model.fit(prepared(train), y).predict_proba(prepared(test))


def lightgbm(train: pd.DataFrame, y: pd.Series, test: pd.DataFrame) -> np.ndarray:
    """At its defaults, with native categories."""
    from lightgbm import LGBMClassifier

    native = dict.fromkeys(categories_of(train), "category")
    model = LGBMClassifier(n_jobs=1, verbose=-1).fit(prepared(train).astype(native), y)
    return model.predict_proba(prepared(test).astype(native))


def autogluon(train: pd.DataFrame, y: pd.Series, test: pd.DataFrame) -> np.ndarray:
    """Bagged boosters and forests, blended for average precision, in at most 60 seconds."""
    from autogluon.tabular import TabularPredictor

    with TemporaryDirectory() as folder:
        predictor = TabularPredictor(
            "label", eval_metric="average_precision", path=folder, verbosity=1
        ).fit(
            train.assign(label=y),
            hyperparameters={  # those of its default portfolio
                "GBM": [{"extra_trees": True, "ag_args": {"name_suffix": "XT"}}, {}],
                "CAT": {},
                "XGB": {},
                "RF": [{"criterion": "gini"}, {"criterion": "entropy"}],
                "XT": [{"criterion": "gini"}, {"criterion": "entropy"}],
            },
            num_bag_folds=8,
            time_limit=60,
            num_cpus=1,
            ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
        )
        return predictor.predict_proba(test).to_numpy()


def score(y: pd.Series, chances: np.ndarray) -> float:
    if chances.shape[1] == 2:
        return average_precision_score(y, chances[:, 1])
    return f1_score(y, np.unique(y)[chances.argmax(axis=1)], average="macro")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("peer", choices=["catboost", "lightgbm", "autogluon"])
    parser.add_argument("table")
    parser.add_argument("--folds", type=int)
    parser.add_argument("--first", type=int, help="use only so many of the folds")
    parser.add_argument("--categorical", nargs="*", default=[])
    parser.add_argument("--dates", nargs="*", default=[])
    given = parser.parse_args()

    X = pd.read_csv(given.table, dtype=dict.fromkeys(given.categorical, str))
    for name in given.dates:
        X[name] = pd.to_datetime(X[name], utc=True).dt.tz_localize(None)
    y = X.pop("label")
    splits = list(StratifiedKFold(given.folds, shuffle=True, random_state=0).split(X, y))
    peer = {"catboost": catboost, "lightgbm": lightgbm, "autogluon": autogluon}[given.peer]
    scores = [
        score(y.iloc[test], peer(X.iloc[train], y.iloc[train], X.iloc[test]))
        for train, test in splits[: given.first]
    ]
    print(np.mean(scores))


if __name__ == "__main__":
    main()
