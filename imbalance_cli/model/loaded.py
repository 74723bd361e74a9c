"""A saved model, for Python programs."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from imbalance_cli.config.schema import ReadOptions
from imbalance_cli.errors import InputError
from imbalance_cli.model.file.saving import load_model
from imbalance_cli.model.predict import Predictor
from imbalance_cli.model.saved import SavedModel
from imbalance_cli.model.scoring import Override, Scoring
from imbalance_cli.model.text import inspection


class DriftWarning(UserWarning):
    """A column of the new rows is unlike the one that the model learned from."""


@dataclass(frozen=True, repr=False)
class LoadedModel:
    _saved: SavedModel

    def __repr__(self) -> str:
        return f"<imbx model: {self._saved.method}>"

    def inspect(self) -> dict[str, Any]:
        """What `imbx inspect --format json` prints."""
        return inspection(self._saved)

    def predict(
        self,
        frame: pd.DataFrame | str | PathLike,
        *,
        keep: str | Sequence[str] = (),
        top: int | None = None,
        threshold: float | None = None,
        reasons: int = 0,
        read: Mapping[str, Any] | None = None,
    ) -> pd.DataFrame:
        """What `imbx predict` prints, with the index of `frame`, which may also be a file's path.

        `read` is as `--read`: {"decimal": ","}. Each drifted column draws a `DriftWarning`.
        """
        if not isinstance(frame, pd.DataFrame | str | PathLike):
            raise InputError(f"predict takes a DataFrame or a path, not {type(frame).__name__}")
        data = frame if isinstance(frame, pd.DataFrame) else Path(frame)
        scoring = Scoring(self._saved, Override(top, threshold), warnings.warn)
        predictor = Predictor(scoring, _listed(keep), reasons)
        try:
            outputs = predictor.outputs(data, msgspec.convert(read or {}, ReadOptions))
        except msgspec.ValidationError as error:
            raise InputError(f"read: {error}; see `imbx schema` for the values") from None
        parts = [dict(zip(predictor.names, out, strict=True)) for out in outputs]
        found = pd.concat(map(pd.DataFrame, parts or [{n: [] for n in predictor.names}]))
        found.index = data.index if isinstance(data, pd.DataFrame) else pd.RangeIndex(len(found))
        found["prediction"] = found["prediction"].map(_typed(self._saved.reading.classes))
        for name in _listed(keep):
            if isinstance(data, pd.DataFrame) and name in data:
                found[name] = data[name].array
        for notice in scoring.drift.notices():
            warnings.warn(notice, DriftWarning, stacklevel=2)
        for name in predictor.names[len(predictor.names) - reasons :]:
            found[name] = found[name].replace("", np.nan)
        return found


def load(path: str | PathLike, trust: str | Sequence[str] = ()) -> LoadedModel:
    """The model that `imbx fit` saved. `trust` is as `--trust`: your own `file.py:Class`."""
    return LoadedModel(load_model(Path(path), _listed(trust)))


def _listed(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _typed(labels: tuple[str, ...]) -> dict[str, Any]:
    """Whole numbers and truth values as such, so that they compare with a frame's own labels."""
    if {label.lower() for label in labels} == {"true", "false"}:
        return {label: label.lower() == "true" for label in labels}
    whole = all(
        label.removeprefix("-").isdecimal() and str(int(label)) == label for label in labels
    )
    return {label: int(label) if whole else label for label in labels}
