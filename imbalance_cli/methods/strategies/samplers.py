"""imbalanced-learn's samplers, kept from failing on the folds that rare classes produce."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from imbalance_cli.arrays import Bools, Floats, Ints
from imbalance_cli.methods.base import TENTHS, Count, Parameter, Params, Part, Share, Training
from imbalance_cli.methods.strategies.sampler_search import (
    SamplerSearch,
    neighbours_as_in_scikit_learn,
)
from imbalance_cli.rows import Rows

_SEED = Parameter(None, Annotated[int, Meta(ge=0, lt=2**32)] | None)


def own_ratio(class_sizes: Ints) -> float:
    """Rarest class ÷ commonest class."""
    return float(class_sizes.min() / class_sizes.max())


def _above_own(ratios: tuple[float, ...], class_sizes: Ints) -> tuple[float, ...]:
    own = own_ratio(class_sizes)
    return tuple(ratio for ratio in ratios if ratio > own) or (1.0,)


RATIO = Parameter(1.0, Share, TENTHS, narrow=_above_own)
# Numbers of neighbours, with imbalanced-learn's defaults: of a row's own class, and of any.
IN_CLASS, AMONG_ALL = Parameter(5, Count), Parameter(10, Count)


class Sampler(Part, ABC):
    copies_rows = False  # it only repeats or drops rows, so it can sample typed columns too

    @abstractmethod
    def sample(self, training: Training, params: Params, notes: set[str]) -> Training: ...


def resampled(training: Training, X: Floats, y: Ints, generated: Bools) -> Training:
    """Sampled rows have no group, time or costs."""
    rows = training.rows
    return training.with_rows(Rows(X, y, rows.columns, rows.classes, generated=generated))


class Balancer(Sampler):
    """A built-in sampler, which brings the classes to `ratio`."""

    def __init__(self, summary: str) -> None:
        self.summary = summary
        self.parameters = {"ratio": RATIO, "random_state": _SEED}

    def sample(self, training: Training, params: Params, notes: set[str]) -> Training:
        if params["ratio"] <= own_ratio(training.rows.class_sizes):
            notes.add("unsampled: ratio is not above the data's own")
            return training
        seed = params["random_state"] if isinstance(params["random_state"], int) else training.seed
        return self.balance(training, {**params, "random_state": seed}, notes)

    @abstractmethod
    def balance(self, training: Training, params: Params, notes: set[str]) -> Training: ...


class Undersampler(Balancer):
    copies_rows = True

    def balance(self, training: Training, params: Params, notes: set[str]) -> Training:
        from imblearn.under_sampling import RandomUnderSampler

        sizes = training.rows.class_sizes
        most = int(sizes.min() / params["ratio"])
        wanted = {label: most for label, size in enumerate(sizes) if sizes.min() < size >= most}
        sampler = RandomUnderSampler(sampling_strategy=wanted, random_state=params["random_state"])
        X, y = resample(sampler, training.X, training.rows.y)
        return resampled(training, X, y, np.zeros(len(y), bool))


class Oversampler(Balancer):
    """`name` is the class in imbalanced-learn; `neighbours`, its counts of neighbours.

    Each class is brought up to `ratio` of the commonest.
    """

    def __init__(self, summary: str, name: str, **neighbours: Parameter) -> None:
        super().__init__(summary)
        self.name, self.neighbours = name, neighbours
        self.parameters = {**self.parameters, **neighbours}
        self.copies_rows = not neighbours

    def balance(self, training: Training, params: Params, notes: set[str]) -> Training:
        from imblearn import over_sampling

        X, y, sizes = training.X, training.rows.y, training.rows.class_sizes
        target = int(sizes.max() * params["ratio"])
        rare = [label for label, size in enumerate(sizes) if size < target]
        if self.neighbours and any(sizes[rare] < 2):
            notes.add("unsampled: fewer than 2 rows of the rare class")
            if not (rare := [label for label in rare if sizes[label] >= 2]):
                return training
        searches = {}
        for key, parameter in self.neighbours.items():
            most = (len(y) if parameter is AMONG_ALL else sizes[rare].min(initial=len(y))) - 1
            if params[key] > most:
                notes.add(f"{key} lowered to {most}")
            count = int(min(params[key], most)) + 1  # with the row itself
            searches[key] = training.memo.setdefault((self.name, key, count), SamplerSearch(count))

        make = partial(getattr(over_sampling, self.name), random_state=params["random_state"])
        made = self._new_rows(partial(make, **searches), X, y, dict.fromkeys(rare, target))
        if not len(made[1]):
            notes.add(f"unsampled: {self.name} made no rows")
            return training
        X, y = np.vstack([X, made[0]]), np.append(y, made[1])
        sample = resampled(training, X, y, np.arange(len(y)) >= len(training.rows))
        sample.unsampled = training if rare == [1] and len(sizes) == 2 else None
        return sample

    def _new_rows(self, make: Any, X: Floats, y: Ints, wanted: dict[int, int]) -> tuple[Any, Any]:
        sampled_X, sampled_y = resample(make(sampling_strategy=wanted), X, y) if wanted else (X, y)
        return sampled_X[len(y) :], sampled_y[len(y) :]


class Adasyn(Oversampler):
    def _new_rows(self, make: Any, X: Floats, y: Ints, wanted: dict[int, int]) -> tuple[Any, Any]:
        try:
            return super()._new_rows(make, X, y, wanted)
        except (RuntimeError, ValueError):  # its way to say that a class has nothing to make
            alone = [{label: size} for label, size in wanted.items()] if len(wanted) > 1 else [{}]
            found = [self._new_rows(make, X, y, one) for one in alone]
            return np.vstack([rows for rows, _ in found]), np.hstack([new for _, new in found])


class CleanedSMOTE(Oversampler):
    """SMOTE, then a cleaning of every class, as in `SMOTEENN` and `SMOTETomek`."""

    def __init__(self, summary: str, keep: Callable[[Floats, Ints], Ints]) -> None:
        super().__init__(summary, "SMOTE", k_neighbors=IN_CLASS)
        self.keep = keep

    def balance(self, training: Training, params: Params, notes: set[str]) -> Training:
        sample = super().balance(training, params, notes)
        if sample is training:
            return sample
        kept = sample.rows.take(self.keep(sample.X, sample.rows.y))
        if not kept.class_sizes.all():
            left = "a class no row" if kept.several_classes else "one class or none"
            notes.add(f"uncleaned: cleaning would leave {left}")
            return sample
        return training.with_rows(kept)


def edited_neighbours(X: Floats, y: Ints) -> Ints:
    from imblearn.under_sampling import EditedNearestNeighbours

    search = SamplerSearch(min(4, len(y)))  # its default of 3, and the row itself
    cleaner = EditedNearestNeighbours(sampling_strategy="all", n_neighbors=search)
    resample(cleaner, X, y)
    return cleaner.sample_indices_


def outside_tomek_links(X: Floats, y: Ints) -> Ints:
    from imblearn.under_sampling import TomekLinks

    nearest = neighbours_as_in_scikit_learn(X, X, 2)[:, 1]
    return np.flatnonzero(~TomekLinks.is_tomek(y.tolist(), nearest.tolist(), range(y.max() + 1)))


def resample(sampler: Any, X: Floats, y: Ints) -> Any:
    """`fit_resample`, less the checks that these rows and settings are known to pass."""
    from sklearn import config_context

    with config_context(assume_finite=True, skip_parameter_validation=True):
        return sampler.fit_resample(X, y)
