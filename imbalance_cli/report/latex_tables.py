"""A tabular as a table for a paper: a float, or a `longtable` if it is longer than a page."""

import re
from itertools import groupby

from imbalance_cli.report.latex import escape
from imbalance_cli.report.tabular import ShownCell, ShownRow, Tabular, heading_lines
from imbalance_cli.report.text import runs_that_fit

MOST_LINES = 38  # with its caption, a float of this many fills a page of the class `article`
# Widths are estimated in digits. A line of `article` holds 69, or 81 in \footnotesize.
_LINE_OF_LONGTABLE = 80
_LINE_OF_FLOAT = 150  # it shrinks to the line, but to less than half it could not be read
_GAP = 1.5  # between two columns
_SMALL = 0.8  # the width of a std's digit
_LONGEST_NAME = 30  # in a longtable, which cannot shrink, a longer one wraps


def as_latex(tabular: Tabular) -> str:
    """If it is too wide to read, it becomes several tables, each with a part of its columns."""
    long = len(tabular.body) + len(tabular.summary) > MOST_LINES
    stacked = long or sum(_widths(tabular, stacked=False)) > _LINE_OF_FLOAT * 2 / 3
    blocks = _blocks(tabular, stacked, _LINE_OF_LONGTABLE if long else _LINE_OF_FLOAT)
    label, tables = re.sub(r"[^A-Za-z0-9.]+", "-", tabular.label), []
    for number, block in enumerate(blocks, 1):
        legend = tabular.legend if number == 1 else tabular.caption
        legend += f" Part {number} of {len(blocks)}." * (len(blocks) > 1)
        caption = rf"\caption{{{escape(legend)}}}"
        caption += rf"\label{{tab:{label}{f'-{number}' * (number > 1)}}}"
        columns = [*range(tabular.names), *block]
        head = _heading(tabular, columns, stacked)
        parts = [_rows(lines, columns) for lines in (tabular.body, tabular.summary) if lines]
        layout = "".join(_alignment(tabular, column, long) for column in columns)
        tables.append(
            (_longtable if long else _float)(caption, layout, head, "\\midrule\n".join(parts))
        )
    return "\n".join(tables)


def _widths(tabular: Tabular, stacked: bool) -> list[float]:
    def needed(entry: ShownCell) -> float:
        return len(entry.value) + _SMALL * len(entry.spread + entry.marks)

    widths = []
    for column, heading in enumerate(tabular.heading):
        parts = heading_lines(heading) if stacked else [heading]
        cells = [needed(line[column]) for line in tabular.body + tabular.summary]
        # Letters are wider than digits, capitals most of all.
        widest = max([*cells, *(len(part) + sum(map(str.isupper, part)) / 2 for part in parts)])
        widths.append(_GAP + (min(widest, _LONGEST_NAME) if column < tabular.names else widest))
    return widths


def _blocks(tabular: Tabular, stacked: bool, line: float) -> list[list[int]]:
    """The fewest runs of columns, of about equal length, that each fit beside the names."""
    widths = _widths(tabular, stacked)
    room = int(line - sum(widths[: tabular.names]))
    columns = dict(enumerate(widths[tabular.names :], tabular.names))
    return min((runs_that_fit(columns, most) for most in range(max(room, 0) + 1)), key=len)


def _alignment(tabular: Tabular, column: int, long: bool) -> str:
    lines = tabular.body + tabular.summary
    if column < tabular.names:
        wraps = long and max(len(line[column].value) for line in lines) > _LONGEST_NAME
        return f"p{{{_LONGEST_NAME / 2}em}}" if wraps else "l"
    return "c" if any(line[column].spread for line in lines) else "r"


def _heading(tabular: Tabular, columns: list[int], stacked: bool) -> str:
    def cell(column: int) -> str:
        text = tabular.heading[column]
        if column < tabular.names:
            return escape(text.capitalize() if tabular.summary else text)
        parts = heading_lines(text) if stacked else [text]
        lines = r"\\".join(map(escape, parts))
        return rf"\begin{{tabular}}[b]{{@{{}}c@{{}}}}{lines}\end{{tabular}}" if parts[1:] else lines

    names = " & ".join(map(cell, columns)) + " \\\\\n"
    if not tabular.spans:
        return names
    spans, rules, start = [""] * tabular.names, "", tabular.names + 1
    for span, run in groupby(
        tabular.spans[column - tabular.names] for column in columns[tabular.names :]
    ):
        count = len(list(run))
        spans.append(rf"\multicolumn{{{count}}}{{c}}{{{escape(span)}}}")
        rules += rf"\cmidrule(lr){{{start}-{start + count - 1}}}" * bool(span)
        start += count
    return " & ".join(spans) + f" \\\\\n{rules}\n{names}"


def _rows(lines: list[ShownRow], columns: list[int]) -> str:
    return "".join(" & ".join(_entry(line[c]) for c in columns) + " \\\\\n" for line in lines)


def _entry(entry: ShownCell) -> str:
    text = {0: "%s", 1: r"\textbf{%s}", 2: r"\underline{%s}"}[entry.place] % escape(entry.value)
    text += rf"\,{{\scriptsize {entry.spread}}}" * bool(entry.spread)
    signs = {"•": r"\bullet", "◦": r"\circ", "†": r"\dagger", "*": r"\ast"}
    # It takes no room, so that the numbers of a column stay in line.
    marks = rf"\rlap{{$^{{{''.join(signs[mark] for mark in entry.marks)}}}$}}"
    return text + marks * bool(entry.marks)


def _float(caption: str, layout: str, head: str, body: str) -> str:
    return rf"""% Needs \usepackage{{booktabs}}. With graphicx too, a wide table shrinks to fit.
\begin{{table}}[htbp]
\centering
{caption}
\smallskip
\setlength{{\tabcolsep}}{{4pt}}
\providecommand{{\resizebox}}[3]{{#3}}
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tabular}}{{{layout}}}
\toprule
{head}\midrule
{body}\bottomrule
\end{{tabular}}}}
\end{{table}}
"""


def _longtable(caption: str, layout: str, head: str, body: str) -> str:
    return rf"""% Needs \usepackage{{booktabs,longtable}}, and a page of one column.
{{\footnotesize\setlength{{\tabcolsep}}{{3pt}}\setlength{{\LTcapwidth}}{{\linewidth}}
\begin{{longtable}}{{{layout}}}
{caption}\\
\toprule
{head}\midrule
\endfirsthead
\toprule
{head}\midrule
\endhead
\bottomrule
\endfoot
{body}\end{{longtable}}}}
"""
