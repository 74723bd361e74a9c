"""Obtained beside published, cell by cell."""

from collections.abc import Sequence
from math import isnan, nan
from typing import NamedTuple

from imbalance_cli.data.names import matches
from imbalance_cli.errors import InputError
from imbalance_cli.metrics import find_metric
from imbalance_cli.report.means import Stated
from imbalance_cli.report.text import aligned, paragraph
from imbalance_cli.results.record import DIGITS
from imbalance_cli.results.summary import MEAN, Cell, MeanTable
from imbalance_cli.words import counted


class Check(NamedTuple):
    published: Stated
    obtained: Cell | None

    @property
    def verdict(self) -> str:
        """In capitals if it fails the verification."""
        if self.obtained is None:
            return "MISSING"
        if not self.obtained.done:
            return self.obtained.status.upper()
        if isnan(self.published.tolerance):
            return "not checked"
        gap = round(abs(self.obtained.mean - self.published.mean), DIGITS)
        return "ok" if gap <= self.published.tolerance else "DIFFERS"

    @property
    def fails(self) -> bool:
        return self.verdict.isupper()


def verify(table: MeanTable, published: Sequence[Stated]) -> list[Check]:
    for stated in published:
        if isnan(stated.mean) or stated.tolerance < 0:
            raise InputError(f"{stated.place}: give a mean, and a tolerance that is not negative")
        if stated.metric and find_metric(stated.metric).name != table.metric:
            raise InputError(f"{stated.place} is not {table.metric}; add --metric {stated.metric}")
    whole = len(table.complete) == len(table.rows)  # or else MEAN is not the one published
    means = table.mean_row if whole else [Cell(status="unfinished")] * len(table.methods)
    datasets, rows = [*table.rows, MEAN], [*table.rows.values(), means]

    def obtained(stated: Stated) -> Cell | None:
        row, column = matches(stated.dataset, datasets), matches(stated.method, table.methods)
        return rows[row[0]][column[0]] if len(row) == len(column) == 1 else None

    return [Check(stated, obtained(stated)) for stated in published]


def render_checks(checks: Sequence[Check]) -> str:
    head = ["dataset", "method", "obtained", "published", "gap", "tolerance", ""]
    return aligned([head, *map(_row, checks)]) + "\n" + paragraph(_outcome(checks))


def _row(check: Check) -> list[str]:
    stated, cell = check
    mean = cell.mean if cell else nan
    return [
        stated.dataset,
        stated.method,
        "-" if isnan(mean) else f"{mean:.4f}",
        f"{stated.mean:.4f}",
        "-" if isnan(mean) else f"{mean - stated.mean:+z.4f}",
        "-" if isnan(stated.tolerance) else f"{stated.tolerance:g}",
        check.verdict,
    ]


def _outcome(checks: Sequence[Check]) -> str:
    verdicts = [check.verdict for check in checks]
    within, differing = verdicts.count("ok"), verdicts.count("DIFFERS")
    failing = sum(check.fails for check in checks)
    parts = {
        "out of tolerance": differing,
        "missing from the results": failing - differing,
        "shown but not checked": verdicts.count("not checked"),
    }
    rest = "".join(f", {count} {what}" for what, count in parts.items() if count)
    opening = "Not verified" if failing else "Verified" if within else "Nothing was checked"
    return f"{opening}: {counted(within, 'cell')} within tolerance{rest}."
