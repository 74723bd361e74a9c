"""`imbx init`: a first config for a data file."""

import dataclasses
import math
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import yaml
from msgspec.structs import replace

from imbalance_cli.advice.giveaways import giveaways
from imbalance_cli.arrays import Floats
from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.dataset import Dataset
from imbalance_cli.data.load import load_datasets
from imbalance_cli.data.names import listing, numbered
from imbalance_cli.errors import InputError
from imbalance_cli.splits.folds import groups_of_identical_rows
from imbalance_cli.splits.schemes import outer_splits

METHODS = {
    "3-NN": "a plain baseline",
    "gamma-knn": "neighbours, with the positives brought closer",
    "threshold+logistic": "a linear model, with a tuned cut",
    "auto": "several families of models, averaged",
}
FOLDS = 5
MANY_TWINS = 0.05  # the share of rows that repeat an earlier one
ENOUGH = 10  # rows, for a class to be proposed as the positive one


def starter_config(spec: DatasetSpec) -> tuple[str, tuple[str, ...]]:
    """A commented config for the file of `spec`, and notices about how that file was read."""
    classes = load_datasets(replace(spec, positive=spec.positive or ("each",)), Path(), CV())
    dataset = _proposed(classes)
    cv, why = _protocol(dataset, spec)
    lines = [
        *_comment(_where_to_save(spec)),
        "# `imbx check FILE` says how the data is read; `imbx run FILE` compares the methods.",
        "",
        "datasets:",
        *_dataset_lines(spec, dataset, classes),
        "",
        "preprocess: standard  # or minmax, unit-norm, none",
        "",
        "methods:  # `imbx list` has more",
        *(f"  - {name:20}# {about}" for name, about in METHODS.items()),
        "",
        "metrics: [f1, precision, recall, average-precision]  # the first is the one tuned for",
        "",
        *_comment(why),
        f"cv: {_yaml(cv)}",
        *_time_advice(dataset),
    ]
    return "\n".join(lines) + "\n", dataset.notices


def _proposed(classes: list[Dataset]) -> Dataset:
    """The class called "positive", or else the rarest that is more than a stray label."""
    for each in classes:
        if each.positive.casefold() == "positive":
            return each
    usable = [each for each in classes if each.rows.is_positive.sum() >= ENOUGH]
    if len(classes) <= 2 or len(usable) < 2:
        usable = sorted(classes, key=lambda each: each.rows.is_positive.sum())[-2:]
    return min(reversed(usable), key=lambda each: each.rows.is_positive.sum())


def _where_to_save(spec: DatasetSpec) -> str:
    if all(Path(path).is_absolute() for path in spec.path):
        return "Save this file anywhere."
    return "Save this file in the folder where you ran `imbx init`: its paths start from there."


def _dataset_lines(spec: DatasetSpec, dataset: Dataset, classes: list[Dataset]) -> list[str]:
    positive = spec.positive or (dataset.positive,)
    y = dataset.rows.is_positive
    share = f"{y.sum():,} of {len(y):,} rows ({y.mean():.1%})"
    lines = [
        f"path: {_yaml(_one_or_list(spec.path))}",
        f"target: {_yaml(_reference(dataset, dataset.reading.target))}",
        f"positive: {_yaml(_one_or_list(positive))}  # {share}",
    ]
    if len(classes) > 2:
        labels = listing([each.positive for each in classes], 30)
        lines += _comment(f"The labels are {labels}. `positive:` takes one, a list, or `each`.")
    stated = msgspec.to_builtins(spec)
    stated["read"] = {
        key: value for key, value in stated["read"].items() if value not in (None, ())
    }
    lines += [
        f"{k}: {_yaml(stated[k])}" for k in ("drop", "categorical", "numeric", "read") if stated[k]
    ]
    for reason, names in dataset.left_out_by_reason.items():
        lines += _comment(f"Left out ({reason}): {listing(names)}.")
    if telling := list(giveaways(dataset)):
        lines += _comment(
            f"The label is given away by {listing(telling)}. List under `drop:` whatever is not "
            "known when a row is scored."
        )
    return [f"  - {lines[0]}", *(f"    {line}" for line in lines[1:])]


def _protocol(dataset: Dataset, spec: DatasetSpec) -> tuple[dict[str, Any], str]:
    """The `cv` section, and the reason for it."""
    rarer = int(np.bincount(dataset.rows.is_positive).min())
    most = min(FOLDS, max(2, rarer // 2))
    for section, groups, why in _schemes(dataset):
        for folds in range(most, 1, -1):
            try:
                outer_splits(
                    dataclasses.replace(dataset.rows, group=groups), CV(section["scheme"], folds)
                )
            except InputError:
                continue
            if folds < FOLDS:
                why += f" The rarer class, of {rarer} rows, is too small for more folds."
            return section | {"folds": folds}, why
    raise InputError(
        f"{spec.path[0]}, column {dataset.target!r}: a class has only 1 row, and cross-validation "
        "needs 2; add rows, or set `target:` to another column"
    )


def _schemes(dataset: Dataset) -> Iterator[tuple[dict[str, Any], Floats | None, str]]:
    """The schemes that suit the data, the safest first, each with its groups and its reason."""
    stratified = "Each fold has the same share of positives."
    for name, groups in dataset.repeated_ids.items():
        column = _reference(dataset, numbered(dataset.reading.names).index(name))
        why = f"Rows that share a {name!r} stay on one side of each split."
        yield {"scheme": "group", "column": column}, groups, why
        stratified += f" Too few values of {name!r} have positives to split by them."
    twins = groups_of_identical_rows(dataset.rows.X)
    if (repeats := len(twins) - int(twins.max()) - 1) >= MANY_TWINS * len(twins):
        why = f"{repeats:,} rows repeat another, so identical rows stay on one side of each split."
        yield {"scheme": "group"}, twins, why
    yield {"scheme": "stratified"}, None, stratified


def _time_advice(dataset: Dataset) -> list[str]:
    dates = [column.name for column in dataset.rows.columns if column.kind == "date"]
    if not dates:
        return []
    section = _yaml({"scheme": "time", "column": dates[0]})
    return ["# To test only on rows later than those trained on, use instead:", f"# cv: {section}"]


def _reference(dataset: Dataset, position: int) -> str | int:
    """A column's name, if it has one of its own; else its number."""
    names = dataset.reading.names
    unique = dataset.reading.named and names.count(names[position]) == 1
    return names[position] if unique else position + 1


def _one_or_list(items: tuple[str, ...]) -> str | list[str]:
    return items[0] if len(items) == 1 else list(items)


def _yaml(value: Any) -> str:
    """`value` on one line, quoted where YAML would misread it."""
    options: dict[str, Any] = {"allow_unicode": True, "width": math.inf, "sort_keys": False}
    text = yaml.safe_dump([value], default_flow_style=True, **options)
    if len(text.splitlines()) > 1:
        text = yaml.safe_dump([value], default_flow_style=True, default_style='"', **options)
    return text.strip()[1:-1]


def _comment(text: str) -> list[str]:
    return textwrap.wrap(text, 94, initial_indent="# ", subsequent_indent="# ")
