"""What every classifier is given, and what it must give back."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

from msgspec import Meta

from imbalance_cli.arrays import Bools, Floats, Ints
from imbalance_cli.geometry.space import Queries
from imbalance_cli.metrics import F1, Metric

Params = dict[str, Any]

Positive = Annotated[float, Meta(gt=0, le=1e100)]
Share = Annotated[float, Meta(gt=0, le=1)]
Count = Annotated[int, Meta(ge=1, le=2**31 - 1)]
TENTHS = tuple(step / 10 for step in range(1, 11))


@dataclass(eq=False)
class Training:
    """Preprocessed training rows, and what the methods that share them have computed."""

    X: Floats
    y: Bools
    seed: int = 0
    metric: Metric = F1  # the one tuned for
    generated: Bools | None = None  # the rows that a sampler made
    # Shortcuts, which are not saved: the rows before sampling, if only positives were added.
    source: Training | None = field(default=None, repr=False)
    # The inner folds of a scheme by group or time, for a classifier that validates itself.
    folds: list[tuple[Ints, Ints]] | None = field(default=None, repr=False)
    memo: dict[Any, Any] = field(default_factory=dict, repr=False)


class Prediction(NamedTuple):
    """One row per grid point, one column per query."""

    scores: Floats
    positive: Bools


class Model(ABC):
    """A classifier fitted at several grid points. A dataclass: its fields are what is saved."""

    @property
    def boundary(self) -> float:
        """The score at which its own decision changes."""
        return 0.5

    @abstractmethod
    def predict(self, queries: Queries) -> Prediction: ...


@dataclass(frozen=True)
class Parameter:
    default: Any
    accepts: Any  # a type, as msgspec reads it
    grid: tuple[Any, ...] = ()
    shared: bool = False  # one `fit` serves many values of it
    moves_cut: bool = False  # it changes decisions, so a ranking metric cannot choose it

    def __reduce__(self) -> tuple[Any, ...]:
        # msgspec's constraints cannot be pickled, and a worker gets values already checked.
        return Parameter, (self.default, Any, self.grid, self.shared, self.moves_cut)


class Classifier(ABC):
    summary: str
    parameters: Mapping[str, Parameter] = {}
    takes_weights = False  # it reads `weights`, (positive, negative), from each point
    shares_weights = False  # one `fit` serves many of them
    validates_itself = False  # it cross-validates inside `fit`, on `training.folds` if given
    gives_scores = True
    quick = False  # it can neither hang nor crash, so it may run in the main process
    thread_safe = True
    fingerprint = ""  # of whatever code it runs from outside this package

    @abstractmethod
    def fit(self, training: Training, points: Sequence[Params], notes: set[str]) -> Model:
        """Fit at `points`, which differ only in shared parameters. Add to `notes` any surprise."""
