"""Scoring a file with a saved model, a chunk at a time."""

import csv
import shutil
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryFile
from typing import TextIO

from imbalance_cli.data.scoring import read_chunks
from imbalance_cli.errors import WorkFailed
from imbalance_cli.model.saving import load_model
from imbalance_cli.rows import Rows
from imbalance_cli.runner.tasks import describe
from imbalance_cli.spreadsheet import as_text


def write_predictions(
    model: Path, data: Path, keep: Sequence[str], trust: Sequence[str], out: TextIO
) -> None:
    """Nothing is written until every row is scored, so a bad row leaves no half of a result."""
    with TemporaryFile("w+", encoding="utf-8", newline="") as draft:
        writer = csv.writer(draft, lineterminator="\n")
        writer.writerow([*map(as_text, keep), "prediction", "score"])
        with redirect_stdout(sys.stderr):  # what a plug-in prints is no result
            header, fitted = load_model(model, trust)
            labels = as_text(header.negative), as_text(header.positive)
            for X, kept in read_chunks(data, header.columns, header.layout, keep):
                try:
                    scores, positive, _ = fitted.predict(Rows(X))
                except Exception as error:
                    raise WorkFailed(f"{header.method} on {data}: {describe(error)}") from error
                rows = zip(kept, positive.tolist(), scores.tolist(), strict=True)
                writer.writerows(
                    [*map(as_text, ids), labels[label], score] for ids, label, score in rows
                )
        draft.seek(0)
        shutil.copyfileobj(draft, out)
