"""The cache and the results folder, when things go wrong."""

import ctypes
import json
import os
import resource
import shutil
from pathlib import Path

import pytest

from imbalance_cli.resources import CONFIGS

FOLDS, CACHE = Path("results/x/folds.csv"), Path("results/.cache/work.sqlite")


def test_only_what_changed_is_computed(blobs, write_data, experiment):
    def reused(**config):
        experiment(datasets=["data.csv", "wine"], dataset=None, **config)
        return "".join(experiment.result.stderr.split("Reusing ")[1:]).partition(" results")[0]

    X, y = blobs()
    write_data(X, y)
    assert reused(methods=["gamma-knn"]) == ""
    assert reused(methods=["gamma-knn"], metrics=["f1", "roc-auc"]) == "10 of 10"
    assert reused(methods=["wknn", {"name": "renamed", "method": "γkNN"}]) == "10 of 20"
    assert reused(methods=["wknn", {"method": "γkNN", "tune": {"gamma": [0.5, 1]}}]) == "10 of 20"
    assert reused(methods=["gamma-knn"], metric="f2") == ""
    assert reused(methods=["gamma-knn"], preprocess="minmax") == ""
    X[0, 0] += 1
    write_data(X, y)
    assert reused(methods=["gamma-knn"]) == "5 of 10"


@pytest.mark.parametrize("damage", ["garbage", "truncated", "flipped bits"])
def test_a_damaged_cache_changes_no_result(config, imbx, damage):
    imbx("run", config("gamma-knn", "wknn", datasets="pima"))
    expected, content = imbx("run", "x.yaml").stdout, bytearray(CACHE.read_bytes())
    folds = FOLDS.read_bytes()
    if damage == "flipped bits":
        content[12288::53] = bytes(byte ^ 1 for byte in content[12288::53])
    CACHE.write_bytes({"garbage": b"junk" * 999, "truncated": content[:9000]}.get(damage, content))
    assert imbx("run", "x.yaml").stdout == expected
    assert FOLDS.read_bytes() == folds
    assert "Reusing 10 of 10" in imbx("run", "x.yaml").stderr


def test_two_runs_into_one_folder(config, start, wait_until, imbx):
    first = start("run", config("faulty.py:Held"))
    wait_until(lambda: list(Path().glob("fitting-*")))
    assert "another run is writing results/x" in imbx("run", "x.yaml", status=2).stderr
    imbx("run", config("knn", file="y.yaml"))  # another experiment shares the cache meanwhile
    Path("go").touch()
    assert first.wait(timeout=60) == 0


@pytest.mark.parametrize(("room", "fresh"), [(60_000, ["--fresh"]), (1000, [])])
def test_a_full_disk_loses_nothing(config, imbx, imbx_process, room, fresh):
    imbx("run", config("knn", datasets="yeast6"))
    before = {path: path.read_bytes() for path in FOLDS.parent.iterdir()}
    config(
        "knn",
        *(["wknn", "cwknn", "dup-knn"] if fresh else []),
        datasets="yeast6",
        metric=["f1", "mcc"],
    )
    full = imbx_process(
        "run",
        "x.yaml",
        *fresh,
        status=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert full.stderr.splitlines()[-1].startswith("Error: results/")
    assert {path: path.read_bytes() for path in FOLDS.parent.iterdir()} == before
    assert "Reusing" in imbx("run", "x.yaml").stderr


def test_a_read_only_folder_is_refused_before_any_work(config, imbx_process):
    def obey_permissions():
        if os.geteuid() == 0:
            ctypes.CDLL(None).prctl(24, 1, 0, 0, 0)  # root gives up CAP_DAC_OVERRIDE

    Path("results").mkdir(0o555)
    result = imbx_process("run", config("faulty.py:Steady"), status=2, preexec_fn=obey_permissions)
    assert "cannot write in results" in result.stderr
    assert not list(Path().glob("fitting-*"))


def test_results_of_a_newer_format_are_neither_read_nor_replaced(config, imbx):
    imbx("run", config("knn"))
    manifest = FOLDS.with_name("experiment.json")
    manifest.write_text(newer := json.dumps({"format": 99}))
    for command in (["run", "x.yaml"], ["table", "results"]):
        assert "upgrade imbx" in imbx(*command, status=2).stderr
    assert manifest.read_text() == newer


def test_another_config_of_the_same_name_must_pick_another(config, imbx):
    imbx("run", config("knn"))
    folds = FOLDS.read_bytes()
    assert "its own `name:`" in imbx("run", config("wknn", file="other/x.yaml"), status=2).stderr
    assert FOLDS.read_bytes() == folds
    imbx("run", config("wknn"))
    assert FOLDS.read_bytes() != folds


def test_a_bundled_config_and_its_copy_are_one(config, imbx):
    imbx("run", "minimal")
    imbx("run", config("knn", file="minimal.yaml"), status=2)
    imbx("run", shutil.copy(CONFIGS / "minimal.yaml", "minimal.yaml"))
    imbx("run", config("knn", file="minimal.yaml"))  # the copy, edited


@pytest.mark.parametrize("name", ["../x", "..", "/tmp/x", ".cache", "a|b <c>"])
def test_a_name_stays_inside_the_results_folder(config, imbx, name):
    imbx("run", config({"name": "=1+1", "method": "knn"}, name=name))
    (folds,) = Path().rglob("folds.csv")
    assert folds.parent.parent == Path("results")
    assert "wine,'=1+1," in folds.read_text()
    (row,) = json.loads(imbx("table", "results", "--format", "json").stdout)
    assert (row["experiment"], row["method"]) == (name, "=1+1")


@pytest.mark.parametrize(
    "text",
    [
        "dataset: wine\nmethod: {method: svm, tune: {C: {from: 1, to: 1e9}}}",
        "a0: &a0 [x, x]\n"
        + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i},' * 30}]\n" for i in range(15)),
        "a: " + "{b: " * 100_000,
    ],
    ids=["grid", "aliases", "nesting"],
)
def test_limits_are_refused_under_a_cap_on_memory_and_time(imbx_process, text):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    Path("x.yaml").write_text(text)
    assert "past the limit" in imbx_process("run", "x.yaml", status=2, preexec_fn=cap).stderr
