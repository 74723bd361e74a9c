"""The user's own metrics: functions written like scikit-learn's."""

import inspect
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from imbalance_cli.errors import InputError, WorkFailed
from imbalance_cli.methods.external.plugins import Origin, Plugins, explain
from imbalance_cli.metrics import Decisions, Metric, find_metric
from imbalance_cli.rows import Rows


@dataclass(frozen=True)
class OwnMetric(Metric):
    inputs: tuple[str, ...]  # the fields of `Decisions` that follow the true labels
    fingerprint: str
    plugins: Plugins = field(repr=False, compare=False)

    def of(self, rows: Rows, decisions: Decisions) -> float:
        decisions = decisions._replace(labels=decisions.labels.astype(np.int64))
        arguments = [getattr(decisions, name).copy() for name in self.inputs]
        try:
            with self.plugins.running():
                rating = float(self.plugins.load(self.name)(rows.y.copy(), *arguments))
        except Exception as error:
            raise WorkFailed(f"the metric {self.name} failed: {explain(error)}") from error
        if not np.isfinite(rating):
            raise WorkFailed(f"the metric {self.name} returned {rating}")
        return rating


def load_metric(typed: str, base: Path, objects: Mapping[str, Any] | None = None) -> Metric:
    """Any metric by its name: a built-in one, or the user's own."""
    origin, name = Origin(base, objects or {}), typed.strip()
    if not (name in origin.objects or re.search(r":|[^\W\d]\w*\.[^\W\d]", name)):
        return find_metric(typed)
    plugins = Plugins([name], origin)
    with plugins.running():
        function = plugins.load(name)
        in_metrics = re.match(r"(sklearn|imblearn)\.metrics\b", name)
        trusted = plugins.is_users(name) or in_metrics or _arguments(function)[:1] == ["y_true"]
    arguments = _arguments(function)
    if not trusted or not 2 <= len(arguments) <= 4 or inspect.isclass(function):
        raise InputError(f"{name} is not a metric: a function such as f(y_true, y_pred)")
    words = re.findall(r"[a-z]+", getattr(function, "__name__", "").lower())
    # Before scikit-learn 1.8, log_loss called its probabilities y_pred.
    renamed = {"y_pred": "y_proba"} if in_metrics and "log" in words and "loss" in words else {}
    inputs = tuple(
        _input(name, renamed.get(argument, argument), i) for i, argument in enumerate(arguments[1:])
    )
    is_loss = bool({"loss", "error", "cost"} & {*words}) and words[-1] != "score"
    lower = not getattr(function, "greater_is_better", not is_loss)
    reads: Any = next(kind for kind in ("probabilities", "scores", "labels") if kind in inputs)
    return OwnMetric(name, reads, inputs, plugins.fingerprint, plugins, lower_is_better=lower)


def _arguments(function: Any) -> list[str]:
    """The first two, and any others that have no default."""
    try:
        listed = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return []
    named = [one for one in listed if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]
    return [one.name for i, one in enumerate(named) if i < 2 or one.default is one.empty]


def _input(metric: str, argument: str, position: int) -> str:
    if "prob" in argument.lower():
        return "probabilities"
    if re.search("score|decision", argument.lower()):
        return "scores"
    if position and not re.search("pred|label", argument.lower()):
        raise InputError(f"{metric} needs {argument}; call it from a function of your own")
    return "labels"
