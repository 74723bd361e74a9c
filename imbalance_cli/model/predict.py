"""The table that `predict` gives: a decision for each row, with its chance, gain and reasons."""

import csv
import pickle
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple, TextIO

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.config.schema import ReadOptions
from imbalance_cli.data.columns.cells import text_of
from imbalance_cli.errors import InputError
from imbalance_cli.metrics import Decisions
from imbalance_cli.metrics.savings import gains
from imbalance_cli.model.new_rows import Chunk
from imbalance_cli.model.reasons import Explainer, ordinary_class
from imbalance_cli.model.scoring import TOO_OLD, Scoring, within_cap
from imbalance_cli.spreadsheet import csv_cell

MOST_REASONS = 100

Output = list[list[str] | np.ndarray]  # columns of text, or of numbers


class _Scored(NamedTuple):
    """What a chunk needs once the cap is known."""

    kept: list[list[str]]
    decisions: Decisions
    gains: Floats
    suspects: Ints  # the rows that may need reasons
    X: Floats  # of the suspects
    typed: list[list[Any]]  # their cells, by column


class Predictor:
    def __init__(self, scoring: Scoring, keep: Sequence[str], reasons: int) -> None:
        model = scoring.model
        if reasons and model.background is None:
            raise InputError(f"--reasons cannot be given: {TOO_OLD}")
        if not 0 <= reasons <= MOST_REASONS:
            raise InputError(f"--reasons cannot be {reasons}; give 1 to {MOST_REASONS}")
        self.model, self.keep, self.reasons = model, list(dict.fromkeys(keep)), reasons
        self.scoring = scoring
        added = ["prediction", *self._figures(), *(f"reason_{n + 1}" for n in range(reasons))]
        if clashes := [name for name in keep if name in added]:
            raise InputError(f"--keep cannot be `{clashes[0]}`; rename that column")
        self.names = [*self.keep, *added]

    def _figures(self) -> list[str]:
        if self.model.several_classes:
            return [f"probability_{label}" for label in self.model.reading.classes]
        if self.model.background is None:
            return ["score"]
        return ["score", "probability"] + ["expected_gain"] * bool(self.model.reading.missed)

    def outputs(self, data: Path | Any, read: ReadOptions | None = None) -> Iterator[Output]:
        """A chunk at a time. They wait on disk until the whole file has shown who is an alert."""
        with TemporaryFile() as waiting:
            count = 0
            for chunk, decisions, running in self.scoring.chunks(data, self.keep, read, False):
                pickle.dump(self._scored(chunk, decisions, running), waiting)
                count += 1
            alerts, start = self.scoring.cap.alerts(), 0
            waiting.seek(0)
            for _ in range(count):
                scored: _Scored = pickle.load(waiting)
                yield self._output(scored, within_cap(scored.decisions, alerts, start))
                start += len(scored.gains)

    def _scored(self, chunk: Chunk, decisions: Decisions, running: Ints) -> _Scored:
        rows, chances = chunk.rows, decisions.probabilities
        gain = np.full(len(rows), np.nan)
        if chances is not None and rows.missed is not None and rows.alert is not None:
            gain = gains(rows, chances)
        if self.model.several_classes:
            running = np.flatnonzero(decisions.labels != self._ordinary)
        suspects = running if self.reasons else running[:0]
        typed = [cells.values[suspects].tolist() for cells in chunk.cells if len(suspects)]
        return _Scored(chunk.kept, decisions, gain, suspects, rows.X[suspects], typed)

    @property
    def _ordinary(self) -> int:
        return ordinary_class(self.model.background.class_sizes if self.model.background else [])

    def _output(self, scored: _Scored, decisions: Decisions) -> Output:
        labels = np.array(self.model.reading.classes, object)[decisions.labels].tolist()
        if self.model.several_classes:
            figures = list(np.asarray(decisions.probabilities).T)
        else:
            figures = [decisions.scores, decisions.probabilities, scored.gains]
        figures = figures[: len(self._figures())]
        return [*scored.kept, labels, *figures, *self._reasons(scored, decisions.labels)]

    def _reasons(self, scored: _Scored, labels: Ints) -> list[list[str]]:
        texts = [[""] * len(labels) for _ in range(self.reasons)]
        alerts = np.flatnonzero(labels[scored.suspects] != self._ordinary)
        if not (len(alerts) and self.model.background):
            return texts
        explainer, rows = Explainer(self.model, self.model.background.stand_ins), scored.suspects
        found = explainer.reasons(scored.X[alerts], labels[rows[alerts]], self.reasons)
        names = [column.name for column in self.model.reading.columns]
        for alert, columns in zip(alerts.tolist(), found.tolist(), strict=True):
            for text, column in zip(texts, columns, strict=True):
                if column >= 0:
                    cell = text_of(scored.typed[column][alert]).strip()
                    text[rows[alert]] = f"{names[column]} {f'= {cell}' if cell else 'is empty'}"
            texts[0][rows[alert]] = texts[0][rows[alert]] or "no single column stands out"
        return texts

    def write(self, data: Path, read: ReadOptions | None, out: TextIO) -> None:
        """As CSV. Nothing is written until every row is done, so an error leaves no half."""
        with TemporaryFile("w+", encoding="utf-8", newline="") as draft:
            writer = csv.writer(draft, lineterminator="\n")
            writer.writerow(map(csv_cell, self.names))
            with redirect_stdout(sys.stderr):  # what a plug-in prints is no result
                for output in self.outputs(data, read):
                    writer.writerows(zip(*map(_cells, output), strict=True))
            draft.seek(0)
            shutil.copyfileobj(draft, out)


def _cells(column: list[str] | np.ndarray) -> list[Any]:
    if isinstance(column, np.ndarray):
        return np.where(np.isnan(column), "", column.astype(object)).tolist()
    escaped = {text: csv_cell(text) for text in set(column)}
    return [escaped[text] for text in column]
