"""From a method as typed in a config to a `Method`, or to the reason why it cannot be one."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from imbalance_cli.config.schema import MethodSpec
from imbalance_cli.decisions.cuts import cut_metric
from imbalance_cli.errors import InputError, suggest
from imbalance_cli.methods.base import Classifier, Parameter, Params
from imbalance_cli.methods.catalogue import (
    ALIASES,
    CLASSIFIERS,
    STRATEGIES,
    THRESHOLD,
    classifier_named,
)
from imbalance_cli.methods.external.own import OwnClassifier, OwnPart, OwnSampler
from imbalance_cli.methods.external.plugins import Origin
from imbalance_cli.methods.grids import first_points, fixed_and_grid
from imbalance_cli.methods.method import Method
from imbalance_cli.methods.routing import Receiver, names_in, names_in_chain, receivers_of, routes
from imbalance_cli.methods.searches.base import Search
from imbalance_cli.methods.searches.grid import GridSearch
from imbalance_cli.methods.searches.threshold import ThresholdSearch
from imbalance_cli.methods.strategies.chain import Chain
from imbalance_cli.methods.strategies.samplers import Sampler
from imbalance_cli.methods.strategies.weighting import Weighting
from imbalance_cli.metrics import F1, Metric

MAX_STRATEGIES = 10


def resolve(
    spec: MethodSpec,
    metric: Metric = F1,
    base: Path = Path(),
    classifier: Classifier | None = None,
    objects: Mapping[str, Any] | None = None,
) -> Method:
    """`base` is the folder of any plug-in, and `objects` are those given from Python, by name.

    A `classifier` stands in for the one that is named.
    """
    *prefixes, last = (part.strip() for part in spec.method.split("+"))
    threshold = bool(prefixes) and plain_name(prefixes[0]) == THRESHOLD
    if len(prefixes) > MAX_STRATEGIES:
        raise InputError(f"it is past the limit of {MAX_STRATEGIES} strategies")
    origin, values = Origin(base, objects or {}), [*spec.params.values(), *spec.tune.values()]
    fixed, tuned = dict(spec.params), dict(spec.tune)
    if not origin.names_plugin(last):
        last = _less_its_k(last, fixed, tuned)
    if classifier is None:
        last, classifier = _find(last, "classifier", origin, values)
    strategies = [_find(typed, "strategy", origin, values) for typed in prefixes[threshold:]]
    samplers, weighting = _in_order(strategies)
    if spec.input == "table":
        _hand_table(classifier, samplers)

    receivers = receivers_of(classifier, samplers, weighting)
    fixed, tuned = (_with_known_names(given, receivers) for given in (fixed, tuned))
    routed = routes(receivers, list(fixed | tuned))
    parameters = {name: route.parameter for name, route in routed.items()}
    _fix_searched(parameters, fixed, tuned)
    fixed, grid = fixed_and_grid(parameters, fixed, tuned)
    parts: list[Any] = [classifier, *(sampler for _, sampler in samplers)]
    for position, part in enumerate(parts):
        if isinstance(part, OwnPart):
            part.examine(first_points(names_in(routed, position), fixed, grid))

    sampler = Chain(parts[1:]) if len(samplers) > 1 else parts[1] if samplers else None
    method = Method(
        spec.name or spec.method,
        "+".join([THRESHOLD] * threshold + [name for name, _ in strategies] + [last]),
        classifier,
        sampler,
        "+".join(name + part.fingerprint for name, part in samplers) or None,
        weighting,
        _search(parameters, fixed, grid, weighting or sampler, threshold, metric),
        parameters,
        names_in_chain(routed, len(samplers)) if len(samplers) != 1 else names_in(routed, 1),
        names_in(routed, 0),
        fixed,
        grid,
    )
    _check_sense(method, threshold)
    return method


def plain_name(name: str) -> str:
    """A built-in name, less case, hyphens and the spelling of γ."""
    return re.sub(r"[\W_]", "", _greek(name.casefold()))


def _greek(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("γ", "gamma").replace("μ", "mu")


def _with_known_names(given: Params, receivers: Sequence[Receiver]) -> Params:
    """γ is `gamma`, unless the user's class has a parameter γ."""
    return {
        name if any(receiver.has(name) for receiver in receivers) else _greek(name): value
        for name, value in given.items()
    }


def _less_its_k(typed: str, fixed: Params, tuned: Params) -> str:
    """`5-NN` is `knn`, and adds k = 5 to `fixed`."""
    if not (numbered := re.fullmatch(r"(\d{1,18})nn", plain_name(typed))):
        return typed
    if fixed.setdefault("k", int(numbered[1])) != int(numbered[1]) or "k" in tuned:
        raise InputError("its name already sets k; write `method: knn` to set or tune k")
    return "knn"


def _find(typed: str, kind: str, origin: Origin, values: list[Any]) -> tuple[str, Any]:
    """A part, and its standard name."""
    built_in: Mapping[str, object] = CLASSIFIERS if kind == "classifier" else STRATEGIES
    if origin.names_plugin(typed):
        return typed, (OwnClassifier if kind == "classifier" else OwnSampler)(typed, origin, values)
    for spelling, name in ({name: name for name in built_in} | ALIASES).items():
        if plain_name(spelling) == plain_name(typed) and name in built_in:
            part = classifier_named(name) if kind == "classifier" else STRATEGIES[name]
            return name, part.loaded(origin, values) if isinstance(part, OwnPart) else part
    if plain_name(typed) == THRESHOLD and kind == "strategy":
        raise InputError("threshold+ stands first, and once")
    if kind == "classifier" and plain_name(typed) in map(plain_name, [*STRATEGIES, THRESHOLD]):
        raise InputError(f"{typed!r} needs a classifier after it, as in {typed}+knn")
    names = [*built_in, THRESHOLD] if kind == "strategy" else built_in
    raise InputError(f"unknown {kind} {typed!r}; {suggest(_greek(typed), names)}")


def _in_order(
    strategies: list[tuple[str, Any]],
) -> tuple[list[tuple[str, Sampler]], Weighting | None]:
    for name, strategy in strategies[:-1]:
        if isinstance(strategy, Weighting):
            raise InputError(
                f"{name}+ stands once, after any samplers and just before the classifier"
            )
    if strategies and isinstance(strategies[-1][1], Weighting):
        return strategies[:-1], strategies[-1][1]
    return strategies, None


def _hand_table(classifier: Classifier, samplers: list[tuple[str, Sampler]]) -> None:
    if type(classifier) is OwnClassifier:
        classifier.reads_table = True
    elif not classifier.reads_table:
        raise InputError("`input: table` is for a class of your own; this classifier takes numbers")
    for name, sampler in samplers:
        if isinstance(sampler, OwnSampler):
            sampler.reads_table = True
        elif not sampler.copies_rows:
            raise InputError(
                f"{name}+ needs distances, which a table of categories and gaps lacks; remove "
                "`input: table`, or try oversample+, undersample+ or weighted+"
            )


def _fix_searched(parameters: Mapping[str, Parameter], fixed: Params, tuned: Params) -> None:
    """A word that asks for a search, such as `gamma: exact`, may also stand under `tune`."""
    for name in list(tuned):
        for word in parameters[name].searched_by:
            if tuned.get(name) in (word, [word]):
                fixed[name], _ = word, tuned.pop(name)


def _search(
    parameters: Mapping[str, Parameter],
    fixed: Params,
    grid: Mapping[str, tuple[Any, ...]],
    strategy: Sampler | Weighting | None,
    threshold: bool,
    metric: Metric,
) -> Search:
    """The search that a part or a parameter asks for; by default, the grid."""
    for name, parameter in parameters.items():
        for word, search in parameter.searched_by.items():
            if fixed.get(name) == word and not (strategy or threshold):
                return search
            if word in grid.get(name, [fixed.get(name)]):
                raise InputError(f"{name}: {word} stands alone, with no strategy before it")
    if isinstance(strategy, Weighting) and strategy.search:
        if threshold or not cut_metric(metric).beta:
            raise InputError(
                "cone+ needs an F-measure as first metric, and no threshold+; try cost-grid+"
            )
        if tuned := strategy.parameters.keys() & grid.keys():
            raise InputError(f"{min(tuned)} cannot be tuned; put it under params")
        return strategy.search
    return ThresholdSearch() if threshold else GridSearch()


def _check_sense(method: Method, threshold: bool) -> None:
    classifier = method.classifier
    if method.weighting and not classifier.takes_weights:
        raise InputError("this classifier takes no class weights; try a sampler or threshold+")
    given = {method.for_classifier.get(name) for name in (*method.fixed, *method.grid)}
    if method.weighting and "class_weight" in given:
        raise InputError("the strategy sets class_weight; remove one of the two")
    if method.sampler and classifier.validates_itself:
        raise InputError("it would validate itself on sampled rows; remove the sampler")
    if threshold and not classifier.gives_scores:
        raise InputError("threshold+ needs a classifier with decision_function or predict_proba")
