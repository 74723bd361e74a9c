"""The metrics, by name."""

import re

from imbalance_cli.errors import InputError, suggest
from imbalance_cli.metrics import counts, probabilities, ranking
from imbalance_cli.metrics.base import Decisions, Metric
from imbalance_cli.metrics.counts import F1, CountMetric, Counts, f_measure
from imbalance_cli.metrics.savings import SAVINGS

__all__ = ["F1", "NAMES", "CountMetric", "Counts", "Decisions", "Metric", "find_metric"]

_TIMES = [Metric(name, "clock", lower_is_better=True) for name in ("fit-time", "predict-time")]
_NAMED = {
    metric.name: metric
    for metric in (*counts.METRICS, *ranking.METRICS, *probabilities.METRICS, SAVINGS, *_TIMES)
}
NAMES = ("f1", "f2", "f0.5", *_NAMED, "precision@1%", "recall@100")
# file.py:function, package.function, or a function given from Python, which is named with ().
_OWN = re.compile(r":|\(\)$|^[A-Za-z_]\w*(\.[A-Za-z_]\w*)+$")


def find_metric(typed: str) -> Metric:
    """The user's own is only named here; `methods.external` loads it."""
    if _OWN.search(typed.strip()):
        return Metric(typed.strip(), "labels")
    name = re.sub(r" *@ *", "@", typed.strip().lower()).replace(" %", "%")
    name = re.sub(r"[ _]", "-", name)
    if name in ("f-measure", "f1-score"):
        return F1
    if (match := re.fullmatch(r"f(\d{1,3}(\.\d{1,4})?)", name)) and (beta := float(match[1])):
        return f_measure(beta)
    if match := re.fullmatch(r"(precision|recall)@(\d{1,9}(?:\.\d{1,6})?)(%?)", name):
        return ranking.at_the_top(match[1], float(match[2]), per_cent=bool(match[3]))
    if name not in _NAMED:
        raise InputError(f"unknown metric {typed!r}; {suggest(name, NAMES)}")
    return _NAMED[name]
