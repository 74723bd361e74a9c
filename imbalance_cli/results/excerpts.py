"""What a command is asked to show: which experiments, which of their cells, by which metrics."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from imbalance_cli.errors import InputError, Notify, suggest
from imbalance_cli.metrics import Metric
from imbalance_cli.results.combine import merged
from imbalance_cli.results.record import Record
from imbalance_cli.results.selection import (
    less_spelling,
    matching,
    method_aliases,
    narrowed,
    one_method,
    parts_of,
)
from imbalance_cli.results.store import TIMES_FILE, read_records
from imbalance_cli.results.summary import MeanTable, summarise

EVERY_METRIC = "all"


@dataclass(frozen=True)
class Selection:
    """The options that `table`, `compare` and `report` share, as they were typed."""

    metrics: Sequence[str] = ()
    methods: Sequence[str] = ()
    datasets: Sequence[str] = ()
    control: str | None = None
    by: str | None = None  # "classifier" or "strategy"

    @property
    def metric_names(self) -> list[str]:
        return [name.strip() for typed in self.metrics for name in typed.split(",")]


@dataclass(frozen=True)
class Excerpt:
    """The methods that are ranked together."""

    record: Record
    metrics: list[Metric]
    control: str | None
    group: str | None  # under `--by`, the classifier or strategy that they share
    with_all_groups: Record

    @cached_property
    def tables(self) -> list[MeanTable]:
        return [summarise(self.record, metric) for metric in self.metrics]


def read_excerpts(
    paths: Sequence[Path], selection: Selection, notify: Notify, with_scores: bool = False
) -> dict[Path, list[Excerpt]]:
    """By folder. Several paths are merged; the experiments under one path stay apart."""
    records = {f: r for path in paths for f, r in read_records(path, with_scores).items()}
    if len(paths) > 1 and len(records) > 1:
        records = {next(iter(records)): merged(list(records.values()), notify)}
    excerpts, refusals = {}, {}
    for folder, record in records.items():
        try:
            excerpts[folder] = _excerpts(record, selection, notify)
        except InputError as error:
            refusals[folder] = str(error)
    if not excerpts:
        raise InputError(f"{', '.join(map(str, paths))}: {next(iter(refusals.values()))}")
    for folder, why in refusals.items():
        notify(f"Skipped {folder}: {why}")
    return excerpts


def _excerpts(record: Record, selection: Selection, notify: Notify) -> list[Excerpt]:
    aliases = method_aliases(record.manifest.methods)
    series = {
        d.name: [d.table, d.variant.of if d.variant else ""] for d in record.datasets.values()
    }
    methods = matching(selection.methods, record.methods, "method", aliases)
    datasets = matching(selection.datasets, record.datasets, "dataset", series)
    if selection.by:
        groups = _groups(record, methods, selection, notify)
    else:
        control = selection.control and one_method(selection.control, record.methods, aliases)
        groups = [(None, methods, control)]
    whole = narrowed(record, [*methods, *(control or "" for *_, control in groups)], datasets)
    excerpts = []
    for group, members, control in groups:
        part = narrowed(record, [*members, control or ""], datasets)
        excerpts.append(
            Excerpt(part, _metrics(part, selection.metric_names), control, group, whole)
        )
    return excerpts


def _groups(
    record: Record, methods: list[str], selection: Selection, notify: Notify
) -> list[tuple[str | None, list[str], str | None]]:
    """Each group's name, methods and control. By classifier, the control is a strategy."""
    by = selection.by or ""
    other = "strategy" if by == "classifier" else "classifier"
    parts = parts_of(record.manifest.methods)
    group_of, role_of = parts[by], parts[other]
    typed, roles = selection.control, dict.fromkeys(role_of.values())
    role = typed and (role_of.get(typed) or _as_spelled(typed, roles))
    if typed and not role:
        raise InputError(f"--control {typed!r} is no method or {other}; {suggest(typed, roles)}")

    groups: list[tuple[str | None, list[str], str | None]] = []
    for group in dict.fromkeys(group_of[name] for name in methods):
        fitting = [n for n in record.methods if (group_of[n], role_of[n]) == (group, role)]
        control = typed if typed in fitting else fitting[0] if len(fitting) == 1 else None
        if typed and not control:
            notify(f"{group} has no one method with {role}, so it is shown without a control.")
        groups.append((group, [name for name in methods if group_of[name] == group], control))
    return groups


def _as_spelled(typed: str, roles: Iterable[str]) -> str | None:
    return next((role for role in roles if less_spelling(role) == less_spelling(typed)), None)


def _metrics(record: Record, typed: list[str]) -> list[Metric]:
    configured = record.protocol.metrics
    names = configured if typed == [EVERY_METRIC] else typed or configured[:1]
    metrics = {metric.name: metric for metric in map(record.metric, names)}
    for name, metric in metrics.items():
        if record.gives(metric):
            continue
        if metric.reads == "clock":
            raise InputError(
                f"it has no {name}, as its {TIMES_FILE} is missing, damaged or of another run; "
                "run the config again"
            )
        raise InputError(f"it has no {name}; add it to the config's metrics and run again")
    return list(metrics.values())
