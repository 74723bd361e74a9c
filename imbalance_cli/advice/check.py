"""`imbx check`: how each file was read, what a method gets of it, and what would run."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from imbalance_cli.advice.giveaways import giveaways
from imbalance_cli.advice.leaks import entities_among_features, followed_counters
from imbalance_cli.advice.periods import event_time, rates_by_period, thins_out
from imbalance_cli.arrays import Floats
from imbalance_cli.column import Column
from imbalance_cli.config.schema import CV
from imbalance_cli.data.columns.ids import has_fractions, hints
from imbalance_cli.data.dataset import Dataset
from imbalance_cli.data.names import find_column, numbered
from imbalance_cli.preprocessing.encoding import encode
from imbalance_cli.report.text import aligned, one_line
from imbalance_cli.runner.datasets import PlannedDataset
from imbalance_cli.runner.plan import Plan
from imbalance_cli.words import counted, listing

MANY_COLUMNS = 40  # with more, neighbours of one kind share a line
_BECOMES = {"gap": "a 0/1 column for gaps", "rate": "rate of positives"}


def describe_plan(plan: Plan) -> str:
    tables = {planned.dataset: planned for planned in reversed(plan.datasets)}
    parts = [_table(planned, plan.config.cv) for planned in reversed(tables.values())]
    return "\n".join([*parts, *(f"{notice}\n" for notice in plan.passed_over), _size(plan)])


def _table(planned: PlannedDataset, cv: CV) -> str:
    data, rows = planned.dataset, planned.problem.rows
    becomes: list[Counter[str]] = [Counter() for _ in rows.columns]
    for column, role in encode(rows, cv, cv.seed).origins:
        becomes[column][role] += 1
    notes = [*_classes(planned), *data.notices, *_decisions(planned), *planned.twin_notices]
    notes += [*_warnings(data, cv), *_periods(data), *_merged(data)]
    columns = aligned(_columns(data, becomes) + _unused(data, cv.column))
    width = counted(sum(roles.total() for roles in becomes), "column")
    body = "\n".join(notes) + f"\n\n{columns}\nA method gets {width} of numbers.\n"
    title = f"{one_line(data.name)}: {len(rows):,} rows, {counted(len(rows.columns), 'feature')}"
    return f"{title}\n{textwrap.indent(body, '  ')}"


def _classes(planned: PlannedDataset) -> Iterator[str]:
    data, rows = planned.dataset, planned.dataset.rows
    shown = int(rows.class_sizes.argmin()) if rows.several_classes else 1
    for label in range(len(rows.classes)) if rows.several_classes else [1]:
        size, name = rows.class_sizes[label], rows.classes[label]
        yield f"target {data.target!r}: {size:,} ({size / len(rows):.1%}) are {name!r}"
    per_fold = [str(np.sum(rows.y[split.test] == shown)) for split in planned.splits]
    what = f"rows of {rows.classes[shown]!r}" if rows.several_classes else "positives"
    yield f"{what} per test fold: {', '.join(per_fold[:15])}{', …' * (len(per_fold) > 15)}"


def _decisions(planned: PlannedDataset) -> Iterator[str]:
    rows, reading = planned.dataset.rows, planned.dataset.reading
    if rows.missed is not None:
        yield (
            f"costs: {reading.missed} for a missed positive "
            f"({rows.missed[rows.is_positive].sum():,.2f} for them all), {reading.alert} an alert"
        )
    if planned.problem.budget:
        yield f"budget of alerts: {planned.problem.budget}"


def _warnings(data: Dataset, cv: CV) -> Iterator[str]:
    names, telling = [column.name for column in data.rows.columns], giveaways(data)
    for name, strength in telling.items():
        yield (
            f"warning: {name!r} alone gives away the label (MCC {strength:.2f}); `drop:` it if it "
            "is not known when a row is scored"
        )
    for i in entities_among_features(data.rows)[:1] if cv.scheme != "group" else ():
        yield (
            f"warning: rows that share a value of {names[i]!r} nearly always share their label; "
            "if it names a person or a thing, make it the `cv.column` of the scheme `group`"
        )
    for i in followed_counters(data.rows) if cv.scheme != "time" else ():
        yield f"warning: the label follows {names[i]!r}; `drop:` it if it only orders the rows"


def _periods(data: Dataset) -> Iterator[str]:
    rows, column, times = data.rows, data.reading.time, data.rows.time
    if column is None and (when := event_time(rows)) is not None:
        column, times = rows.columns[when], rows.X[:, when]
        yield f"{column.name!r} looks like each row's time; the scheme `time` tests on later rows"
    if column is None or times is None or rows.several_classes:
        return
    times, positive = times[~np.isnan(times)], rows.is_positive[~np.isnan(times)]
    if column.kind == "date":
        yield f"positives {rates_by_period(times, positive)}"
    if rates := thins_out(times, positive):
        yield (
            f"warning: positives thin out at the end, from {rates[0]:.1%} to {rates[1]:.1%}; if "
            "labels arrive late, remove the latest rows, and set `cv.gap` to the delay"
        )


def _merged(data: Dataset) -> Iterator[str]:
    for name, values in sorted(data.merged.items()):
        shown = "; ".join(" = ".join(repr(text[:40]) for text in each[:4]) for each in values[:5])
        yield f"merged as one value in {name!r}: {shown}{'; …' * (len(values) > 5)}"


def _columns(data: Dataset, becomes: list[Counter[str]]) -> list[list[str]]:
    described = [
        [column.name, column.kind, _details(column, values, roles)]
        for column, values, roles in zip(data.rows.columns, data.rows.X.T, becomes, strict=True)
    ]
    if len(described) <= MANY_COLUMNS:
        return described
    lines = []
    for (kind, details), group in groupby(described, key=lambda line: (line[1], line[2])):
        if len(run := list(group)) > 3:
            run = [[f"{run[0][0]} … {run[-1][0]}", kind, f"{len(run):,} columns {details}"]]
        lines += run
    return lines


def _details(column: Column, values: Floats, roles: Counter[str]) -> str:
    details = [f"in {column.unit}" if column.unit else ""]
    if column.kind == "date":
        first, last = np.floor(np.nanpercentile(values, [0, 100])).astype("M8[D]")
        details += [f"{first} to {last}", column.dates or ""]
    if column.kind == "category":
        details.append(listing(column.levels, 3))
    if missing := np.count_nonzero(np.isnan(values)):
        details.append(f"{missing:,} missing")
    if column.kind == "number" and _may_be_codes(column, values[~np.isnan(values)]):
        details.append("if these are codes, list it under `categorical:`")
    said = "; ".join(filter(None, details))
    return said if [*roles] == ["value"] else f"{said} → {_becomes(column, roles)}".strip()


def _becomes(column: Column, roles: Counter[str]) -> str:
    names = _BECOMES | {"value": "its place in time" if column.kind == "date" else "its value"}
    parts = [names.get(role, role) + f" ({n} columns)" * (n > 1) for role, n in roles.items()]
    return ", ".join(parts) or "nothing"


def _may_be_codes(column: Column, values: Floats) -> bool:
    if column.unit or has_fractions(values) or hints(column.name, "measure", "time"):
        return False
    distinct = np.unique(values)
    far_apart = distinct[0] >= 100 and np.ptp(distinct) > 20 * len(distinct)
    scattered = far_apart and 10 * len(distinct) < len(values) and np.mean(distinct % 10 == 0) < 0.5
    return len(distinct) > 2 and bool(scattered or hints(column.name, "id", "category"))


def _unused(data: Dataset, split_column: str | None) -> list[list[str]]:
    names, reasons = numbered(data.reading.names), dict(data.left_out)
    if split_column is not None:
        reasons[names[find_column(split_column, data.reading.names, data.name)]] = "splits the rows"
    used = {names[data.reading.target], *(column.name for column in data.rows.columns)}
    return [
        [name, "left out", reasons.get(name, "under `drop:`")] for name in names if name not in used
    ]


def _size(plan: Plan) -> str:
    splits = sum(len(planned.splits) for planned in plan.datasets)
    scheme = "given" if all(each.given_splits for each in plan.datasets) else plan.config.cv.scheme
    title = (
        f"The run: {counted(len(plan.datasets), 'dataset')}, "
        f"{counted(len(plan.methods), 'method')}, {counted(splits, f'{scheme} split')}; "
        f"tuned for {plan.metrics[0].name}"
    )
    fits = [[m.name, f"at most {counted(plan.fits(m), 'fit')}"] for m in plan.methods]
    return f"{title}\n{textwrap.indent(aligned(fits), '  ')}"
