"""What every classifier is given, what it declares, and what it must give back."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import Meta

from imbalance_cli.arrays import Classes, Floats, Ints
from imbalance_cli.config.schema import CV
from imbalance_cli.geometry.space import Queries
from imbalance_cli.metrics import F1, Metric
from imbalance_cli.rows import Rows

Params = dict[str, Any]
# The key under which a point holds a weight for each class. No Python parameter has this name.
CLASS_WEIGHTS = "class weights"

Positive = Annotated[float, Meta(gt=0, le=1e100)]
Share = Annotated[float, Meta(gt=0, le=1)]
Count = Annotated[int, Meta(ge=1, le=2**31 - 1)]
TENTHS = tuple(step / 10 for step in range(1, 11))


@dataclass(eq=False)
class Training:
    """The rows of one fit, its protocol, and what the methods that share it have computed."""

    rows: Rows
    seed: int = 0
    metric: Metric = F1  # the one tuned for
    cv: CV = field(default_factory=CV)  # for a classifier that validates itself
    unsampled: Training | None = None  # the training before a sampler, if that only added positives
    memo: dict[Any, Any] = field(default_factory=dict)

    @property
    def X(self) -> Floats:
        return self.rows.X

    def with_rows(self, rows: Rows) -> Training:
        return Training(rows, self.seed, self.metric, self.cv)


class Prediction(NamedTuple):
    """Both are (grid points, queries).

    With several classes `scores` is (grid points, queries, classes): shares that add up to 1.
    """

    scores: Floats
    labels: Classes

    @classmethod
    def stacked(cls, parts: Iterable[Prediction]) -> Prediction:
        """The points of all the `parts`, in order."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @classmethod
    def of_strengths(cls, strengths: Floats) -> Prediction:
        """For several classes: the strongest wins. None is negative, and one is above 0."""
        return cls(strengths / strengths.sum(axis=-1, keepdims=True), strengths.argmax(axis=-1))

    @classmethod
    def of_margins(cls, margins: Floats) -> Prediction:
        """For several classes, from scores of any sign, such as log-odds."""
        return cls.of_strengths(np.exp(margins - margins.max(axis=-1, keepdims=True)))


class Model(ABC):
    """A classifier fitted at several grid points. It is a dataclass, declared as `stored`."""

    @property
    def boundary(self) -> float:
        """The score at which its own decision between two classes changes."""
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
    # From the default grid and the sizes of the classes, to the values that are worth a try.
    narrow: Callable[[tuple[Any, ...], Ints], tuple[Any, ...]] | None = None
    searched_by: Mapping[str, Any] = field(default_factory=dict)  # a word as its value → a Search

    def __getstate__(self) -> dict[str, Any]:
        # msgspec's constraints cannot be pickled, and a worker gets values already checked.
        return vars(replace(self, accepts=Any))


class Part:
    """What classifiers and strategies both declare."""

    summary: str
    parameters: Mapping[str, Parameter] = {}
    two_classes_only = ""  # why it has no sense for several classes, if it has none
    thread_safe = True
    fingerprint = ""  # of whatever code it runs from outside this package


class Classifier(Part, ABC):
    reads_table = False  # it gets the typed columns, neither encoded nor scaled
    takes_weights = False  # it reads CLASS_WEIGHTS from each point
    shares_weights = False  # one `fit` serves many of them
    shares_search = False  # its work is a neighbour search, which serves all of its like
    validates_itself = False  # it cross-validates inside `fit`, by `training.cv`
    gives_scores = True
    calibrated = False  # its scores are probabilities already
    cannot_hang = False  # nor crash, so it may run in the main process
    after_sampling: Mapping[str, Parameter] = {}  # further parameters, behind a sampler

    def neighbours_needed(self, points: Sequence[Params]) -> int:
        """So that one search can be made deep enough for every method of a fold."""
        return 1

    def searches_plainly(self, point: Params) -> bool:
        """Whether all it needs is each class's nearest rows, by the Euclidean distance."""
        return False

    def implied(self, rows: Rows, point: Params) -> Params:
        """Values that follow from `point` on these rows, and belong in the record."""
        return {}

    @abstractmethod
    def fit(self, training: Training, points: Sequence[Params], notes: set[str]) -> Model:
        """Fit at `points`, which differ only in shared parameters. Add to `notes` any surprise."""
