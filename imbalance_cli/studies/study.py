"""What every study gives: a figure, and its numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from imbalance_cli.files import replacing
from imbalance_cli.report.protocol import shown
from imbalance_cli.report.style import save
from imbalance_cli.report.text import aligned, paragraph
from imbalance_cli.spreadsheet import as_csv

Row = dict[str, Any]


@dataclass(frozen=True)
class Study:
    figure: Figure
    rows: list[Row]
    finding: str  # a sentence or two, made from the rows
    printed: list[Row] | None = None  # where all the rows are too many to read

    def write(self, folder: Path, stem: str) -> list[Path]:
        folder.mkdir(parents=True, exist_ok=True)
        numbers = folder / f"{stem}.csv"
        with replacing(numbers) as stream:
            stream.write(as_csv([self.rows[0], *(row.values() for row in self.rows)]).encode())
        return [numbers, *save(self.figure, folder / stem, ("pdf", "svg", "png"))]

    def text(self) -> str:
        rows = self.printed or self.rows
        table = aligned([list(rows[0]), *([shown(cell) for cell in row.values()] for row in rows)])
        return f"{table}\n{paragraph(self.finding)}"


def stem(study: str, typed: Sequence[str]) -> str:
    """A file name for a study of these datasets, which cannot leave its folder."""
    words = re.findall(r"\w+", " ".join(Path(name).stem for name in typed))
    return "-".join([study, *words])[:60]


def where(rows: list[Row], **wanted: Any) -> list[Row]:
    return [row for row in rows if all(row[key] == value for key, value in wanted.items())]


def column(rows: list[Row], name: str) -> list[Any]:
    return [row[name] for row in rows]


def log_x(axes: Axes, name: str, ticks: list[Any]) -> None:
    axes.set(xscale="log", xlabel=name)
    axes.set_xticks(ticks, [f"{tick:g}" if tick >= 100 else f"{tick:.2g}" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
