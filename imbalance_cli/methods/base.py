"""What every classifier is given, and what it must give back."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from imbalance_cli.arrays import Bools, Floats
from imbalance_cli.geometry.space import Queries, Rows

Params = dict[str, Any]


@dataclass(eq=False)
class Training:
    """Preprocessed training rows, and what the methods that share them have computed."""

    X: Floats
    y: Bools
    seed: int = 0
    generated: int = 0  # how many of the last rows a sampler made
    source: Training | None = None  # the rows before sampling, if all of them are still here

    @cached_property
    def classes(self) -> tuple[Rows, Rows, Rows]:
        """The negatives, the real positives and the generated positives."""
        made = np.arange(len(self.y)) >= len(self.y) - self.generated
        generated = Rows(self.X[self.y & made] if self.generated else self.X[:0])
        if self.source and self.y[made].all():
            return *self.source.classes[:2], generated  # and so, their searches
        return Rows(self.X[~self.y]), Rows(self.X[self.y & ~made]), generated


class Prediction(NamedTuple):
    """One row per grid point, one column per query."""

    scores: Floats
    positive: Bools


class Model(ABC):
    """A classifier fitted at several grid points. A dataclass: its fields are what is saved."""

    @abstractmethod
    def predict(self, queries: Queries) -> Prediction: ...


@dataclass(frozen=True)
class Parameter:
    default: Any
    accepts: Any  # a type, as msgspec reads it
    grid: tuple[Any, ...] = ()
    shared: bool = False  # one `fit` serves many values of it
    moves_cut: bool = False  # it changes decisions, so a ranking metric cannot choose it


class Classifier(ABC):
    summary: ClassVar[str]
    parameters: Mapping[str, Parameter] = {}
    takes_weights = False  # it reads `weights`, (positive, negative), from each point
    needs_cut = False  # its scores have no natural cut, so `threshold+` is implied
    quick = False  # it can neither hang nor crash, so it may run in the main process

    @abstractmethod
    def fit(self, training: Training, points: Sequence[Params], notes: set[str]) -> Model:
        """Fit at `points`, which differ only in shared parameters. Add to `notes` any surprise."""
