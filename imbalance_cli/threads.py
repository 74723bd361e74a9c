"""Loops: how many threads they may use, and how far they have come."""

import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_SECONDS_FOR_A_PACE = 2

_budget: ContextVar[int | None] = ContextVar("threads", default=None)
_loop: ContextVar["Loop | None"] = ContextVar("loop", default=None)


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


def threads_for(position: int, count: int, budget: int) -> int:
    """The threads for one of `count` items: those of the last round take the ones left idle."""
    in_last_round = count % budget
    return budget // in_last_round if count - in_last_round <= position < count else 1


class Loop:
    """A loop under way. The progress display looks at it from another thread."""

    def __init__(self, steps: int, sequel: float = 0) -> None:
        self.steps, self.began = steps, time.monotonic()
        self.sequel = sequel  # the work that will follow it, as a share of its own
        self._origin: tuple[float, float] | None = None  # the time and share that set its pace
        self.inner: list[Loop] = []  # those that run inside its present steps
        self._done: list[None] = []  # a list, since appending is safe in threads

    def step(self) -> None:
        self._done.append(None)

    def share_done(self) -> float:
        steps = len(self._done) + sum(loop.share_done() for loop in self.inner.copy())
        return min(1, steps / max(1, self.steps))

    def seconds_left(self) -> float | None:
        """With its sequel. None until it shows a pace."""
        now, share = time.monotonic(), self.share_done()
        if not share:
            return None
        # A small first step says little, as the time of setting up is in it.
        self._origin = self._origin or ((now, share) if share < 0.1 else (self.began, 0))
        since, start = self._origin
        if share <= start or (start and now - since < _SECONDS_FOR_A_PACE):
            return None
        return (1 + self.sequel - share) * (now - since) / (share - start)


@contextmanager
def loop_of(steps: int, sequel: float = 0) -> Iterator[Loop]:
    """Lets the progress of a run move with a long loop. Call `step` after each of its steps."""
    loop, outer = Loop(steps, sequel), _loop.get() or Loop(1)
    outer.inner.append(loop)
    token = _loop.set(loop)
    try:
        yield loop
    finally:
        _loop.reset(token)
        outer.inner.remove(loop)


def thread_map(function: Callable[[Item], Answer], items: Sequence[Item]) -> list[Answer]:
    """`function` of each item, in order. It pays only if the function releases the GIL.

    joblib looks for results every 10 ms, which is longer than a small fit takes.
    """
    budget = 1 if len(items) < 2 else _budget.get() or cores()

    def run(position: int) -> Answer:
        with limited_to(threads_for(position, len(items), budget)) if budget > 1 else nullcontext():
            result = function(items[position])
        loop.step()
        return result

    with loop_of(len(items)) as loop:
        if budget == 1:
            return [run(position) for position in range(len(items))]
        # This thread works too. Another in its place would hold memory of its own.
        pool, positions = ThreadPoolExecutor(budget - 1), range(len(items))
        try:
            # scikit-learn saves and restores the process's filters, which in threads can lose them.
            with warnings.catch_warnings():
                futures = [pool.submit(copy_context().run, run, i) for i in positions]
                own = {i: run(i) for i in positions if futures[i].cancel()}
                return [own[i] if i in own else futures[i].result() for i in positions]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def every(seconds: float, action: Callable[[], object]) -> Iterator[None]:
    """Repeats `action` in the background while the block runs."""
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(seconds):
            action()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
