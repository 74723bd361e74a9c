"""A table that fits the terminal, however many methods it has."""

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from imbalance_cli.report.tabular import ShownCell, Tabular
from imbalance_cli.report.text import one_line, runs_that_fit, width

GAP = 2  # between columns
STYLES = {0: "", 1: "bold", 2: "underline"}


def terminal_table(tabular: Tabular, title: str) -> str:
    """Where it is too wide, each std goes under its mean; then the methods go in blocks."""
    console = Console(highlight=False)
    corner, *headings = tabular.flat_heading
    longest = max(map(width, [corner, *(line[0].value for line in tabular.body + tabular.summary)]))
    name_width = min(longest, console.width // 3)
    room = console.width - name_width

    stacked = len(_blocks(_widths(tabular, False, room), room)) > 1
    widths = _widths(tabular, stacked, room)
    with console.capture() as captured:
        console.print(Text(title))
        for block in _blocks(widths, room):
            shown = rich.table.Table(
                box=box.SIMPLE, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False
            )
            shown.add_column(corner, width=name_width, overflow="fold")
            for i in block:
                shown.add_column(_heading(headings[i], stacked), width=widths[i], overflow="fold")
            for lines in (tabular.body, tabular.summary):
                for name, *entries in lines:
                    cells = [_cell(entries[i], stacked) for i in block]
                    shown.add_row(Text(one_line(name.value)), *cells)
                shown.add_section()
            console.print("", shown)
        if tabular.notes:
            console.print(Text("\n".join(["", *map(one_line, tabular.notes)])))
    return captured.get()


def _heading(method: str, stacked: bool) -> Text:
    return Text(one_line(method).replace("+", "+\n" if stacked else "+"))


def _cell(entry: ShownCell, stacked: bool) -> Text:
    marks = "*" * (entry.place == 1) + entry.marks or " "
    between = "\n" if stacked and entry.spread else ""
    return Text.assemble((entry.value, STYLES[entry.place]), marks, between, (entry.spread, "dim"))


def _widths(tabular: Tabular, stacked: bool, room: int) -> list[int]:
    columns = [
        [
            _heading(heading, stacked),
            *(_cell(line[i], stacked) for line in tabular.body + tabular.summary),
        ]
        for i, heading in enumerate(tabular.flat_heading[1:], 1)
    ]
    needed = [max(part.cell_len for text in column for part in text.split()) for column in columns]
    return [min(need, room - GAP) for need in needed]


def _blocks(widths: list[int], room: int) -> list[list[int]]:
    return runs_that_fit({i: need + GAP for i, need in enumerate(widths)}, room)
