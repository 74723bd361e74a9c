"""The one look of every figure, and saving it."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import ceil
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from imbalance_cli.files import replacing
from imbalance_cli.report import maths
from imbalance_cli.report.text import one_line

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, BLACK, GREY = "#CC79A7", "#56B4E9", "#000000", "#777777"
_FURTHER = ("#882255", "#999933", "#332288", "#44AA99", "#8C510A", "#999999", "#AA22CC", "#66CC33")
# The lengths of these three have no common factor, so a look comes back only after 420 lines.
COLOURS = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, BLACK, *_FURTHER)
DASHES = ("-", "--", ":", "-.")
MARKERS = "os^Dv*P"
NEGATIVE, POSITIVE = BLUE, VERMILION

SETTINGS = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.prop_cycle": cycler("color", COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
    "figure.titlesize": 10,
    "figure.labelsize": 9,
    "image.cmap": "cividis",
    "legend.frameon": False,
    "legend.handlelength": 2.8,  # long enough to show a line's dashes
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "savefig.dpi": 150,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "svg.fonttype": "none",  # text stays text, in whatever script the viewer has fonts for
    "svg.hashsalt": "imbx",  # with no date, the same figure gives the same bytes
}
NO_DATE = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


@contextmanager
def house_style() -> Iterator[None]:
    """Draw and save within this, whatever the user's matplotlibrc says."""
    with matplotlib.style.context(["default", SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def label(name: str, limit: int = 40) -> str:
    """A user's name for a figure: cut in the middle if it is long, unless it has mathematics."""
    if len(name) > limit and maths.convert(name, lambda text: "") == "":
        name = f"{name[: limit // 2]}…{name[-(limit // 2 - 1) :]}"
    name = maths.convert(one_line(name), lambda text: text.replace("$", r"\$"))
    return f" {name}" if name.startswith("_") else name  # a legend hides "_name"


def line_style(position: int, marked: bool = False) -> dict[str, Any]:
    """Colour and dashes both change, so that curves stay apart in grey and when they coincide."""
    style = {"color": COLOURS[position % len(COLOURS)], "linestyle": DASHES[position % len(DASHES)]}
    return style | {"marker": MARKERS[position % len(MARKERS)]} if marked else style


def panels(count: int, columns: int = 4, size: float = 2.2) -> tuple[Figure, list[Axes]]:
    """A figure of `count` panels, each about `size` inches wide; larger if there are few."""
    columns = min(columns, count)
    rows = ceil(count / columns)
    size = max(size, 5 / columns)
    figure = Figure(figsize=(size * columns + 0.4, 0.8 * size * rows + 0.9))
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def add_legend(figure: Figure, handles: Sequence[Any], columns: int = 0) -> None:
    longest = max(len(str(handle.get_label())) for handle in handles)
    fitting = columns or int(figure.get_figwidth() / (0.75 + 0.075 * longest))
    figure.legend(
        handles=handles, loc="outside lower center", ncols=max(1, min(fitting, len(handles)))
    )


def save(figure: Figure, stem: Path, formats: Sequence[str] = ("pdf", "svg")) -> list[Path]:
    paths = [stem.with_name(f"{stem.name}.{format}") for format in formats]
    for path, format in zip(paths, formats, strict=True):
        with replacing(path) as stream:
            figure.savefig(stream, format=format, metadata=NO_DATE[format])
        figure.set_layout_engine("none")  # laid out once, which is most of the time taken
    return paths
