"""From a method as typed in a config to a `Method`, or to the reason why it cannot be one."""

import math
import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

import msgspec

from imbalance_cli.config.schema import MethodSpec
from imbalance_cli.decisions.cuts import cut_metric
from imbalance_cli.errors import InputError, suggest
from imbalance_cli.methods.base import Classifier, Parameter, Params
from imbalance_cli.methods.catalogue import ALIASES, CLASSIFIERS, STRATEGIES, THRESHOLD
from imbalance_cli.methods.external.plugins import UNSET, OwnClassifier, OwnSampler, find_plugin
from imbalance_cli.methods.method import Method
from imbalance_cli.methods.searches.base import Search
from imbalance_cli.methods.searches.grid import GridSearch
from imbalance_cli.methods.searches.threshold import ThresholdSearch
from imbalance_cli.methods.strategies.samplers import Sampler
from imbalance_cli.methods.strategies.weighting import Weighting
from imbalance_cli.metrics import F1, Metric

MAX_GRID = 100_000


def resolve(
    spec: MethodSpec, metric: Metric = F1, base: Path = Path(), classifier: Classifier | None = None
) -> Method:
    """`base` is the folder of any plug-in; a `classifier` stands in for the one that is named."""
    *prefixes, last = (part.strip() for part in spec.method.split("+"))
    threshold = bool(prefixes) and plain_name(prefixes[0]) == THRESHOLD
    prefixes = prefixes[threshold:]
    if len(prefixes) > 1:
        raise InputError("a method is [threshold+][strategy+]classifier; keep one strategy")
    fixed = {_greek(name): value for name, value in spec.params.items()}
    tuned = {_greek(name): values for name, values in spec.tune.items()}
    if tuned.get("gamma") in ("exact", ["exact"]):
        fixed["gamma"], _ = "exact", tuned.pop("gamma")
    if numbered := re.fullmatch(r"(\d+)nn", plain_name(last)):
        last = "knn"
        if fixed.setdefault("k", int(numbered[1])) != int(numbered[1]) or "k" in tuned:
            raise InputError("its name already sets k; write `method: knn` to set or tune k")

    if classifier is None:
        last, classifier = _find(last, "classifier", CLASSIFIERS, OwnClassifier, base)
    strategy = None
    if prefixes:
        prefixes[0], strategy = _find(prefixes[0], "strategy", STRATEGIES, OwnSampler, base)
    sampler = strategy if isinstance(strategy, Sampler) else None
    weighting = strategy if isinstance(strategy, Weighting) else None

    parameters = _parameters(classifier, [*fixed, *tuned])
    if sampler:
        parameters |= classifier.after_sampling
    for_classifier, for_sampler = frozenset(parameters), {}
    if sampler:
        unknown = [name for name in (*fixed, *tuned) if name not in parameters]
        for inner, parameter in _parameters(sampler, unknown).items():
            clashes = inner in parameters and inner != "random_state"
            name = f"sampler__{inner}" if clashes else inner
            for_sampler[name] = inner
            parameters.setdefault(name, parameter)
    if weighting:
        parameters.update(weighting.parameters)

    fixed, grid = _settings(parameters, fixed, tuned)
    method = Method(
        spec.name or spec.method,
        "+".join([THRESHOLD] * threshold + [*prefixes, last]),
        classifier,
        sampler,
        prefixes[0] if sampler else None,
        weighting,
        _search(parameters, fixed, grid, strategy, threshold, metric),
        parameters,
        for_sampler,
        for_classifier,
        fixed,
        grid,
    )
    _check_sense(method, threshold)
    return method


def _greek(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("γ", "gamma").replace("μ", "mu")


def plain_name(name: str) -> str:
    """A built-in name, less case, hyphens and the spelling of γ."""
    return re.sub(r"[\W_]", "", _greek(name.casefold()))


def _find(typed: str, kind: str, built_in: Mapping[str, Any], own: Any, base: Path) -> Any:
    if "." in typed:
        return typed, own(find_plugin(typed, base))
    spellings = {name: name for name in built_in} | ALIASES
    for spelling, name in spellings.items():
        if plain_name(spelling) == plain_name(typed) and name in built_in:
            return name, built_in[name]
    if plain_name(typed) == THRESHOLD and kind == "strategy":
        raise InputError("threshold+ stands first, and once")
    if kind == "classifier" and plain_name(typed) in map(plain_name, [*STRATEGIES, THRESHOLD]):
        raise InputError(f"{typed!r} needs a classifier after it, as in {typed}+knn")
    names = [*built_in, THRESHOLD] if kind == "strategy" else built_in
    raise InputError(f"unknown {kind} {typed!r}; {suggest(_greek(typed), names)}")


def _parameters(part: Classifier | Sampler, given: list[str]) -> dict[str, Parameter]:
    """Those of `part`. A class that takes `**kwargs` has any that are not a strategy's."""
    parameters = dict(part.parameters)
    if getattr(part, "takes_any", False):
        reserved = {name for strategy in STRATEGIES.values() for name in strategy.parameters}
        for name in sorted({*given} - reserved | {"random_state"} & {*given}):
            parameters.setdefault(name, Parameter(UNSET, Any))
    return parameters


def _settings(
    parameters: Mapping[str, Parameter], fixed: Params, tuned: Params
) -> tuple[Params, dict[str, tuple[Any, ...]]]:
    for key, names in (("params", fixed), ("tune", tuned)):
        for name in names:
            if name not in parameters:
                remedy = suggest(name, parameters) if parameters else "this method has none"
                raise InputError(f"{key}: unknown parameter {name!r}; {remedy}")
            if name in fixed and name in tuned:
                raise InputError(f"{name} is in both params and tune; keep one")
    grid = {name: p.grid for name, p in parameters.items() if p.grid and name not in fixed}
    grid |= {name: _expand(name, values) for name, values in tuned.items()}
    _check_size(math.prod(map(len, grid.values())))
    for name in tuned:
        grid[name] = tuple(_checked(f"tune: {name}", parameters[name], v) for v in grid[name])
    return {n: _checked(f"params: {n}", parameters[n], value) for n, value in fixed.items()}, grid


def _check_size(points: int) -> None:
    if points > MAX_GRID:
        raise InputError(f"tune: a grid of {points:,} points is past the limit of {MAX_GRID:,}")


def _expand(name: str, values: Any) -> tuple[Any, ...]:
    """A list, or a range that includes its end, in exact decimals."""
    if not isinstance(values, dict):
        if values == []:
            raise InputError(f"tune: {name} is empty; give a list of values")
        return tuple(values) if isinstance(values, list | tuple) else (values,)
    form = f"tune: {name} as a range is {{from: 0.1, to: 1, step: 0.1}}, with from ≤ to, step > 0"
    ends: list[Any] = [values.get("from"), values.get("to"), values.get("step", 1)]
    numbers = all(type(end) in (int, float) and abs(end) < 1e300 for end in ends)
    if not numbers or values.keys() - {"from", "to", "step"} or ends[2] <= 0 or ends[0] > ends[1]:
        raise InputError(form)
    start, stop, step = (Decimal(str(end)) for end in ends)
    _check_size(count := int((stop - start) / step) + 1)
    kind = int if isinstance(ends[0], int) and isinstance(ends[2], int) else float
    return tuple(kind(start + i * step) for i in range(count))


def _checked(place: str, parameter: Parameter, value: Any) -> Any:
    try:
        return msgspec.convert(value, parameter.accepts, strict=False)
    except msgspec.ValidationError as error:
        if isinstance(value, list) and place.startswith("params"):
            raise InputError(f"{place} takes one value; put a list under tune") from None
        choices = re.findall(r"'([\w-]+)'", repr(parameter.accepts))
        remedy = f"; {suggest(value, choices)}" if choices and isinstance(value, str) else ""
        raise InputError(f"{place} cannot be {value!r} ({error}){remedy}") from None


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
    if method.weighting and "class_weight" in {*method.fixed, *method.grid}:
        raise InputError("the strategy sets class_weight; remove one of the two")
    if method.sampler and classifier.validates_itself:
        raise InputError("it would validate itself on sampled rows; remove the sampler")
    if threshold and not classifier.gives_scores:
        raise InputError("threshold+ needs a classifier with decision_function or predict_proba")
