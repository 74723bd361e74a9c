"""Which part of a method each parameter is for.

A plain name goes to the classifier if it has one of that name, and else to the part that does. A
prefix settles it: `classifier__`, `sampler__`, or in a chain `sampler2__` or the sampler's name.
"""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from imbalance_cli.errors import InputError, suggest
from imbalance_cli.methods.base import Parameter
from imbalance_cli.methods.external.own import ANY_VALUE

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
