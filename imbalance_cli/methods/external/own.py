"""The user's own classifiers and samplers, as parts of a method."""

import inspect
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np

from imbalance_cli.errors import InputError
from imbalance_cli.methods.base import Model, Parameter, Params, Part, Training
from imbalance_cli.methods.external import libraries, recipe
from imbalance_cli.methods.external.plugins import Origin, Plugins, explain
from imbalance_cli.methods.external.recipe import UNSET
from imbalance_cli.methods.external.table import TableForm
from imbalance_cli.methods.external.wrapped import EstimatorModel, Wrapped
from imbalance_cli.methods.reductions import one_against_rest
from imbalance_cli.methods.strategies.chain import new_rows
from imbalance_cli.methods.strategies.samplers import Sampler, resampled

ANY_VALUE = Parameter(UNSET, Any)


class OwnPart(Part):
    """A class, a function that returns an estimator, or an estimator to be cloned.

    `values` are all that the method's entry gives its parameters, since some may be estimators.
    """

    thread_safe = False
    kind: str
    needs: tuple[str, ...]  # the methods that make it one of its kind

    def __init__(self, name: str, origin: Origin, values: Any = ()) -> None:
        within = list(recipe.values_within(values))
        nested = list(filter(recipe.is_nested, within))
        texts = [value for value in within if isinstance(value, str)]
        self.plugins = Plugins([name, *(value["method"] for value in nested)], origin, texts)
        self.name = self.summary = name
        self.references, self.fingerprint = self.plugins.names, self.plugins.fingerprint
        with self.plugins.running(seed=0):
            for value in nested:
                recipe.check_nested(self.plugins, value)
            self._read_parameters(self.plugins.load(name))

    def loaded(self, origin: Origin, values: Any) -> "OwnPart":
        """Ready for one entry of a config, which one from the catalogue is not."""
        return self

    def _read_parameters(self, maker: Any) -> None:
        is_factory = recipe.is_factory(maker) and self.plugins.is_users(self.name)
        if not is_factory:
            self._check_kind(maker)
        self._is_class, own = inspect.isclass(maker), recipe.own_arguments(maker)
        self.required = [name for name, default in own.items() if default is UNSET]
        self._seed = next((name for name in libraries.SEEDS if name in own), None)
        if self._seed != "random_state" and own.get(self._seed or "") not in (None, UNSET):
            self._seed = None  # the class has chosen its own
        self._is_greedy = own.get("n_jobs") == -1
        names, self.takes_any = recipe.arguments_of(maker) if own or self._is_class else ({}, False)
        if is_factory:  # what it makes may have more parameters, but that needs its arguments
            self.takes_any = recipe.arguments_of(maker)[1] or bool({*self.required} - {self._seed})
        if not (self._is_class or self.takes_any):
            made = self._example({})
            names = {**names, **(made.get_params() if hasattr(made, "get_params") else {})}
            self.takes_any = libraries.comes_from(made, "lightgbm", "xgboost", "catboost")
        self.parameters = dict.fromkeys(names, ANY_VALUE)

    def examine(self, points: Sequence[Params]) -> None:
        """Make it at the first of these points that it allows, and see what it can do."""
        if missing := [
            n for n in self.required if n != self._seed and points[0].get(n, UNSET) is UNSET
        ]:
            raise InputError(f"{self.name} needs {missing[0]}; give it under params")
        with self.plugins.running(seed=0):
            errors = []
            for point in points:
                try:
                    return self.declare(self._example(point))
                except InputError as error:
                    errors.append(error)
        raise errors[0]

    def declare(self, example: Any) -> None:
        """Set its properties, from one of its estimators."""

    def make(self, params: Params, seed: int) -> Any:
        given = {name: value for name, value in params.items() if value is not UNSET}
        if self._seed and all(given.get(name) is None for name in libraries.SEEDS):
            given[self._seed] = seed
        if self._is_greedy:
            given.setdefault("n_jobs", 1)
        estimator = recipe.build(self.plugins, self.name, given)
        libraries.settle(estimator, seed)
        return estimator

    def _example(self, params: Params) -> Any:
        try:
            example = self.make(params, 0)
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot make {self.name}: {explain(error)}") from error
        self._check_kind(example)
        return example

    def _check_kind(self, found: Any) -> None:
        if not all(hasattr(found, name) or hasattr(type(found), name) for name in self.needs):
            raise InputError(
                f"{self.name} is not a {self.kind}: it needs {' and '.join(self.needs)}"
            )


class OwnClassifier(OwnPart, Wrapped):
    kind, needs = "classifier", ("fit", "predict")
    regresses = False

    def declare(self, example: Any) -> None:
        tags, last = libraries.tags_of(example), libraries.last_step(example)[1]
        if tags and not tags.target_tags.single_output:
            raise InputError(f"{self.name} predicts several labels for each row, not one class")
        if tags and tags.classifier_tags and not tags.classifier_tags.multi_class:
            self.two_classes_only = f"{self.name} declares that it takes only two classes"
        self.regresses = libraries.is_regressor(example)
        scorers = (hasattr(example, name) for name in ("decision_function", "predict_proba"))
        self.gives_scores = self.regresses or any(scorers)
        weighable = libraries.accepts_weights(type(last))
        self.takes_weights = weighable or "class_weight" in self.parameters

    def fit(self, training: Training, points: Sequence[Params], notes: set[str]) -> Model:
        if self.regresses and training.rows.several_classes:
            return one_against_rest(self.fit_estimator, training, points, notes)
        return self.fit_estimator(training, points, notes)

    def fit_estimator(
        self, training: Training, points: Sequence[Params], notes: set[str]
    ) -> EstimatorModel:
        running: Any = partial(self.plugins.running, training.seed)
        if self.thread_safe:  # it uses no global state, so it need not wait its turn
            running = nullcontext
        with running():
            model = super().fit_estimator(training, points, notes)
        model.running = running
        return model


class OwnSampler(OwnPart, Sampler):
    kind, needs = "sampler", ("fit_resample",)
    reads_table = False

    def sample(self, training: Training, params: Params, notes: set[str]) -> Training:
        rows = training.rows
        table = TableForm.of(rows) if self.reads_table else None
        with self.plugins.running(training.seed):
            sampler = self.make(params, training.seed)
            if table and table.categories and _needs_numbers(sampler):
                raise ValueError(
                    f"{self.name} takes only numbers, and {table.categories[0]!r} is a category; "
                    "remove `input: table`, or try SMOTENC or oversample+"
                )
            X, y = sampler.fit_resample(
                table.frame(rows.X) if table else rows.X.copy(), rows.y.copy()
            )
        X = table.numbers(X, rows.X.shape[1]) if table else np.ascontiguousarray(X, float)
        y = np.ravel(y)
        if X.shape != (len(y), rows.X.shape[1]):
            raise ValueError(f"{self.name} returned the shape {X.shape} for {len(y)} labels")
        if not np.isin(y, rows.y).all():
            raise ValueError(f"{self.name} must return the labels it was given")
        if len(np.unique(y)) < 2:
            raise ValueError(f"{self.name} left one class or none")
        return resampled(training, X, y.astype(np.int64), new_rows(rows.X, X))


def _needs_numbers(sampler: Any) -> bool:
    if not libraries.is_exactly_from(sampler, "imblearn") or not getattr(sampler, "validate", True):
        return False
    return not libraries.tags_of(sampler).input_tags.string
