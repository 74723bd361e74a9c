"""Users' text in LaTeX, such that pdflatex sets it without any package."""

import re
import unicodedata
from functools import cache

from imbalance_cli.report import maths
from imbalance_cli.report.text import one_line

# Where pylatexenc leaves a character as it is, or turns it into another.
_OWN = {
    **{char: f"{{{char}}}" for char in "[]*"},  # after \\ they would be read as its options
    "•": r"$\bullet$",  # these three as in a table's cells
    "◦": r"$\circ$",
    "†": r"$\dagger$",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
}
# Half of pylatexenc's commands need further packages or fonts. These characters' do not.
_PLAIN_LATEX = re.compile(r"(?![«»ÐÞðþĄąĐđĘęĮįŉŊŋŲų])[ -ſΑ-ω–—‘’“”‡…‰€™←-↔−∞≈≠≤≥]")


def escape(text: str) -> str:
    """Mathematics between dollars is kept as it is."""
    return maths.convert(re.sub(r"^-(?=\d)", "−", one_line(text)), _escape_plain)


def _escape_plain(text: str) -> str:
    escaped = "".join(map(_character, unicodedata.normalize("NFC", text)))
    return re.sub(r"([-'])(?=\1)", r"\1{}", escaped)  # -- and '' would become one sign


@cache
def _character(char: str) -> str:
    from pylatexenc.latexencode import unicode_to_latex

    if char in _OWN:
        return _OWN[char]
    if _PLAIN_LATEX.match(char):
        command = unicode_to_latex(char, unknown_char_warning=False)
        if command.isascii():
            return re.sub(r"^\\ensuremath\{(.*)\}$", r"$\1$", command)
    bare = unicodedata.normalize("NFD", char)[0]
    stand_in = bare if bare.isascii() and bare.isalpha() else f"[U+{ord(char):04X}]"
    # pdflatex stops at a character it has no font for; XeLaTeX and LuaLaTeX define \Umathchar.
    return rf"\ifdefined\Umathchar {char}\else{{{stand_in}}}\fi{{}}"
