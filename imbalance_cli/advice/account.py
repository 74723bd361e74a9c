"""`imbx check`: how each file was read, and what would run."""

import textwrap
from itertools import groupby

import numpy as np

from imbalance_cli.advice.giveaways import giveaways
from imbalance_cli.arrays import Floats
from imbalance_cli.column import Column
from imbalance_cli.data.dataset import Dataset
from imbalance_cli.data.names import find_column, listing, numbered
from imbalance_cli.preprocessing.encoding import FEW_VALUES
from imbalance_cli.report.text import aligned, counted, one_line
from imbalance_cli.runner.plan import Plan, Study

MANY_COLUMNS = 40  # with more, neighbours of one kind share a line


def account(plan: Plan) -> str:
    parts = [_study(study, plan.config.cv.column) for study in plan.studies]
    return "\n".join([*parts, _size(plan)])


def _study(study: Study, split_column: str | None) -> str:
    data, y = study.dataset, study.dataset.rows.is_positive
    per_fold = [str(data.rows.is_positive[split.test].sum()) for split in study.splits]
    notes = [
        f"target {data.target!r}: {y.sum():,} ({y.mean():.1%}) are {data.positive!r}",
        f"positives per test fold: {', '.join(per_fold[:15])}{', …' * (len(per_fold) > 15)}",
        *data.notices,
        *study.twin_notices,
        *(
            f"warning: {name!r} alone gives away the label (MCC {strength:.2f}); `drop:` it if "
            "it is not known when a row is scored"
            for name, strength in giveaways(data).items()
        ),
    ]
    body = "\n".join(notes) + "\n\n" + aligned(_columns(data) + _unused(data, split_column))
    title = f"{one_line(data.name)}: {len(y):,} rows, {counted(len(data.rows.columns), 'feature')}"
    return f"{title}\n{textwrap.indent(body, '  ')}"


def _columns(data: Dataset) -> list[list[str]]:
    described = [
        [column.name, column.kind, _details(column, values)]
        for column, values in zip(data.rows.columns, data.rows.X.T, strict=True)
    ]
    if len(described) <= MANY_COLUMNS:
        return described
    lines = []
    for (kind, details), group in groupby(described, key=lambda line: (line[1], line[2])):
        if len(run := list(group)) > 3:
            run = [[f"{run[0][0]} … {run[-1][0]}", kind, f"{len(run):,} columns {details}"]]
        lines += run
    return lines


def _details(column: Column, values: Floats) -> str:
    details = [f"in {column.unit}" if column.unit else ""]
    if column.kind == "date":
        first, last = (
            np.datetime64(int(day // 1), "D") for day in np.nanpercentile(values, [0, 100])
        )
        details += [f"{first} to {last}", column.dates or ""]
    if len(column.levels) > FEW_VALUES:
        details += [f"{len(column.levels):,} values, as rates"]
    elif column.levels:
        details += [listing(column.levels, 3)]
    if missing := np.count_nonzero(np.isnan(values)):
        details += [f"{missing:,} missing"]
    return "; ".join(filter(None, details))


def _unused(data: Dataset, split_column: str | None) -> list[list[str]]:
    names = numbered(data.reading.names)
    reasons = dict(data.left_out)
    if split_column is not None:
        reasons[names[find_column(split_column, data.reading.names, data.name)]] = "splits the rows"
    used = {names[data.reading.target], *(column.name for column in data.rows.columns)}
    return [
        [name, "left out", reasons.get(name, "under `drop:`")] for name in names if name not in used
    ]


def _size(plan: Plan) -> str:
    splits = sum(len(study.splits) for study in plan.studies)
    title = (
        f"The run: {counted(len(plan.studies), 'dataset')}, "
        f"{counted(len(plan.methods), 'method')}, "
        f"{counted(splits, f'{plan.config.cv.scheme} split')}; "
        f"tuned for {plan.metrics[0].name}"
    )
    fits = [[m.name, f"at most {counted(plan.fits(m), 'fit')}"] for m in plan.methods]
    return f"{title}\n{textwrap.indent(aligned(fits), '  ')}"
