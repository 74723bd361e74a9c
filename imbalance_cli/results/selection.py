"""Picking methods and datasets by name or pattern."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from msgspec import structs

from imbalance_cli.errors import InputError, suggest
from imbalance_cli.results.manifest import MethodInfo
from imbalance_cli.results.record import Record

NO_STRATEGY = "none"
Aliases = Mapping[str, Sequence[str]]


def matching(
    patterns: Sequence[str], names: Iterable[str], what: str, aliases: Aliases | None = None
) -> list[str]:
    """The `names`, in their own order, that any pattern picks; all of them without a pattern.

    A pattern is a name, or a list with commas in which `*` and `?` stand for any text. `what`
    is "method" or "dataset". `aliases` are tried where no name fits.
    """
    names, picked = list(names), set()
    for typed in patterns:
        whole = _fitting(typed, names, {})
        for pattern in [typed] if whole else filter(str.strip, typed.split(",")):
            if not (found := _fitting(pattern.strip(), names, aliases or {})):
                raise InputError(f"no {what} matches {pattern!r}; {suggest(pattern, names)}")
            picked.update(found)
    if patterns and not picked:
        raise InputError(f"the pattern of {what}s is empty; {suggest('', names)}")
    return [name for name in names if name in picked or not patterns]


def _fitting(pattern: str, names: list[str], aliases: Aliases) -> list[str]:
    def fits(name: str) -> bool:
        text, wanted = name.casefold(), pattern.casefold()
        return text == wanted or fnmatchcase(text, wanted)

    return (
        [name for name in names if name == pattern]
        or [name for name in names if fits(name)]
        or [name for name in names if any(map(fits, aliases.get(name, ())))]
    )


def method_aliases(methods: Iterable[MethodInfo]) -> Aliases:
    """The standard spelling, and the name of a whole sweep."""
    return {m.name: [m.method, m.sweep.of if m.sweep else m.name] for m in methods}


def narrowed(record: Record, methods: Iterable[str], datasets: Iterable[str]) -> Record:
    """The part of the record that has these names."""
    methods, datasets = set(methods), set(datasets)
    manifest = structs.replace(
        record.manifest,
        methods=[method for method in record.manifest.methods if method.name in methods],
        datasets=[dataset for dataset in record.manifest.datasets if dataset.name in datasets],
    )
    folds = [fold for fold in record.folds if fold.method in methods and fold.dataset in datasets]
    return replace(record, manifest=manifest, folds=folds)


def one_method(typed: str, names: Iterable[str], aliases: Aliases | None = None) -> str:
    found = matching([typed], names, "method", aliases)
    if len(found) > 1:
        raise InputError(f"--control {typed!r} names {len(found)} methods; {suggest('', found)}")
    return found[0]


def parts_of(methods: Iterable[MethodInfo]) -> dict[str, dict[str, str]]:
    """Under "classifier" and "strategy", that part of each method, with its swept value."""
    methods = list(methods)
    classifiers = _spelled_alike({m.name: m.classifier or m.name for m in methods})
    strategies = _spelled_alike({m.name: m.strategy or NO_STRATEGY for m in methods})
    used, swept = defaultdict(set), defaultdict(set)  # the strategies of each classifier
    for method in methods:
        used[classifiers[method.name]].add(strategies[method.name])
        if method.sweep:
            swept[classifiers[method.name], method.sweep.parameter].add(strategies[method.name])
    for method in methods:
        if sweep := method.sweep:
            # The classifier's own parameter is swept under each of its strategies.
            every = used[classifier := classifiers[method.name]]
            own = len(every) > 1 and swept[classifier, sweep.parameter] == every
            (classifiers if own else strategies)[method.name] += f" ({sweep.setting})"
    return {"classifier": classifiers, "strategy": strategies}


def less_spelling(part: str) -> str:
    """The same for `SMOTE` and `smote`, and for `γkNN` and `gamma-knn`. A minus sign stays."""
    return re.sub(r"[-_ ](?=[a-z])", "", part.casefold().replace("γ", "gamma"))


def _spelled_alike(parts: dict[str, str]) -> dict[str, str]:
    """Each part in the first of its spellings."""
    first: dict[str, str] = {}
    return {name: first.setdefault(less_spelling(part), part) for name, part in parts.items()}
