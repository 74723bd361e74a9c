"""On noise that belongs to an entity or follows a counter, `init`'s config scores at chance."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROWS, SHARE = 900, 0.2
NAMES = ["x3", "amount", "age", "city", "time", "patient_nbr"]
IDS = {
    "small numbers": lambda who, random: who,
    "long numbers": lambda who, random: random.integers(10**7, 10**8, ROWS)[who],
    "texts": lambda who, random: [f"K{each}" for each in who],
    "padded": lambda who, random: [f"{each:06}" for each in who],
}
COUNTERS = {
    "steps of 7, down": lambda random: np.arange(ROWS, 0, -1) * 7,
    "uneven steps": lambda random: np.cumsum(random.integers(1, 50, ROWS)),
    "batches": lambda random: np.arange(ROWS) // 6,
    "fractions": lambda random: np.arange(ROWS) / 4 + 100,
    "dates": lambda random: np.datetime64("2020-01-01") + np.arange(ROWS),
    "texts": lambda random: [f"R-{i}" for i in range(ROWS)],
}


@pytest.fixture
def precision(imbx):
    """The average precision of 3-NN, in the config that `init` writes for these columns."""

    def precision(columns, label):
        pd.DataFrame(columns | {"label": label * 1}).to_csv("data.csv", index=False)
        config = imbx("init", "data.csv", "--positive", "1").stdout
        config = re.sub(r"(?m)^  - (gamma-knn|threshold\+logistic|auto) .*\n", "", config)
        Path("c.yaml").write_text(config, encoding="utf-8")
        imbx("run", "c.yaml", "--jobs", 1)
        return pd.read_csv("results/c/folds.csv")["average-precision"].mean()

    return precision


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("shape", IDS)
def test_noise_that_belongs_to_an_entity(shape, name, precision):
    seed = NAMES.index(name) + 7 * list(IDS).index(shape)
    random = np.random.default_rng(seed)
    who = random.integers(0, 200, ROWS)
    columns = {name: IDS[shape](who, random), "visit": random.normal(size=ROWS).round(3)}
    if seed % 2:
        columns["h"] = (random.normal(170, 9, 200)[who] + random.normal(0, 0.1, ROWS)).round(2)
    if seed % 3 == 0:
        columns["seen"] = np.datetime64("2024-01-01") + np.sort(random.integers(0, 365, ROWS))
    label = (random.permutation(200) < 200 * SHARE)[who]
    assert precision(columns, label) < label.mean() + 0.1


@pytest.mark.parametrize("name", NAMES[:2] + NAMES[4:5])
@pytest.mark.parametrize("shape", COUNTERS)
def test_noise_that_follows_a_counter(shape, name, precision):
    random = np.random.default_rng(0)
    columns = {name: COUNTERS[shape](random), "a": random.normal(size=ROWS).round(3)}
    assert precision(columns, np.arange(ROWS) < ROWS * SHARE) < SHARE + 0.1


def test_the_same_noise_scores_high_if_the_counter_is_kept(experiment, write_data):
    write_data(np.arange(ROWS)[:, None], np.arange(ROWS) < ROWS * SHARE)
    folds = experiment(dataset={"path": "data.csv", "numeric": "x0"}, method="3-NN")
    assert folds["f1"].mean() > 0.9


def test_a_real_category_and_a_real_measure_keep_their_signal(precision):
    random = np.random.default_rng(0)
    shop, age = random.integers(0, 60, ROWS), np.sort(random.integers(18, 80, ROWS))
    noise = random.normal(size=ROWS).round(3)
    risky = random.random(ROWS) < np.where(shop < 8, 0.7, 0.02)
    assert precision({"x": [f"M{s}" for s in shop], "trade": shop % 5, "a": noise}, risky) > 0.35
    assert precision({"age": age, "a": noise}, age > 68) > 0.8
