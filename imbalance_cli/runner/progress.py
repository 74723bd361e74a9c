"""How far a run has come: a bar in a terminal, and now and then a plain line elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import timedelta

_SECONDS_PER_LINE = 15

Advance = Callable[[float], None]


def progress(name: str, total: float, shown: bool) -> AbstractContextManager[Advance]:
    if not shown:
        return nullcontext(lambda amount: None)
    return (_bar if sys.stderr.isatty() else _lines)(name, _Pace(total))


class _Pace:
    """It is taken from the first result on, since that one waits for imports and the compiler."""

    def __init__(self, total: float) -> None:
        self.total, self.share = total, 0.0
        self._first: tuple[float, float] | None = None

    def advance(self, amount: float) -> str:
        """The time left, once there is enough to tell it by."""
        self.share += amount / self.total
        self._first = self._first or (time.monotonic(), self.share)
        seconds, gained = time.monotonic() - self._first[0], self.share - self._first[1]
        if seconds < 0.5 or not gained:
            return ""
        return f"about {timedelta(seconds=round(seconds * (1 - self.share) / gained))} left"


@contextmanager
def _bar(name: str, pace: _Pace) -> Iterator[Advance]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    title = TextColumn("{task.description}", markup=False)
    columns = title, BarColumn(), TaskProgressColumn(), "{task.fields[left]}"
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        line = bar.add_task(name, total=pace.total, left="starting")
        yield lambda amount: bar.update(line, advance=amount, left=pace.advance(amount))


@contextmanager
def _lines(name: str, pace: _Pace) -> Iterator[Advance]:
    last = time.monotonic()

    def advance(amount: float) -> None:
        nonlocal last
        left = pace.advance(amount)
        if left and time.monotonic() - last > _SECONDS_PER_LINE:
            last = time.monotonic()
            print(f"{name}: {pace.share:.0%} done, {left}", file=sys.stderr, flush=True)

    yield advance
