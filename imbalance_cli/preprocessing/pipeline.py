"""A chain of fitted transforms, as it is being built."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from imbalance_cli.arrays import Floats

Role = Literal["value", "gap", "one-hot", "rate", "frequency", "hour", "weekday", "month"]


class Transform(ABC):
    """A dataclass, as it goes into a model file. It never writes to its input."""

    @abstractmethod
    def __call__(self, X: Floats) -> Floats: ...


def transform(fitted: Sequence[Transform], X: Floats) -> Floats:
    for step in fitted:
        X = step(X)
    return X


@dataclass
class Pipeline:
    X: Floats  # the training rows, after the transforms so far
    origins: list[tuple[int, Role]]  # for each column of X: the table's column, and what of it
    transforms: list[Transform] = field(default_factory=list)

    def add(self, step: Transform) -> None:
        self.transforms.append(step)
        self.X = step(self.X)
