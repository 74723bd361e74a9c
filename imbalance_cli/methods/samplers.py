"""imbalanced-learn's samplers, kept from failing on the folds that rare classes produce."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from imbalance_cli.arrays import Bools, Floats, Ints
from imbalance_cli.methods.base import TENTHS, Count, Parameter, Params, Share, Training
from imbalance_cli.methods.lent_search import LentSearch, neighbours_as_in_scikit_learn

RATIO = Parameter(1.0, Share, TENTHS)
_SEED = Parameter(None, Annotated[int, Meta(ge=0, lt=2**32)] | None)


def own_ratio(y: Bools) -> float:
    """Rare class ÷ common class."""
    rare, common = sorted(np.bincount(y, minlength=2))
    return float(rare / common)


class Sampler(ABC):
    summary: str
    parameters: Mapping[str, Parameter]
    thread_safe = True
    fingerprint = ""  # of whatever code it runs from outside this package

    @abstractmethod
    def sample(self, training: Training, params: Params, notes: set[str]) -> Training: ...


def resampled(training: Training, X: Floats, y: Bools, generated: Bools) -> Training:
    return replace(training, X=X, y=y, generated=generated, source=None, memo={})


class Balancer(Sampler):
    """A built-in sampler, which brings the classes to `ratio`."""

    def __init__(self, summary: str) -> None:
        self.summary = summary
        self.parameters = {"ratio": RATIO, "random_state": _SEED}

    def sample(self, training: Training, params: Params, notes: set[str]) -> Training:
        if params["ratio"] <= own_ratio(training.y):
            notes.add("unsampled: ratio is not above the data's own")
            return training
        seed = params["random_state"] if isinstance(params["random_state"], int) else training.seed
        return self.balance(training, {**params, "random_state": seed}, notes)

    @abstractmethod
    def balance(self, training: Training, params: Params, notes: set[str]) -> Training: ...


class Undersampler(Balancer):
    def balance(self, training: Training, params: Params, notes: set[str]) -> Training:
        from imblearn.under_sampling import RandomUnderSampler

        sampler = RandomUnderSampler(
            sampling_strategy=params["ratio"], random_state=params["random_state"]
        )
        X, y = sampler.fit_resample(training.X, training.y)
        return resampled(training, X, y, np.zeros_like(y))


class Oversampler(Balancer):
    """`name` is the class in imbalanced-learn; `neighbours`, its counts of neighbours."""

    def __init__(self, summary: str, name: str, **neighbours: int) -> None:
        super().__init__(summary)
        self.name, self.neighbours = name, list(neighbours)
        counts = {key: Parameter(count, Count) for key, count in neighbours.items()}
        self.parameters = {**self.parameters, **counts}

    def balance(self, training: Training, params: Params, notes: set[str]) -> Training:
        from imblearn import over_sampling

        X, y = training.X, training.y
        rare, common = sorted(np.bincount(y))
        rare_label = bool(np.count_nonzero(y) == rare)
        wanted = int(common * params["ratio"] - rare)
        if rare < 2 and self.neighbours:
            notes.add("unsampled: fewer than 2 rows of the rare class")
            return training
        searches = {}
        for key in self.neighbours:
            most = (len(y) if key == "m_neighbors" else rare) - 1
            if params[key] > most:
                notes.add(f"{key} lowered to {most}")
            count = min(params[key], most) + 1  # with the row itself
            searches[key] = training.memo.setdefault((self.name, key, count), LentSearch(count))

        sampler = getattr(over_sampling, self.name)(random_state=params["random_state"], **searches)
        try:
            X, y = _resample(sampler, X, y, {rare_label: wanted} if wanted > 0 else {})
        except (RuntimeError, ValueError):
            if self.name != "ADASYN":  # which says in this way that it has nothing to make
                raise
        if len(y) == len(training.y):
            notes.add(f"unsampled: {self.name} made no rows")
            return training
        sample = resampled(training, X, y, np.arange(len(y)) >= len(training.y))
        sample.source = training if rare_label else None
        return sample


class CleanedSMOTE(Oversampler):
    """SMOTE, then a cleaning of both classes, as in `SMOTEENN` and `SMOTETomek`."""

    def __init__(self, summary: str, keep: Callable[[Floats, Bools], Ints]) -> None:
        super().__init__(summary, "SMOTE", k_neighbors=5)
        self.keep = keep

    def balance(self, training: Training, params: Params, notes: set[str]) -> Training:
        sample = super().balance(training, params, notes)
        if sample.generated is None:
            return sample
        kept = self.keep(sample.X, sample.y)
        if sample.y[kept].all() or not sample.y[kept].any():
            notes.add("uncleaned: cleaning would leave one class or none")
            return sample
        return resampled(training, sample.X[kept], sample.y[kept], sample.generated[kept])


def edited_neighbours(X: Floats, y: Bools) -> Ints:
    from imblearn.under_sampling import EditedNearestNeighbours

    cleaner = EditedNearestNeighbours(n_neighbors=LentSearch(min(4, len(y))))
    _resample(cleaner, X, y, {False: 0, True: 0})
    return cleaner.sample_indices_


def outside_tomek_links(X: Floats, y: Bools) -> Ints:
    from imblearn.under_sampling import TomekLinks

    nearest = neighbours_as_in_scikit_learn(X, X, 2)[:, 1]
    return np.flatnonzero(~TomekLinks.is_tomek(y.tolist(), nearest.tolist(), (False, True)))


def _resample(sampler: Any, X: Floats, y: Bools, rows_by_class: dict[bool, int]) -> Any:
    """`fit_resample` without its checks of rows known to be valid, which outlast the sampling."""
    sampler.sampling_strategy_ = rows_by_class
    return sampler._fit_resample(X, y)
