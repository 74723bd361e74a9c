import re
import warnings

import numpy as np
import pytest

import imbalance_cli

CHANGES = {
    "amount": lambda column: column * 100,
    "channel": lambda column: column.replace({"web": "online"}),
    "merchant": lambda column: column.str.replace("M", "X"),
    "device": lambda column: column.replace({"known": "new", "new": "known"}),
    "age": lambda column: column * np.nan,
    "when": lambda column: column.dt.date,
}


def test_each_change_is_named_and_nothing_else(fitted, predict, payments):
    fitted(payments(2000)[0], "logistic", "--no-estimate")
    later = payments(100, seed=1)[0]
    later["when"] += np.timedelta64(400, "D")
    later["age"] += 1
    predict(later, "--strict")
    assert not predict.stderr
    for name, change in CHANGES.items():
        changed = later.assign(**{name: change(later[name])})
        assert len(predict(changed, "--strict", status=1)) == 100
        assert re.findall(r"column '(\w+)' has drifted", predict.stderr) == [name]
    predict(later.assign(channel="online", amount=later.amount * 100))
    assert "100% of its values were never seen in training, such as 'online'" in predict.stderr


def test_a_large_file_shows_a_small_recoding_but_not_a_creep(fitted, predict, payments):
    fitted(payments(4000)[0], "logistic", "--no-estimate")
    later = payments(4000, seed=1)[0]
    later.loc[:40, "device"] = "jailbroken"
    predict(later.assign(age=later.age + 5, amount=later.amount * 1.1, noise=later.noise + 1))
    assert re.findall(r"column '(\w+)' has drifted", predict.stderr) == ["noise", "device"]


@pytest.mark.parametrize("rows", [150, 3000])
def test_unchanged_files_draw_no_notice(fitted, payments, rows):
    def with_customers(frame, seed):
        """Most are rare, so that every file has some that training lacked."""
        numbers = np.random.default_rng(seed).zipf(1.5, len(frame))
        frame.insert(1, "customer", [f"C{number}" for number in numbers])
        return frame

    train = with_customers(payments(rows, seed=100)[0], 100)
    fitted(train, "logistic", "--no-estimate", dataset={"categorical": ["customer"]})
    model, noticed = imbalance_cli.load("m"), 0
    for seed, size in enumerate(np.geomspace(1, 10_000, 50).astype(int)):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", imbalance_cli.DriftWarning)
            model.predict(with_customers(payments(size, seed)[0], seed))
        noticed += any(warning.category is imbalance_cli.DriftWarning for warning in caught)
    assert noticed <= 1
