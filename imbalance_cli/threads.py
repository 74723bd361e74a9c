"""How many threads a piece of work may use, and a map that keeps to it."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_budget: ContextVar[int | None] = ContextVar("threads", default=None)


def cores() -> int:
    from joblib import cpu_count  # it knows of CPU affinity and containers' quotas

    return int(cpu_count())


@contextmanager
def limited_to(threads: int) -> Iterator[None]:
    token = _budget.set(threads)
    try:
        yield
    finally:
        _budget.reset(token)


def share(position: int, count: int, budget: int) -> int:
    """The threads for one of `count` items: those of the last round take the ones left idle."""
    in_last_round = count % budget
    return budget // in_last_round if count - in_last_round <= position < count else 1


def thread_map(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`function` of each item, in order. It pays only if the function releases the GIL."""
    budget = 1 if len(items) < 2 else _budget.get() or cores()
    if budget == 1:
        return [function(item) for item in items]

    def run(position: int) -> Result:
        with limited_to(share(position, len(items), budget)):
            return function(items[position])

    pool = ThreadPoolExecutor(budget)
    try:
        # scikit-learn saves and restores the process's filters, which in threads can lose them.
        with warnings.catch_warnings():
            return list(pool.map(run, range(len(items))))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
