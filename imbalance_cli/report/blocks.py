"""What a page is made of. The template has a macro for each kind of block."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from matplotlib.figure import Figure

from imbalance_cli.report.tabular import Tabular

MOST_LINES_SHOWN = 25  # a longer table of background opens on a click


class Paragraph(NamedTuple):
    text: str
    style: Literal["plain", "lead", "aside"] = "plain"


class KeyFigures(NamedTuple):
    figures: list[tuple[str, str]]  # each number, and what it is


class Picture(NamedTuple):
    stem: str  # of its files
    figures: list[Figure]
    caption: str


class LatexFile(NamedTuple):
    """LaTeX for a file beside the page. Sources of one name share the file."""

    name: str
    latex: str


class Folded(NamedTuple):
    """Detail that opens on a click."""

    title: str
    blocks: Sequence["Block"]


Block: TypeAlias = Paragraph | KeyFigures | Tabular | Picture | LatexFile | Folded


class Chapter(NamedTuple):
    title: str
    blocks: Sequence[Block]


def folded(title: str, blocks: Sequence[Block], when: bool = True) -> list[Block]:
    return [Folded(title, blocks)] if when and blocks else list(blocks)
