"""`imbx init`: a first config for a data file."""

import io
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
from ruamel.yaml import YAML

from imbalance_cli.advice.classes import proposed_positives
from imbalance_cli.advice.giveaways import giveaways
from imbalance_cli.advice.leaks import followed_counters
from imbalance_cli.advice.protocol import propose
from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.dataset import Dataset
from imbalance_cli.data.labels import Labels
from imbalance_cli.data.load import load_datasets
from imbalance_cli.data.names import find_column, numbered
from imbalance_cli.words import listing

METHODS = {
    "3-NN": "a plain baseline",
    "gamma-knn": "neighbours, with the positives brought closer",
    "threshold+logistic": "a linear model, with a tuned cut",
    "auto": "several families of models, averaged",
}


def starter_config(spec: DatasetSpec) -> tuple[str, tuple[str, ...]]:
    """A commented config for the file of `spec`, and notices about how that file was read."""
    spec, dataset = _with_classes(spec)
    names = dataset.reading.names
    categories, numbers = (
        {numbered(names)[find_column(typed, names, dataset.name)] for typed in stated}
        for stated in (spec.categorical, spec.numeric)
    )
    scheme, folds = propose(dataset, categories)
    cv: dict[str, Any] = {"scheme": scheme.name}
    cv |= {"column": _reference(dataset, scheme.column)} if scheme.column else {}
    features = [column.name for column in dataset.rows.columns]
    counters = [features[i] for i in followed_counters(dataset.rows) if scheme.name != "time"]
    counters = [name for name in counters if name not in {*numbers, scheme.column}]
    if not set(features) - {*counters, scheme.column}:
        counters = []
    last_metric = "g-mean" if spec.multiclass else "average-precision"
    lines = [
        *_comment(_where_to_save(spec)),
        "# `imbx check FILE` says how the data is read; `imbx run FILE` compares the methods.",
        "",
        "datasets:",
        *_dataset_lines(spec, dataset, counters, keeps_ids=scheme.column is not None),
        "",
        "preprocess: standard  # or minmax, unit-norm, none",
        "",
        "methods:  # `imbx list` has more",
        *(f"  - {name:20}# {about}" for name, about in METHODS.items()),
        "",
        f"metrics: [f1, precision, recall, {last_metric}]  # the first is the one tuned for",
        "",
        *_comment(scheme.why),
        f"cv: {_yaml(cv | {'folds': folds})}",
    ]
    return "\n".join(lines) + "\n", dataset.notices


def _with_classes(spec: DatasetSpec) -> tuple[DatasetSpec, Dataset]:
    """`spec` with its `positive` or `multiclass`, stated or else proposed; and its dataset."""
    if spec.positive or spec.multiclass:
        tasks = load_datasets(spec, Path(), CV())
        return spec, min(tasks, key=lambda task: task.rows.class_sizes.min())
    spec = msgspec.structs.replace(spec, multiclass=True)
    (dataset,) = load_datasets(spec, Path(), CV())
    if not (positive := proposed_positives(dataset.rows)):
        return spec, dataset
    labels = Labels(dataset.rows.classes, dataset.rows.y, dataset.target)
    (task,) = labels.tasks(dataset.name, positive, multiclass=False)
    dataset = replace(dataset, notices=dataset.notices[1:]).labelled(task, [task.notice])
    return msgspec.structs.replace(spec, multiclass=False, positive=positive), dataset


def _where_to_save(spec: DatasetSpec) -> str:
    if all(Path(path).is_absolute() for path in spec.path):
        return "Save this file anywhere."
    return "Save this file in the folder where you ran `imbx init`: its paths start from there."


def _dataset_lines(
    spec: DatasetSpec, dataset: Dataset, counters: list[str], keeps_ids: bool
) -> list[str]:
    y, reading = dataset.rows.is_positive, dataset.reading
    share = f"{y.sum():,} of {len(y):,} rows ({y.mean():.1%})"
    positive = f"positive: {_yaml(_one_or_list(spec.positive))}  # {share}"
    lines = [
        f"path: {_yaml(_one_or_list(spec.path))}",
        f"target: {_yaml(_reference(dataset, numbered(reading.names)[reading.target]))}",
        "multiclass: true" if spec.multiclass else positive,
    ]
    if len(reading.labels) > 2:
        lines += _comment(
            f"The labels are {listing(list(reading.labels), 30)}. `positive:` takes one, a list, "
            "or `each`; `multiclass: true`, in its place, tells them all apart."
        )
    if counters:
        lines += _comment(
            f"The label follows {listing(counters)}, which only counts the rows or gives their "
            "order. If it is a real measure, take it out of `drop:`."
        )
    stated = {key: list(getattr(spec, key)) for key in ("drop", "categorical", "numeric")}
    stated["drop"] += [_reference(dataset, name) for name in counters]
    lines += [f"{k}: {_yaml(v)}" for k, v in (stated | {"read": reading.options}).items() if v]
    for reason, names in dataset.left_out_by_reason.items():
        if names := [name for name in names if not (keeps_ids and name in dataset.repeated_ids)]:
            lines += _comment(f"Left out ({reason}): {listing(names)}.")
    if telling := [name for name in giveaways(dataset) if name not in counters]:
        lines += _comment(
            f"The label is given away by {listing(telling)}. List under `drop:` whatever is not "
            "known when a row is scored."
        )
    return [f"  - {lines[0]}", *(f"    {line}" for line in lines[1:])]


def _reference(dataset: Dataset, name: str) -> str | int:
    """A column's name, if it has one of its own; else its number."""
    names = dataset.reading.names
    unique = dataset.reading.named and names.count(name) == 1
    return name if unique else numbered(names).index(name) + 1


def _one_or_list(items: tuple[str, ...]) -> str | list[str]:
    return items[0] if len(items) == 1 else list(items)


def _yaml(value: Any) -> str:
    """`value` on one line, quoted wherever a reader of YAML 1.1 or 1.2 would misread it."""
    for style in (None, '"'):  # only double quotes can hold a line break on one line
        writer: Any = YAML(typ="safe", pure=True)
        stream = io.StringIO()
        writer.version, writer.width, writer.default_flow_style = (1, 1), 10**9, True
        writer.default_style, writer.representer.sort_base_mapping_type_on_output = style, False
        writer.dump([value], stream)
        if len((text := stream.getvalue().partition("--- ")[2].strip()).splitlines()) == 1:
            break
    inside = text[1:-1]  # in a list, a single pair goes without its braces
    return f"{{{inside}}}" if isinstance(value, dict) and len(value) == 1 else inside


def _comment(text: str) -> list[str]:
    return textwrap.wrap(text, 94, initial_indent="# ", subsequent_indent="# ")
