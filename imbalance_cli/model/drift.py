"""Noticing that a column of new rows is unlike the one that the model learned from.

A column has drifted if the share of one of its profile's events has moved far, and further than
chance would move it in files of these sizes.
"""

from collections import Counter

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.column import Column
from imbalance_cli.model.new_rows import Chunk
from imbalance_cli.model.profiles import Profile, Watched, values_of

_FAR = 0.3  # Cohen's h: from 50% to 65%, from 10% to 21%, or from nothing to 2%
_NOTABLE = 0.005  # the share of new values that counts, in a category where none are expected
_FALSE_ALARMS = 0.001  # the share of unchanged files that may draw a notice
_GAPS, _NEW_VALUES = 0, 1  # positions among the events; only a category has the second


class Drift:
    """Watches the chunks of one file go by."""

    def __init__(self, profiles: list[Profile], columns: tuple[Column, ...]) -> None:
        self.profiles, self.columns = profiles, columns
        self.counts = [np.zeros(len(profile.counts), np.int64) for profile in profiles]
        self.unseen: dict[Watched, Counter[str]] = {}

    def add(self, chunk: Chunk) -> None:
        for profile, counts in zip(self.profiles, self.counts, strict=True):
            if (values := values_of(chunk.rows, at := profile.source)) is not None:
                counts += profile.tally(values)
            if profile.kind == "category" and isinstance(at, int) and not self.unseen.get(at):
                self.unseen[at] = chunk.unseen(at)  # a few examples are enough

    def notices(self) -> list[str]:
        events = sum(len(profile.counts) - 1 for profile in self.profiles)
        needed = np.log(max(1, events) / _FALSE_ALARMS)
        notices = []
        for profile, counts in zip(self.profiles, self.counts, strict=True):
            if found := _chief_change(profile, counts, needed):
                change = self._in_words(profile, *found)
                notices.append(f"column {profile.name!r} has drifted: {change}")
        return notices

    def _in_words(self, profile: Profile, event: int, was: float, now: float) -> str:
        before, values = _per_cent(was), f"{_per_cent(now)} of its values"
        if event == _GAPS:
            return f"{_per_cent(now)} of its cells are empty, against {before} in training"
        if profile.kind == "date":
            return f"{values} have a time of day, against {before} in training"
        if profile.kind == "number":
            is_above, at = divmod(event - 1, len(profile.marks))
            side, mark = "above" if is_above else "below", f"{profile.marks[at]:,.10g}"
            return f"{values} are well {side} {mark}; in training, {before} were {side} it"
        if event == _NEW_VALUES:
            commonest = self.unseen.get(profile.source, Counter()).most_common(3)
            examples = ", ".join(repr(value[:40]) for value, _ in commonest)
            return f"{values} were never seen in training, such as {examples}"
        code, levels = int(profile.marks[event - 2]), self.columns[int(profile.source)].levels
        value = repr(levels[code]) if profile.kind == "category" else ("false", "true")[code]
        return f"{values} are {value}, against {before} in training"


def _chief_change(profile: Profile, counts: Ints, needed: float) -> tuple[int, float, float] | None:
    """The event that tells most of the drift, with its shares then and now."""
    (was, of_old), (now, of_new) = _shares(np.array(profile.counts)), _shares(counts)
    rise = 2 * np.arcsin(np.sqrt(now)) - 2 * np.arcsin(np.sqrt(was))
    far, causes = np.abs(rise) >= _FAR, [_GAPS]
    if profile.kind == "number":  # the slack alone makes shares fall
        far[1:] &= rise[1:] > 0
    elif profile.kind != "date":
        unexpected = was[_NEW_VALUES] == 0 and now[_NEW_VALUES] >= _NOTABLE
        far[_NEW_VALUES] = unexpected or rise[_NEW_VALUES] >= _FAR
        causes.append(_NEW_VALUES)
    drifted = far & (_evidence(was, of_old, now, of_new) >= needed)
    # Gaps and new values explain the other changes, so they come first.
    for event in (*causes, int(np.argmax(np.abs(rise) * drifted))):
        if drifted[event]:
            return event, was[event], now[event]
    return None


def _shares(counts: Ints) -> tuple[Floats, Ints]:
    """Of gaps among the rows, and then of each event among the values; and of how many."""
    rows, known, *events = counts
    among = np.array([rows] + [known] * len(events))
    return (np.array([rows - known, *events]) / among.clip(1)).clip(0, 1), among


def _evidence(was: Floats, of_old: Ints, now: Floats, of_new: Ints) -> Floats:
    """The log-likelihood ratio of two shares to one. Chance passes x about once in eˣ files."""

    def log_likelihood(share: Floats, rows: Ints) -> Floats:
        return rows * sum(side * np.log(side.clip(1e-300)) for side in (share, 1 - share))

    pooled = (was * of_old + now * of_new) / (of_old + of_new).clip(1)
    apart = log_likelihood(was, of_old) + log_likelihood(now, of_new)
    return apart - log_likelihood(pooled, of_old + of_new)


def _per_cent(share: float) -> str:
    return f"{100 * share:.1f}".removesuffix(".0") + "%"
