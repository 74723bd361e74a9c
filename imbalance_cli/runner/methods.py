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
    return f"{variant.of} ({variant.parameter}={variant.value})"


def expand_entry(entry: MethodSpec, resolve: Callable[[MethodSpec], Method]) -> Iterator[Labelled]:
    if not entry.classifiers:
        strategy, _, classifier = entry.method.rpartition("+")
        yield from _swept(Labelled(entry, strategy.strip(), classifier.strip()))
    for classifier_spec in entry.classifiers:
        for strategy_spec in entry.strategies or [MethodSpec("none")]:
            yield from _swept(_pair(entry, strategy_spec, classifier_spec, resolve))


def _pair(
    entry: MethodSpec,
    strategy: MethodSpec,
    classifier: MethodSpec,
    resolve: Callable[[MethodSpec], Method],
) -> Labelled:
    spec = replace(classifier, input="table") if entry.input == "table" else classifier
    label, renamed = "", {}
    if strategy.method.casefold() != "none":
        label = strategy.name
        spec = replace(spec, method=f"{strategy.method}+{spec.method}", name=f"{label}+{spec.name}")
        if any(getattr(strategy, key) for key in _SETTINGS):
            # Where the classifier has a parameter of the same name, the sampler's has a prefix.
            renamed = {inner: name for name, inner in resolve(spec).for_sampler.items()}
    settings: dict[str, Any] = {
        key: getattr(entry, key)
        | getattr(classifier, key)
        | {renamed.get(name, name): value for name, value in getattr(strategy, key).items()}
        for key in _SETTINGS
    }
    return Labelled(replace(spec, **settings), label, classifier.name)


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
