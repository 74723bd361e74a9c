"""How a metric is named in print, and how its values are written."""

import re
from collections.abc import Callable, Iterable, Sequence
from math import floor, isnan, log10

from imbalance_cli.report.tabular import ShownCell
from imbalance_cli.results.record import TIMES
from imbalance_cli.results.summary import Cell

Writer = Callable[[float], str]
CAPPED_MARK = "†"
_LARGE = 100  # from here on a metric is an amount, whose decimals tell nothing
_SMALL = ("brier", "log-loss")  # with a rare class, methods differ in the fourth decimal
_IN_PRINT = {
    "g-mean": "G-mean",
    "brier": "Brier score",
    "fit-time": "fit time (s)",
    "predict-time": "predict time (s)",
}


def in_print(metric: str) -> str:
    """A metric's name as a paper would write it."""
    if re.fullmatch(r"f[\d.]+|mcc|roc-auc", metric):
        metric = metric.upper()
    return _IN_PRINT.get(metric, metric if ":" in metric else metric.replace("-", " "))


def writer(metric: str, values: Iterable[float]) -> Writer:
    """Three decimals; none for large amounts; three digits for times, which vary a millionfold."""
    if metric in TIMES:
        return lambda value: f"{value:z.{min(6, max(0, 2 - floor(log10(abs(value) or 1))))}f}"
    usual = 4 if metric in _SMALL else 3
    decimals = 0 if any(abs(value) >= _LARGE for value in values) else usual
    return lambda value: f"{value:z.{decimals}f}"


def ranked_entries(cells: Sequence[Cell], write: Writer, lower_is_better: bool) -> list[ShownCell]:
    # Places follow the digits shown, so that cells which read the same are marked the same.
    shown = [write(cell.mean) if cell.done else cell.status for cell in cells]
    done = {text for text, cell in zip(shown, cells, strict=True) if cell.done}
    levels = sorted(done, key=float, reverse=not lower_is_better) if len(cells) > 1 else []
    places = dict(zip(levels, (1, 2), strict=False))
    return [
        ShownCell(
            text,
            "" if isnan(cell.std) else f"({write(cell.std)})",
            places.get(text, 0),
            CAPPED_MARK * cell.capped,
        )
        for text, cell in zip(shown, cells, strict=True)
    ]


def p_value(p: float | None) -> str:
    """For a narrow column."""
    return "-" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def per_cent(share: float) -> str:
    """With a decimal only where it matters."""
    return f"{share:.0%}" if share >= 0.1 or not share else f"{100 * share:.2g}%"
