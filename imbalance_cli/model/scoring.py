"""One pass of a saved model over new rows, as `predict` and `evaluate` both make it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from imbalance_cli.arrays import Ints
from imbalance_cli.config.schema import ReadOptions
from imbalance_cli.errors import InputError, Notify
from imbalance_cli.metrics import Decisions
from imbalance_cli.model.alert_cap import AlertCap
from imbalance_cli.model.drift import Drift
from imbalance_cli.model.new_rows import Chunk, read_chunks
from imbalance_cli.model.saved import SavedModel
from imbalance_cli.rows import Rows

TOO_OLD = (
    "this model is of format 1, which holds no probabilities, reasons, drift checks or estimate; "
    "run `imbx fit` again to get them"
)


@dataclass(frozen=True)
class Override:
    """What replaces the stored decision, with its budget. With both, a row must meet both."""

    top: int | None = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        if self.top is not None and not (self.top >= 1 and self.top % 1 == 0):
            raise InputError(f"--top cannot be {self.top}; give a number of rows, from 1")
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise InputError(f"--threshold cannot be {self.threshold}; give a probability, 0 to 1")

    def __bool__(self) -> bool:
        return self.top is not None or self.threshold is not None


class Scoring:
    def __init__(self, model: SavedModel, override: Override, notify: Notify) -> None:
        if override and model.several_classes:
            raise InputError(
                "--top and --threshold need two classes; sort by a class's probability instead"
            )
        if override.threshold is not None and model.background is None:
            raise InputError(f"--threshold needs probabilities, but {TOO_OLD}")
        if override.top is None and override.threshold is not None:  # costs then decide nothing
            model = model.with_rule(replace(model.fitted.rule, by_gain=False))
        self.model, self.override, self.notify = model, override, notify
        self.cap = AlertCap(None if override else model.fitted.rule.budget, override.top)
        profiles = model.background.profiles if model.background else []
        self.drift = Drift(profiles, model.reading.columns)

    def chunks(
        self, data: Path | Any, keep: Sequence[str], read: ReadOptions | None, labelled: bool
    ) -> Iterator[tuple[Chunk, Decisions, Ints]]:
        """Each chunk, its decisions before any cap, and its rows that the cap may let pass."""
        threshold = self.override.threshold
        for chunk in read_chunks(data, self.model.reading, keep, read, labelled, self.notify):
            self._check_columns(chunk.rows, data if isinstance(data, Path) else "the DataFrame")
            self.drift.add(chunk)
            decisions = self.model.decide(chunk.rows)
            if self.override:
                wanted = np.ones(len(chunk.rows), np.int64)
                if threshold is not None:
                    wanted *= np.asarray(decisions.probabilities) >= threshold
                decisions = decisions._replace(labels=wanted)
            priority = self.model.fitted.rule.priority(chunk.rows, decisions)
            running = self.cap.add(decisions.labels == 1, priority, chunk.rows.time)
            yield chunk, decisions, running

    def _check_columns(self, rows: Rows, source: Path | str) -> None:
        """Refuse rows without a column that is no feature, but that the decision needs."""
        reading, budget = self.model.reading, self.cap.budget
        for cost, values in ((reading.missed, rows.missed), (reading.alert, rows.alert)):
            if self.model.fitted.rule.by_gain and values is None:
                raise InputError(f"{source}: the model needs the column {cost}, a cost; add it")
        if budget and budget.period and reading.time and rows.time is None:
            raise InputError(
                f"{source}: the budget of {budget} needs the column {reading.time.name!r}; "
                "add it, or give --top"
            )


def within_cap(decisions: Decisions, alerts: Ints | None, start: int) -> Decisions:
    """The `decisions` of the rows from `start` on, given the positions of the file's `alerts`."""
    if alerts is None:
        return decisions
    labels = decisions.labels * 0
    first, last = alerts.searchsorted([start, start + len(labels)])
    labels[alerts[first:last] - start] = 1
    return decisions._replace(labels=labels)
