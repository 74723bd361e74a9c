"""Which part of a method each parameter is for.

A plain name goes to the classifier if it has one of that name, and else to the part that does. A
prefix settles it: `classifier__`, `sampler__`, or in a chain `sampler2__` or the sampler's name.
"""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from imbalance_cli.errors import InputError, suggest
from imbalance_cli.methods.base import Classifier, Parameter, Part
from imbalance_cli.methods.external.own import ANY_VALUE, OwnPart
from imbalance_cli.methods.strategies.chain import Chain
from imbalance_cli.methods.strategies.samplers import Sampler
from imbalance_cli.methods.strategies.weighting import Weighting

_SEED = "random_state"  # without a prefix, it is for every part that has one
# Beside a sampler these are surely meant for it, even if the classifier takes any name.
_OF_SAMPLERS = ("ratio", "sampling_strategy", "k_neighbors", "m_neighbors")
_TYPO = 0.9  # a name this like a known one is a slip, which `**kwargs` would swallow


class Receiver(NamedTuple):
    """A part of a method, as far as its parameters go."""

    prefixes: tuple[str, ...]  # the first is its alone
    parameters: Mapping[str, Parameter]
    takes_any: bool = False  # it has `**kwargs`
    takes_nested: bool = False  # `estimator__C` reaches into its parameter `estimator`

    def has(self, name: str) -> bool:
        outer = name.partition("__")[0] if self.takes_nested else name
        return name in self.parameters or outer in self.parameters


class Route(NamedTuple):
    receivers: tuple[int, ...]  # by position
    name: str  # there
    parameter: Parameter


def receivers_of(
    classifier: Classifier, samplers: list[tuple[str, Sampler]], weighting: Weighting | None
) -> list[Receiver]:
    def receiver(part: Part, *prefixes: str, **more: Parameter) -> Receiver:
        is_own = isinstance(part, OwnPart)
        takes_any = isinstance(part, OwnPart) and part.takes_any
        return Receiver(prefixes, {**part.parameters, **more}, takes_any, is_own)

    found = [receiver(classifier, "classifier", **(classifier.after_sampling if samplers else {}))]
    for count, (name, sampler) in enumerate(samplers, 1):
        own = re.split("[.:]", name)[-1].removesuffix("()")
        prefixes = [f"sampler{count}", own, own.lower()] * (len(samplers) > 1)
        found.append(receiver(sampler, *prefixes, "sampler"))
    return [*found, receiver(weighting)] if weighting else found


def routes(receivers: Sequence[Receiver], given: Sequence[str]) -> dict[str, Route]:
    """By their names in the method: the `given` parameters, and all others of every part.

    The classifier is the first receiver.
    """
    found: dict[str, Route] = {}
    taken: dict[tuple[int, str], str] = {}
    for typed in given:
        positions, name = _destination(receivers, typed)
        parameter = receivers[positions[-1]].parameters.get(name, ANY_VALUE)
        found[typed] = Route(tuple(positions), name, parameter)
        for position in positions:
            if (other := taken.setdefault((position, name), typed)) != typed:
                raise InputError(f"{other} and {typed} are one parameter; keep one")
    return _defaults(receivers, taken) | found


def names_in(routed: Mapping[str, Route], position: int) -> dict[str, str]:
    """Sorted, so that equal settings of a sampler look equal, and share their samples."""
    own = {name: route.name for name, route in routed.items() if position in route.receivers}
    return dict(sorted(own.items(), key=lambda names: names[1]))


def names_in_chain(routed: Mapping[str, Route], samplers: int) -> dict[str, str]:
    return {
        name: Chain.key(positions, route.name)
        for name, route in routed.items()
        if (positions := [i - 1 for i in route.receivers if 1 <= i <= samplers])
    }


def _defaults(
    receivers: Sequence[Receiver], taken: Mapping[tuple[int, str], str]
) -> dict[str, Route]:
    found = {}
    for position, receiver in enumerate(receivers):
        for name, parameter in receiver.parameters.items():
            if (position, name) not in taken:
                is_plain = _having(receivers, name) == [position]
                outer = name if is_plain else f"{receiver.prefixes[0]}__{name}"
                found[outer] = Route((position,), name, parameter)
    return found


def _having(receivers: Sequence[Receiver], name: str) -> list[int]:
    """The receivers that a plain name may mean. A part without a prefix comes first."""
    having = [i for i, receiver in enumerate(receivers) if receiver.has(name)]
    return [i for i in having if not receivers[i].prefixes] or ([0] if 0 in having else having)


def _destination(receivers: Sequence[Receiver], typed: str) -> tuple[list[int], str]:
    prefix, _, name = typed.partition("__")
    named = [i for i, receiver in enumerate(receivers) if name and prefix in receiver.prefixes]
    if named and not (named == [0] and receivers[0].has(typed)):
        found = [i for i in named if receivers[i].has(name)]
        found = found or [i for i in named if receivers[i].takes_any]
        if not found:
            known = [f"{prefix}__{key}" for i in named for key in receivers[i].parameters]
            raise _unknown(typed, known)
    elif typed == _SEED:
        found, name = [i for i, r in enumerate(receivers) if r.has(typed)], typed
        found = found or _by_kwargs(receivers, typed)
    else:
        found, name = _having(receivers, typed) or _by_kwargs(receivers, typed), typed
    if len(found) > 1 and name != _SEED:
        choices = " or ".join(f"{receivers[i].prefixes[0]}__{name}" for i in found)
        raise InputError(f"several samplers take {typed}; write {choices}")
    return found, name


def _by_kwargs(receivers: Sequence[Receiver], typed: str) -> list[int]:
    known = list(_defaults(receivers, {}))
    found = [i for i, receiver in enumerate(receivers) if receiver.takes_any]
    if typed in _OF_SAMPLERS and any("sampler" in receiver.prefixes for receiver in receivers):
        found = [i for i in found if i]
    if not found or typed.startswith("sampler__"):
        raise _unknown(typed, known)
    if close := get_close_matches(typed, known, n=1, cutoff=_TYPO):
        forced = f"{receivers[found[0]].prefixes[0]}__{typed}"
        raise InputError(
            f"unknown parameter {typed!r}; did you mean {close[0]!r}? If not, write {forced}"
        )
    return [0] if 0 in found else found


def _unknown(typed: str, known: Sequence[str]) -> InputError:
    remedy = suggest(typed, known) if known else "this method has none"
    return InputError(f"unknown parameter {typed!r}; {remedy}")
