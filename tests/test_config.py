import json
import os
import re
from contextlib import suppress
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from imbalance_cli.config.load import bundled_configs, parse_config
from imbalance_cli.errors import InputError
from imbalance_cli.runner.plan import make_plan

DOCS = Path(__file__).parent.parent / "docs"
SEVERAL = "name: iris, multiclass: true"
BOMB = "a: &a [x,x,x,x,x,x,x,x,x]\n" + "".join(
    f"{new}: &{new} [{','.join(['*' + old] * 9)}]\n"
    for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)


def plan(text):
    return make_plan(parse_config(text.encode(), Path("x.yaml")))


def method(text):
    return plan(f"dataset: wine\nmethods:\n  - {text}").methods[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "a config needs"),
        ("dataset: wine", "`methods:` is missing"),
        ("dataset: wine\nmetod: knn", "line 2: unknown key 'metod'; did you mean 'method'"),
        ("dataset: wien\nmethod: knn", "did you mean 'wine'"),
        ("dataset: wine\nmethod: gama-knn", "did you mean 'gamma-knn'"),
        ("dataset: wine\nmethod: knn\nmetric: recal", "line 3: metrics: unknown metric"),
        ("dataset: wine\nmethod: knn\nmethod: wknn", "line 3: 'method' is given twice"),
        ("dataset: wine\nmethod: knn\nmethods: [wknn]", "keep one"),
        ("dataset: wine\nmethods: [knn, knn]", "listed twice"),
        ("datasets: [wine, wine]\nmethod: knn", "listed twice"),
        ("dataset: wine\nmethod: knn\ncv: {fold: 3}", "did you mean 'folds'"),
        (
            "dataset: wine\nmethod: knn\ncv:\n  folds: 1",
            "line 4: cv.folds cannot be '1'; give a whole",
        ),
        ("dataset: wine\nmethod: knn\ncv: {scheme: time}", "needs `column:`"),
        ("dataset: wine\nmethod: knn\ncv: {repeats: 900}", "past the limit"),
        ("dataset: wine\nmethod: knn\ncv: {folds: 60}", "set cv.folds to 59"),
        ("dataset: wine\nmethod: knn\npreprocess: standrd", "did you mean 'standard'"),
        ("dataset: wine\nmethod: knn\npreprocess: [{pca: 0}]", "preprocess.pca cannot be"),
        ("dataset: wine\n\tmethod: knn", "line 2: YAML allows no tab"),
        ("dataset: wine\nmethod: {method: knn, params: {k: 0}}", "params: k cannot be 0"),
        ("dataset: wine\nmethod: {method: knn, params: {k: [1, 3]}}", "put a list under tune"),
        (
            "dataset: wine\nmethod: {method: knn, params: {distance: cosin}}",
            "did you mean 'cosine'",
        ),
        ("dataset: wine\nmethod: {method: 5-NN, tune: {k: [1, 3]}}", "already sets k"),
        ("dataset: wine\nmethod: {method: svm, params: {C: 1}, tune: {C: [1]}}", "both params and"),
        ("dataset: wine\nmethod: {method: svm, tune: {C: {from: 2, to: 1}}}", "from ≤ to"),
        ("dataset: wine\nmethod: weighted+knn", "takes no class weights"),
        ("dataset: wine\nmethod: smote+auto", "remove the sampler"),
        ("dataset: wine\nmethod: smote", "needs a classifier after it"),
        ("dataset: wine\nmethod: cone+svm\nmetric: mcc", "needs an F-measure"),
        ("dataset: wine\nmethod: knn\nmetric: savings", "give the dataset `costs:"),
        ("dataset: wine\nmethod: knn\nmetrics: [fit-time, f1]", "it cannot be fit-time"),
        ("dataset: {name: wine, budget: 5/day}\nmethod: knn", "needs each row's date"),
        (f"dataset: {{{SEVERAL}, budget: 1%}}\nmethod: knn", "`budget:` is about alerts"),
        (f"dataset: {{{SEVERAL}, costs: {{missed: 9}}}}\nmethod: knn", "costs"),
        (f"dataset: {{{SEVERAL}}}\nmethod: knn\nmetric: recall@9", "recall@9 is about alerts"),
        (f"dataset: {{{SEVERAL}}}\nmethod: cone+svm", "the method 'cone+svm' is for two"),
        (f"dataset: {{{SEVERAL}, imbalance: 5}}\nmethod: knn", "a ratio of two classes"),
        ("dataset: wine\nmethod: knn\ncv: {gap: 3d}", "line 3: cv.gap needs `scheme: time`"),
        ("dataset: wine\nmethod: knn\ncv: {scheme: time, column: 5, gap: 3d}", "plain numbers"),
        ("dataset: wine\nmethod: knn\ncv: {scheme: time, column: 5, gap: 2 months}", "such as 12h"),
        ("dataset: wine\nmethod: knn\ncv: {test_share: 0.3}", "needs `scheme: holdout`"),
        ("dataset: wine\nmethod: knn\ncv: {scheme: holdout, folds: 3}", "has no folds"),
        ("dataset: {name: wine, label_noise: [5]}\nmethod: knn", "label_noise cannot be '5'"),
        ("dataset: {train: a.csv}\nmethod: knn", "go together"),
        ("dataset: *.dat\nmethod: knn", "put a pattern in quotes"),
        ("dataset: wine\nmethod: {strategies: [smote]}", "needs `classifiers:`"),
        ("dataset: wine\nmethod: {params: {k: 1}}", "`method:` is missing"),
        ("dataset: wine\nmethod: {method: knn, sweep: {k: [1]}, tune: {k: [3]}}", "keep one"),
        ("dataset: wine\nmethod: {method: knn, sweep: {k: {from: 1, to: 2000}}}", "1,000 methods"),
        (BOMB, "limit of 200,000 values"),
        ("a: &a [*a]", "limit of 20 levels"),
        ("a: " + "[" * 5000, "limit of 20 levels"),
        ("#" * 1_000_001, "limit of 1,000,000 bytes"),
        ("dataset: wine\nmethod: {method: svm, tune: {C: {from: 1, to: 1e9}}}", "limit of 100,000"),
        (
            "dataset: wine\n"
            "method: {name: svm, tune: {C: &a {from: 1, to: 1000}, gamma: *a, tol: *a}}",
            "1,000,000,000 points",
        ),
    ],
    ids=lambda text: text[-40:],
)
def test_a_wrong_config_gets_status_2_and_one_line(imbx, text, message):
    Path("x.yaml").write_text(text)
    error = imbx("run", "x.yaml", status=2).stderr
    assert message in error
    assert error.startswith("Error: x.yaml")
    assert error.count("\n") == 1
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("typed", "spelling", "fixed"),
    [
        ("5-NN", "knn", {"k": 5}),
        ("DUP-kNN", "dup-knn", {}),
        ("SMOTE+γkNN", "smote+gamma-knn", {}),
        ("Threshold + Weighted + SVM", "threshold+weighted+svm-rbf", {}),
        ("{method: svm, params: {C: 1e-3}}", "svm-rbf", {"C": 0.001}),
        ("{method: Gamma_KNN, params: {γ: .5}}", "gamma-knn", {"gamma": 0.5}),
    ],
)
def test_spellings(typed, spelling, fixed):
    assert (method(typed).spelling, method(typed).fixed) == (spelling, fixed)


def test_params_and_tune_change_the_default_grid():
    found = method(
        "{method: svm, params: {gamma: 0.5}, tune: {C: {from: 0.1, to: 0.7, step: 0.2}}}"
    )
    assert found.grid == {"C": (0.1, 0.3, 0.5, 0.7)}


@pytest.mark.parametrize("label", ["yes", "No", "on", "010", "+1", "null", "1.50"])
def test_a_label_stays_as_typed(label):
    text = f"dataset: {{path: a.csv, positive: {label}}}\nmethod: knn"
    assert parse_config(text.encode(), Path("x.yaml")).config.datasets[0].positive == (label,)


def test_parameters_are_yaml_1_2():
    typed = "[No, .nan, 1e-3, 010, true, None, 2020-01-01]"
    text = "dataset: a\nmethod: {method: b, params: {c: " + typed + "}}"
    values = parse_config(text.encode(), Path("x.yaml")).config.methods[0].params["c"]
    assert repr(values) == "['No', nan, 0.001, 10, True, None, '2020-01-01']"


def test_a_first_metric_that_flagging_everything_wins_draws_a_notice():
    assert "flagging every row" in plan("dataset: wine\nmethod: knn\nmetric: recall").notices[-1]
    assert plan("dataset: wine\nmethod: knn\nmetrics: [f1, recall]").notices == []


def test_no_break_spaces_and_utf_16():
    text = "dataset: wine\nmethod: γkNN\ncv:\n  folds: 3\n"
    saved = text.encode(), text.replace(" ", "\xa0").encode(), text.encode("utf-16")
    assert len({repr(parse_config(content, Path("x.yaml")).config) for content in saved}) == 1


def test_a_table_prints_in_any_locale(imbx_process):
    Path("x.yaml").write_text("dataset: wine\nmethod: γkNN", encoding="utf-8")
    assert (
        "γkNN"
        in imbx_process("run", "x.yaml", env=os.environ | {"PYTHONIOENCODING": "cp1252"}).stdout
    )


def test_anchors_and_merges():
    found = plan("dataset: wine\nmethods:\n- &a {method: knn, params: {k: 7}}\n- {<<: *a, name: b}")
    assert [(m.name, m.fixed) for m in found.methods] == [("knn", {"k": 7}), ("b", {"k": 7})]


KEYS = """dataset datasets method methods metric name cv folds seed scheme column preprocess pca
    params tune from to step k gamma C drop positive read header time_limit <<
    sweep strategies classifiers train test imbalance label_noise costs missed budget gap"""
SCALARS = r"""wine knn svm smote+gamma-knn exact group time f2 0 1 -1 2.5 1e999 .inf ~ yes '' "\0"
    *a &a"""
WORDS = KEYS.split() + SCALARS.split()
VALUES = st.recursive(
    st.sampled_from(WORDS),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.dictionaries(st.sampled_from(WORDS), inner, max_size=3).map(
            lambda pairs: "{" + ", ".join(f"{key}: {value}" for key, value in pairs.items()) + "}"
        )
    ),
    max_leaves=6,
)
TEMPLATES = [
    "%s",
    "dataset: %s\nmethod: knn",
    "dataset: {name: wine, drop: %s}\nmethod: knn",
    "dataset: wine\nmethod: %s",
    "dataset: wine\nmethod: {method: gamma-knn, params: %s}",
    "dataset: wine\nmethod: {method: smote+gamma-knn, tune: {gamma: %s}}",
    *(f"dataset: wine\nmethod: knn\n{key}: %s" for key in ("cv", "preprocess", "metric", "name")),
]


@settings(max_examples=600)
@given(st.sampled_from(TEMPLATES), VALUES | st.text(max_size=12))
def test_any_config_ends_in_a_plan_or_a_refusal(template, value):
    with suppress(InputError):
        assert plan(template % value).datasets


def test_the_json_schema_accepts_the_bundled_configs_and_refuses_a_typo(imbx):
    schema = json.loads(imbx("schema").stdout)
    for path in bundled_configs().values():
        jsonschema.validate(yaml.safe_load(path.read_bytes()), schema)
    for block in re.findall(r"```yaml\n(.*?)```", (DOCS / "papers.md").read_text("utf-8"), re.S):
        jsonschema.validate(yaml.safe_load(block), schema)
    for wrong in ({"dataset": "wine"}, {"dataset": "wine", "method": "knn", "cv": {"fold": 3}}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(wrong, schema)
