"""A method: strategies, a classifier, fixed parameters, a grid and the search over it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

from imbalance_cli.methods.base import (
    CLASS_WEIGHTS,
    Classifier,
    Model,
    Parameter,
    Params,
    Part,
    Training,
)
from imbalance_cli.methods.searches.base import Search, Space
from imbalance_cli.methods.strategies.samplers import Sampler
from imbalance_cli.methods.strategies.weighting import Weighting
from imbalance_cli.rows import Rows


@dataclass(frozen=True, eq=False)
class Method:
    name: str
    spelling: str  # the standard one, such as "smote+gamma-knn"
    classifier: Classifier
    sampler: Sampler | None
    sampler_name: str | None  # equal for methods that can share their samples
    weighting: Weighting | None
    search: Search
    parameters: Mapping[str, Parameter]  # of all the parts
    for_sampler: Mapping[str, str]  # a parameter's name here → its name in the sampler
    for_classifier: Mapping[str, str]
    fixed: Params  # as given; the defaults are not in it
    grid: Mapping[str, tuple[Any, ...]]

    @property
    def parts(self) -> list[Part]:
        return [part for part in (self.sampler, self.weighting, self.classifier) if part]

    @property
    def cannot_hang(self) -> bool:
        return self.classifier.cannot_hang and not self.sampler

    @property
    def shares_work_as(self) -> str | None:
        """Equal for methods that gain from running together: on one sample, or one search."""
        return self.sampler_name or ("one search" if self.classifier.shares_search else None)

    @property
    def thread_safe(self) -> bool:
        return all(part.thread_safe for part in self.parts)

    @property
    def calibrated(self) -> bool:
        return self.classifier.calibrated and not (self.sampler or self.weighting)

    @property
    def two_classes_only(self) -> str:
        """Why it has no sense for several classes, if it has none."""
        return next((part.two_classes_only for part in self.parts if part.two_classes_only), "")

    @cached_property
    def fingerprint(self) -> str:
        """All that decides this method's results, beside the package's own source."""
        code = [part.fingerprint for part in self.parts]
        settings = sorted(self.fixed.items()), sorted(self.grid.items())
        return repr((self.spelling, code, settings, self.classifier.reads_table))

    def space(self, rows: Rows) -> Space:
        """The grid for these training rows, in the order of scikit-learn's `ParameterGrid`."""
        grid = dict(sorted(self.grid.items()))
        for name, values in grid.items():
            parameter = self.parameters[name]
            if parameter.narrow and values == parameter.grid:
                grid[name] = parameter.narrow(values, rows.class_sizes)
        points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
        return Space(points, self.parameters, self._settings, rows.class_sizes)

    def at_first_point(self) -> "Method":
        return replace(self, grid={name: values[:1] for name, values in self.grid.items()})

    def complete(self, points: Sequence[Params]) -> list[Params]:
        """`points`, each with a value for every parameter."""
        settings = self._settings
        return [settings | point for point in points]

    @cached_property
    def _settings(self) -> Params:
        return {name: parameter.default for name, parameter in self.parameters.items()} | self.fixed

    def sampler_params(self, point: Params) -> Params:
        return {inner: point[name] for name, inner in self.for_sampler.items()}

    def classifier_params(self, point: Params) -> Params:
        return {inner: point[name] for name, inner in self.for_classifier.items()}

    def is_shared(self, name: str) -> bool:
        """Whether one fit serves many values of this parameter."""
        if self.weighting and name not in self.for_classifier and name not in self.for_sampler:
            return self.classifier.shares_weights
        return self.parameters[name].shared


class Batch:
    """Complete points of one method that a single fit serves."""

    def __init__(self, method: Method, points: Sequence[Params]) -> None:
        self.method, self.points = method, points
        self._own = [method.classifier_params(point) for point in points]
        self.neighbours_needed = method.classifier.neighbours_needed(self._own)

    @property
    def searches_plainly(self) -> bool:
        return not self.method.sampler and self.method.classifier.searches_plainly(self._own[0])

    def sample(self, training: Training, notes: set[str]) -> Training:
        if not (sampler := self.method.sampler):
            return training
        return sampler.sample(training, self.method.sampler_params(self.points[0]), notes)

    def implied(self, sample: Training) -> Params:
        return self.method.classifier.implied(sample.rows, self._own[0])

    def fit(self, sample: Training, notes: set[str]) -> Model:
        points = self._own
        if weighting := self.method.weighting:
            weights = (weighting.weights(sample, point) for point in self.points)
            points = [own | {CLASS_WEIGHTS: w} for own, w in zip(points, weights, strict=True)]
        return self.method.classifier.fit(sample, points, notes)
