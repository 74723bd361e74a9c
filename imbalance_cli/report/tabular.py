"""A table that is ready to show, whatever the format, and its text and Markdown."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from imbalance_cli.report import maths
from imbalance_cli.report.text import aligned, one_line, padded


class ShownCell(NamedTuple):
    value: str
    spread: str = ""  # "(std)", or nothing
    place: int = 0  # 1 for the best of those that it is ranked with, 2 for the second best
    marks: str = ""  # explained in the notes
    shade: float = 0  # on a page: from −1, the worst colour, to 1, the best


ShownRow = list[ShownCell]


@dataclass(frozen=True)
class Tabular:
    heading: list[str]
    body: list[ShownRow]
    caption: str
    label: str  # for LaTeX's \ref
    summary: list[ShownRow] = field(default_factory=list)  # below a rule
    names: int = 1  # how many of the first columns hold names, and so are set to the left
    spans: list[str] = field(default_factory=list)  # a heading above each of the other columns
    notes: list[str] = field(default_factory=list)
    featured: ShownRow | None = None  # the line of the body that a page highlights

    @property
    def runs_of_spans(self) -> list[tuple[str, int]]:
        return [(span, len(list(run))) for span, run in groupby(self.spans)]

    @property
    def flat_heading(self) -> list[str]:
        above = [""] * self.names + self.spans if self.spans else [""] * len(self.heading)
        return [": ".join(filter(None, pair)) for pair in zip(above, self.heading, strict=True)]

    @property
    def legend(self) -> str:
        """The caption in print."""
        places = {entry.place for line in self.body for entry in line}
        second = " and the second underlined" * (2 in places)
        marks = [f"The best is in bold{second}."] * (1 in places)
        return " ".join([self.caption, *marks, *self.notes])


def heading_lines(heading: str) -> list[str]:
    """For a narrow column: broken after a strategy, before a value, and between long words."""
    if "$" in heading:
        return [heading]
    return re.split(r"(?<=\+)(?=.)| (?=\()|(?<=\w{5}-)(?=\w{5})", heading)


def plain(rows: Iterable[Sequence[str]]) -> list[ShownRow]:
    return [[ShownCell(cell) for cell in row] for row in rows]


def as_plain_text(tabular: Tabular) -> str:
    def show(entry: ShownCell) -> str:
        return f"{entry.value} {entry.spread}".strip() + "*" * (entry.place == 1) + entry.marks

    rows = [list(map(show, line)) for line in tabular.body + tabular.summary]
    return aligned([tabular.flat_heading, *rows]) + _notes(tabular.notes)


def as_markdown(tabular: Tabular) -> str:
    def show(entry: ShownCell) -> str:
        value = escape_markdown(entry.value)
        return (
            f"{f'**{value}**' if entry.place == 1 else value} {entry.spread}".strip() + entry.marks
        )

    rows = [list(map(show, line)) for line in tabular.body + tabular.summary]
    head, *rows = padded([list(map(escape_markdown, tabular.flat_heading)), *rows])
    rule = ["-" * max(3, len(cell)) for cell in head]
    body = "".join(f"| {' | '.join(row)} |\n" for row in [head, rule, *rows])
    return body + _notes(map(escape_markdown, tabular.notes))


def escape_markdown(text: str) -> str:
    def escape(part: str) -> str:
        part = part.replace("&", "&amp;").replace("<", "&lt;")
        return re.sub(r"[\\`*_\[\]|$~]", r"\\\g<0>", part)

    return maths.convert(one_line(text), escape)


def _notes(notes: Iterable[str]) -> str:
    lines = "".join(f"{one_line(note)}\n" for note in notes)
    return f"\n{lines}" if lines else ""
