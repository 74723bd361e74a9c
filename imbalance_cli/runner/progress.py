"""How far a run has come: a bar in a terminal, and now and then a plain line elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

_SECONDS_PER_LINE = 15

Advance = Callable[[float], None]


@contextmanager
def progress(name: str, total: float, shown: bool) -> Iterator[Advance]:
    start = last_line = time.monotonic()
    done = 0.0

    def time_left() -> str:
        seconds = (time.monotonic() - start) * (total / done - 1)
        return f"about {timedelta(seconds=round(seconds))} left"

    if shown and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

        columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
        with Progress(
            *columns, "{task.fields[left]}", console=Console(stderr=True), transient=True
        ) as bar:
            line = bar.add_task(name, total=total, left="")

            def move_bar(amount: float) -> None:
                nonlocal done
                done += amount
                bar.update(line, completed=done, left=time_left())

            yield move_bar
        return

    def print_line(amount: float) -> None:
        nonlocal done, last_line
        done += amount
        if shown and time.monotonic() - last_line > _SECONDS_PER_LINE:
            last_line = time.monotonic()
            print(f"{name}: {done / total:.0%} done, {time_left()}", file=sys.stderr, flush=True)

    yield print_line
