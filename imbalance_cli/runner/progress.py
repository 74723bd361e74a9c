"""Showing a forecast: a bar in a terminal, and now and then a plain line elsewhere."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta

from imbalance_cli.runner.forecast import Forecast
from imbalance_cli.threads import every

SECONDS_PER_LINE = 15
_SECONDS_PER_BAR = 0.25


def showing_progress(name: str, forecast: Forecast) -> AbstractContextManager[None]:
    began = time.monotonic()

    def look() -> tuple[float, str]:
        share, left = forecast.outlook()
        if left is None:
            return share, f"after {timedelta(seconds=round(time.monotonic() - began))}"
        return share, f"about {timedelta(seconds=max(1, round(left)))} left"

    def print_line() -> None:
        share, clock = look()
        print(f"{name}: {int(100 * share)}% done, {clock}", file=sys.stderr, flush=True)

    @contextmanager
    def bar() -> Iterator[None]:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

        def redraw() -> None:
            share, clock = look()
            shown.update(line, completed=share, clock=clock, refresh=True)

        title = TextColumn("{task.description}", markup=False)
        columns = title, BarColumn(), TaskProgressColumn(), "{task.fields[clock]}"
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, auto_refresh=False) as shown:
            line = shown.add_task(name, total=1, clock="")
            with every(_SECONDS_PER_BAR, redraw):
                yield

    return bar() if sys.stderr.isatty() else every(SECONDS_PER_LINE, print_line)
