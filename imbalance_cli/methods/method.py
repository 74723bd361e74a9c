"""A method: strategies, a classifier, fixed parameters and a grid."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from imbalance_cli.arrays import Bools
from imbalance_cli.methods.base import Classifier, Model, Parameter, Params, Training
from imbalance_cli.methods.samplers import RATIO, Sampler, own_ratio
from imbalance_cli.methods.weighting import Weighting


@dataclass(frozen=True, eq=False)
class Method:
    name: str
    spelling: str  # the standard one, such as "smote+gamma-knn"
    classifier: Classifier
    sampler: Sampler | None
    weighting: Weighting | None
    threshold: bool
    parameters: Mapping[str, Parameter]  # of all the parts
    for_sampler: Mapping[str, str]  # a parameter's name here → its name in the sampler
    for_classifier: frozenset[str]
    fixed: Params  # as given; the defaults are not in it
    grid: Mapping[str, tuple[Any, ...]]

    @property
    def exact_gamma(self) -> bool:
        return self.spelling == "gamma-knn" and self.fixed.get("gamma") == "exact"

    @property
    def searches_t(self) -> bool:
        return bool(self.weighting and self.weighting.searches)

    @property
    def tunes_cut(self) -> bool:
        return self.threshold or self.exact_gamma

    @property
    def quick(self) -> bool:
        return self.classifier.quick and not self.sampler

    @property
    def sample_name(self) -> str | None:
        """Equal for methods that can share their samples."""
        return self.spelling.split("+")[-2] if self.sampler else None

    @property
    def thread_safe(self) -> bool:
        return self.classifier.thread_safe and (not self.sampler or self.sampler.thread_safe)

    @property
    def fingerprint(self) -> str:
        """All that decides this method's results, beside the package's own source."""
        code = self.classifier.fingerprint, self.sampler and self.sampler.fingerprint
        settings = sorted(self.fixed.items()), sorted(self.grid.items())
        return repr((self.spelling, code, settings))

    def points(self, y: Bools) -> list[Params]:
        """The grid for training labels `y`, in the order of scikit-learn's `ParameterGrid`."""
        grid = dict(sorted(self.grid.items()))
        if grid.get("ratio") == RATIO.grid:
            own = own_ratio(y)
            grid["ratio"] = tuple(ratio for ratio in RATIO.grid if ratio > own) or (1.0,)
        return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]

    def at_first_point(self) -> "Method":
        return replace(self, grid={name: values[:1] for name, values in self.grid.items()})

    def complete(self, points: Sequence[Params]) -> list[Params]:
        """`points`, each with a value for every parameter."""
        base = {name: parameter.default for name, parameter in self.parameters.items()} | self.fixed
        if self.exact_gamma:
            base["gamma"] = 1.0  # the plain ratio of distances, in which γ is then found as a cut
        return [base | point for point in points]

    def sampler_params(self, point: Params) -> Params:
        return {inner: point[name] for name, inner in self.for_sampler.items()}

    def sample(self, training: Training, point: Params, notes: set[str]) -> Training:
        if not self.sampler:
            return training
        return self.sampler.sample(training, self.sampler_params(point), notes)

    def fit(self, sample: Training, points: Sequence[Params], notes: set[str]) -> Model:
        """Fit on rows that are already sampled, at complete points that one fit can serve."""
        if not self.classifier.quick:  # those read only their own, and come in thousands
            own = [{name: point[name] for name in self.for_classifier} for point in points]
            if self.weighting:
                for params, point in zip(own, points, strict=True):
                    params["weights"] = self.weighting.weights(sample, point)
            points = own
        return self.classifier.fit(sample, points, notes)

    def is_shared(self, name: str) -> bool:
        """Whether one fit serves many values of this parameter."""
        if self.weighting and name == "t":
            return self.classifier.shares_weights
        return self.parameters[name].shared
