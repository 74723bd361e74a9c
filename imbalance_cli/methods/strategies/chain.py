"""Several samplers, one after another."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from imbalance_cli.arrays import Bools, Floats
from imbalance_cli.methods.base import Params, Training
from imbalance_cli.methods.strategies.samplers import Sampler, resampled


class Chain(Sampler):
    """A parameter's name here is `key` of the samplers that it is for."""

    def __init__(self, samplers: Sequence[Sampler]) -> None:
        self.samplers = samplers
        self.summary = ", then ".join(sampler.summary for sampler in samplers)
        self.thread_safe = all(sampler.thread_safe for sampler in samplers)
        self.fingerprint = "".join(sampler.fingerprint for sampler in samplers)
        self.two_classes_only = max(sampler.two_classes_only for sampler in samplers)

    @staticmethod
    def key(positions: Sequence[int], name: str) -> str:
        return f"{','.join(map(str, positions))}:{name}"

    def sample(self, training: Training, params: Params, notes: set[str]) -> Training:
        own: list[Params] = [{} for _ in self.samplers]
        for key, value in params.items():
            positions, _, name = key.partition(":")
            for position in positions.split(","):
                own[int(position)][name] = value
        sample = training
        for sampler, its_params in zip(self.samplers, own, strict=True):
            sample = sampler.sample(sample, its_params, notes)
        return resampled(training, sample.X, sample.rows.y, new_rows(training.X, sample.X))


def new_rows(before: Floats, after: Floats) -> Bools:
    """Which rows of `after` a sampler made. A row is real as many times as it was there before."""
    if np.array_equal(before, after[: len(before)]):
        return np.arange(len(after)) >= len(before)
    unclaimed = Counter(map(np.ndarray.tobytes, before))
    made = np.empty(len(after), bool)
    for position, row in enumerate(map(np.ndarray.tobytes, after)):
        made[position] = unclaimed[row] <= 0
        unclaimed[row] -= 1
    return made
