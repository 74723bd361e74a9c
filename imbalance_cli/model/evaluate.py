"""A saved model's metrics on labelled rows, beside what cross-validation promised."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from imbalance_cli.config.schema import ReadOptions
from imbalance_cli.errors import InputError, Notify
from imbalance_cli.methods.external.metric import load_metric
from imbalance_cli.metrics import Counts, Decisions, Metric, find_metric
from imbalance_cli.metrics.counts import CountMetric, confusion
from imbalance_cli.model.saved import Estimate, SavedModel, joined
from imbalance_cli.model.scoring import Scoring, within_cap
from imbalance_cli.rows import Rows
from imbalance_cli.words import counted

ALWAYS_SHOWN = ("f1", "precision", "recall")  # any record gives them, whatever its config says

Report = dict[str, Any]  # as `--format json` prints it


def evaluation(
    scoring: Scoring, data: Path, read: ReadOptions | None, trust: Sequence[str]
) -> Report:
    model, notify = scoring.model, scoring.notify
    rows, decisions = _decided(scoring, data, read)
    # Another decision than the stored one was never cross-validated.
    background = model.background
    promised = {e.metric: e for e in background.estimates} if background else {}
    metrics = {}
    for name, metric in _metrics(model, trust, notify).items():
        stands = not scoring.override or metric.reads in ("scores", "probabilities")
        value = _value(metric, rows, decisions, notify)
        metrics[name] = _beside(value, promised.get(name) if stands else None)
    report: Report = {"method": model.method, "rows": len(rows)}
    if rows.several_classes:
        report |= {"classes": list(rows.classes)}
        report |= {"confusion": confusion(rows, decisions.labels).tolist()}
    else:
        counts = Counts(*map(int, Counts.of(rows.is_positive, decisions.labels == 1)))
        report |= {"positives": counts.tp + counts.fn, "alerts": counts.tp + counts.fp}
        report |= counts._asdict()
    return report | {"metrics": metrics, "drift": scoring.drift.notices()}


def _decided(scoring: Scoring, data: Path, read: ReadOptions | None) -> tuple[Rows, Decisions]:
    """The labelled rows. The others count towards a cap, as they did in `predict`."""
    parts, decisions, has_label = [], [], [np.empty(0, bool)]
    for chunk, decided, _ in scoring.chunks(data, (), read, labelled=True):
        parts.append(chunk.rows.without_features())
        decisions.append(decided)
        has_label.append(chunk.has_label)
    known = np.concatenate(has_label)
    if not known.any():
        raise InputError(f"{data} has no labelled row; use `imbx predict` until the labels are in")
    if unlabelled := int(np.sum(~known)):
        scoring.notify(f"{data}: left out {counted(unlabelled, 'row')} without a label")
    whole: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts])[known]
        for name in ("X", "y", "time", "missed", "alert")
        if getattr(parts[0], name) is not None
    }
    scores, labels, chances = within_cap(joined(decisions), scoring.cap.alerts(), 0)
    chances = None if chances is None else chances[known]
    return replace(parts[0], **whole), Decisions(scores[known], labels[known], chances)


def _metrics(model: SavedModel, trust: Sequence[str], notify: Notify) -> dict[str, Metric]:
    configured = model.background.metrics if model.background else ["f1", "average-precision"]
    metrics = {}
    for name in dict.fromkeys([*configured, *ALWAYS_SHOWN]):
        if (metric := find_metric(name)).reads == "clock":
            continue
        if type(metric) is not Metric:  # the user's own has only its name so far
            metrics[name] = metric
        elif typed := [one for one in trust if Path(one).name == Path(name).name]:
            metrics[name] = load_metric(typed[0], Path())
        else:
            notify(f"{name} is left out, as it is code from outside imbx; add --trust {name}")
    return metrics


def _value(metric: Metric, rows: Rows, decisions: Decisions, notify: Notify) -> float | None:
    if metric.needs_costs and (rows.missed is None or rows.alert is None):
        notify(f"{metric.name} is left out, since the file lacks the column of a cost")
    elif metric.reads == "scores" and np.count_nonzero(rows.class_sizes) < 2:
        notify(f"{metric.name} is left out, since every row has the same class")
    elif rows.several_classes and isinstance(metric, CountMetric):
        seen = np.union1d(rows.y, decisions.labels)  # a class that is absent is no failure
        return float(metric.of_confusion(confusion(rows, decisions.labels)[np.ix_(seen, seen)]))
    else:
        return float(metric.of(rows, decisions))
    return None


def _beside(value: float | None, estimate: Estimate | None) -> Report:
    promised = estimate and {
        "mean": estimate.mean,
        "std": estimate.std,
        "splits": estimate.splits,
        "rows": estimate.rows,
    }
    return {"value": value, "cross_validation": promised}
