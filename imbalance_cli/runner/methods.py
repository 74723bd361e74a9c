"""The plain methods that one entry under `methods:` stands for: crossed, then swept."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from imbalance_cli.config.schema import MethodSpec
from imbalance_cli.errors import InputError
from imbalance_cli.methods.grids import expand_values
from imbalance_cli.methods.method import Method
from imbalance_cli.results.manifest import Variant

MAX_METHODS = 1000
_SETTINGS = ("params", "tune", "sweep")


class Labelled(NamedTuple):
    """A method, with the words by which reports group it."""

    spec: MethodSpec
    strategy: str
    classifier: str
    sweep: Variant | None = None


def name_of(variant: Variant) -> str:
    """The heading of one value of a series, of methods or of datasets."""
    return f"{variant.of} ({variant.setting})"


def expand_entry(entry: MethodSpec, resolve: Callable[[MethodSpec], Method]) -> Iterator[Labelled]:
    if not entry.classifiers:
        strategy, _, classifier = entry.method.rpartition("+")
        yield from _swept(Labelled(entry, strategy.strip(), classifier.strip()))
    for classifier_spec in entry.classifiers:
        for pair in _crossed(entry, classifier_spec, resolve):
            yield from _swept(pair)


def _crossed(
    entry: MethodSpec, classifier: MethodSpec, resolve: Callable[[MethodSpec], Method]
) -> Iterator[Labelled]:
    """The classifier after each strategy. A strategy's parameter skips the pairs without it."""
    strategies = entry.strategies or (MethodSpec("none"),)
    pairs = [_pair(strategy, classifier) for strategy in strategies]
    names = [_names_of_strategy(pair.spec, resolve) for pair in pairs]
    of_any = {name for known in names if known for name in known.values()}
    for strategy, pair, known in zip(strategies, pairs, names, strict=True):
        foreign = of_any - {*known.values()} if known is not None else set()
        settings: dict[str, Any] = {
            key: {name: value for name, value in getattr(entry, key).items() if name not in foreign}
            | getattr(classifier, key)
            | {
                (known or {}).get(name, f"sampler__{name}" if "__" not in name else name): value
                for name, value in getattr(strategy, key).items()
            }
            for key in _SETTINGS
        }
        settings["input"] = "table" if "table" in (entry.input, classifier.input) else "numbers"
        yield pair._replace(spec=replace(pair.spec, **settings))


def _names_of_strategy(
    spec: MethodSpec, resolve: Callable[[MethodSpec], Method]
) -> dict[str, str] | None:
    """The name in the pair of each parameter of its strategy. The classifier's own win a clash."""
    try:
        method = resolve(spec)
    except InputError:  # perhaps for want of a parameter that is yet to be added
        return None
    own = sorted(method.parameters.keys() - method.for_classifier.keys())
    return {name.removeprefix("sampler__"): name for name in own}


def _pair(strategy: MethodSpec, classifier: MethodSpec) -> Labelled:
    if strategy.method.casefold() == "none":
        return Labelled(classifier, "", classifier.name)
    method, name = f"{strategy.method}+{classifier.method}", f"{strategy.name}+{classifier.name}"
    return Labelled(replace(classifier, method=method, name=name), strategy.name, classifier.name)


def _swept(method: Labelled) -> Iterator[Labelled]:
    """Each parameter under `sweep` makes a series of its own."""
    spec = method.spec
    if not spec.sweep:
        yield method
    for parameter, values in spec.sweep.items():
        if parameter in spec.tune or (parameter in spec.params and len(spec.sweep) == 1):
            raise InputError(f"{parameter} is under sweep, and under params or tune too; keep one")
        for value in expand_values(parameter, values):
            point = Variant(spec.name, parameter, value)
            params = spec.params | {parameter: value}
            plain = replace(spec, name=name_of(point), params=params, sweep={})
            yield method._replace(spec=plain, sweep=point)
