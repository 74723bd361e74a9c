"""A table that fits the terminal, however many methods it has."""

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from imbalance_cli.report.layout import Entry, Line, caption, footnote, lines
from imbalance_cli.report.text import one_line, width
from imbalance_cli.results.summary import Table

GAP = 2  # between columns
STYLES = {0: "", 1: "bold", 2: "underline"}


def terminal_table(table: Table) -> str:
    """Where it is too wide, each std goes under its mean; then the methods go in blocks."""
    console = Console(highlight=False)
    shown = lines(table)
    longest = max(width(name) for name in ["dataset", *table.rows])
    name_width = min(longest, console.width // 3)
    room = console.width - name_width

    stacked = len(_blocks(_widths(table, shown, False, room), room)) > 1
    widths = _widths(table, shown, stacked, room)
    with console.capture() as captured:
        console.print(Text(f"{one_line(caption(table))}; * best"))
        for block in _blocks(widths, room):
            grid = Grid(box=box.SIMPLE, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
            grid.add_column("dataset", width=name_width, overflow="fold")
            for i in block:
                grid.add_column(
                    _heading(table.methods[i], stacked), width=widths[i], overflow="fold"
                )
            for line in shown:
                if line.is_mean:
                    grid.add_section()
                cells = [_cell(line.entries[i], stacked) for i in block]
                grid.add_row(Text(one_line(line.name)), *cells)
            console.print("", grid)
        if note := footnote(table):
            console.print(f"\n{note}")
    return captured.get()


def _heading(method: str, stacked: bool) -> Text:
    return Text(one_line(method).replace("+", "+\n" if stacked else "+"))


def _cell(entry: Entry, stacked: bool) -> Text:
    mark = "*" if entry.place == 1 else " "
    between = "\n" if stacked and entry.spread else ""
    return Text.assemble((entry.value, STYLES[entry.place]), mark, between, (entry.spread, "dim"))


def _widths(table: Table, shown: list[Line], stacked: bool, room: int) -> list[int]:
    columns = [
        [_heading(method, stacked), *(_cell(line.entries[i], stacked) for line in shown)]
        for i, method in enumerate(table.methods)
    ]
    needed = [max(part.cell_len for text in column for part in text.split()) for column in columns]
    return [min(need, room - GAP) for need in needed]


def _blocks(widths: list[int], room: int) -> list[list[int]]:
    """The columns' positions, in runs that each fit."""
    blocks: list[list[int]] = [[]]
    for position, need in enumerate(widths):
        if sum(widths[i] + GAP for i in blocks[-1]) + need + GAP > room:
            blocks.append([])
        blocks[-1].append(position)
    return blocks
