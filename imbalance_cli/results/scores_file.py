"""`scores.npz`: the test rows of every split, one after another in the order of `folds.csv`."""

import zipfile
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from imbalance_cli.results.record import FoldResult, Scores

_LABELS = ("y", "decision")
_BY_CLASS = ("scores", "probability")
_ABSENT = -1  # in place of NaN, in the arrays of whole numbers
# What zipfile and numpy raise on a file that is missing, cut short or garbled.
_UNREADABLE = (OSError, ValueError, LookupError, EOFError, RuntimeError, SyntaxError, TokenError)


def score_arrays(folds: list[FoldResult], folds_checksum: str) -> dict[str, Any]:
    sizes = [len(fold.scores.y) if fold.scores else 0 for fold in folds]
    arrays: dict[str, Any] = {"ends": np.cumsum(sizes, dtype=int), "folds_sha256": folds_checksum}
    scored = [fold.scores for fold in folds if fold.scores]
    for name in Scores._fields:
        parts = [getattr(scores, name) for scores in scored]
        if any(part is not None for part in parts):
            arrays[name] = _joined(parts, [len(scores.y) for scores in scored], name in _LABELS)
    return arrays


def _joined(parts: list[Any], sizes: list[int], are_labels: bool) -> Any:
    """As wide as the widest part, and padded where a part is narrower or missing."""
    if all(part is not None and part.ndim == 1 for part in parts):
        return np.concatenate(parts)
    widest = max(part.shape[1:] for part in parts if part is not None)
    whole = np.full((sum(sizes), *widest), _ABSENT if are_labels else np.nan)
    for part, room in zip(parts, np.split(whole, np.cumsum(sizes)[:-1]), strict=True):
        if part is not None:
            columns = part.reshape(len(part), -1)
            room.reshape(len(part), -1)[:, : columns.shape[1]] = columns
    return whole


def with_scores(folds: list[FoldResult], path: Path, folds_checksum: str) -> list[FoldResult]:
    """Scores are not committed, so they may be absent, or those of another run."""
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.testzip():
                return folds
        with np.load(path) as stored:
            if stored["folds_sha256"] != folds_checksum:
                return folds
            ends = stored["ends"][:-1]
            parts = {n: np.split(stored[n], ends) for n in Scores._fields if n in stored}
        return [
            replace(fold, scores=_scores_of(fold, {name: part[i] for name, part in parts.items()}))
            for i, fold in enumerate(folds)
        ]
    except (*_UNREADABLE, zipfile.BadZipFile):
        return folds


def _scores_of(fold: FoldResult, arrays: dict[str, Any]) -> Scores | None:
    """Undoes `_joined`."""
    if not all(len(arrays[name]) for name in ("rows", "y", "scores")):
        return None
    own = {}
    for name, array in arrays.items():
        if name in _BY_CLASS and array.ndim > 1:
            array = array[:, : len(fold.confusion)] if fold.confusion else array[:, 0]
        if name in _LABELS and array[0] != _ABSENT:
            own[name] = array if fold.confusion else array.astype(bool)
        elif name not in _LABELS and (name == "scores" or not np.isnan(array).all()):
            own[name] = array
    return Scores(**own)
