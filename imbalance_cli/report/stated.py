"""The part of a file of means that `compare` is asked about."""

from dataclasses import replace
from pathlib import Path

from imbalance_cli.errors import InputError
from imbalance_cli.metrics import find_metric
from imbalance_cli.report.means import read_tables
from imbalance_cli.results.excerpts import EVERY_METRIC, Selection
from imbalance_cli.results.selection import matching, one_method
from imbalance_cli.results.summary import MeanTable


def select_stated(path: Path, selection: Selection) -> list[tuple[MeanTable, str | None]]:
    """Each table, with its control."""
    if selection.by:
        raise InputError(f"{path} does not name each {selection.by}; use --methods instead of --by")
    selected = []
    for metric in [name for name in selection.metric_names if name != EVERY_METRIC] or [""]:
        for table in read_tables(path, metric or None):
            control = selection.control and one_method(selection.control, table.methods)
            picked = [*matching(selection.methods, table.methods, "method"), control]
            methods = [method for method in table.methods if method in picked]
            part = table.part(methods, matching(selection.datasets, table.rows, "dataset"))
            name = table.metric or metric
            part = replace(part, metric=name, lower_is_better=_lower_is_better(name))
            selected.append((part, control))
    return selected


def _lower_is_better(name: str) -> bool:
    try:
        return find_metric(name).lower_is_better
    except InputError:  # another tool's metric
        return False
