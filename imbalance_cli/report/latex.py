"""Tables for a paper. They compile with pdflatex and need only the booktabs package."""

import re
import unicodedata
from collections.abc import Sequence

from imbalance_cli.report.layout import Entry, legend, lines
from imbalance_cli.report.text import one_line
from imbalance_cli.results.summary import Table

SYMBOLS = {
    **{char: "\\" + char for char in "#$%&_{}"},
    **{char: f"{{{char}}}" for char in "[]*"},  # after \\ they would be read as its options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "−": "$-$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    **{char: char for char in "ßæÆœŒøØłŁı–—‘’“”…°±×€£§"},  # in LaTeX's default fonts
    **{
        char: f"$\\{name}$"
        for char, name in zip(
            "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
            re.findall(
                r"\w+",
                "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi "
                "rho sigma tau upsilon varphi chi psi omega "
                "Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega",
            ),
            strict=True,
        )
    },
}
ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)


def escape(text: str) -> str:
    text = re.sub(r"^-(?=\d)", "−", text)
    escaped = "".join(map(_character, unicodedata.normalize("NFC", one_line(text))))
    return re.sub(r"([-'])(?=\1)", r"\1{}", escaped)  # -- and '' would become one sign


def _character(char: str) -> str:
    if char in SYMBOLS or char.isascii():
        return SYMBOLS.get(char, char)
    letter, *marks = list(unicodedata.normalize("NFD", char))
    if letter.isascii() and letter.isalpha() and all(mark in ACCENTS for mark in marks):
        for mark in marks:
            letter = f"\\{ACCENTS[mark]}{{{letter}}}"
        return letter
    # pdflatex stops at a character it has no font for; XeLaTeX and LuaLaTeX define \Umathchar.
    return rf"\ifdefined\Umathchar {char}\else{{[U+{ord(char):04X}]}}\fi{{}}"


def latex_table(table: Table) -> str:
    rows = [[escape(line.name), *map(_entry, line.entries)] for line in lines(table)]
    groups = [[["Dataset", *map(escape, table.methods)]], rows[: len(table.rows)]]
    if table.mean_row:
        groups.append(rows[-1:])
    return booktabs(groups, legend(table), f"{table.experiment}-{table.metric}")


def _entry(entry: Entry) -> str:
    style = {0: "%s", 1: r"\textbf{%s}", 2: r"\underline{%s}"}[entry.place]
    value = style % escape(entry.value)
    return rf"{value}\,{{\scriptsize {entry.spread}}}" if entry.spread else value


def booktabs(
    groups: Sequence[Sequence[Sequence[str]]], caption: str, label: str, names: int = 1
) -> str:
    """A float of rows of LaTeX, with a rule between groups. The first group is the heading.

    The first `names` columns are set to the left.
    """
    body = "\\midrule\n".join(
        "".join(" & ".join(row) + " \\\\\n" for row in group) for group in groups
    )
    return rf"""% Needs \usepackage{{booktabs}}. With graphicx too, a wide table shrinks to fit.
\begin{{table}}[htbp]
\centering
\caption{{{escape(caption)}}}
\label{{tab:{re.sub(r"[^A-Za-z0-9.]+", "-", label)}}}
\smallskip
\providecommand{{\resizebox}}[3]{{#3}}
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tabular}}{{{("l" * names).ljust(len(groups[0][0]), "c")}}}
\toprule
{body}\bottomrule
\end{{tabular}}}}
\end{{table}}
"""
