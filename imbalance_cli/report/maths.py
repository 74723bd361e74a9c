"""Mathematics in a name, as in `$\\gamma$-kNN`. Anything else between dollars stays text."""

import re
from collections.abc import Callable

# As in Pandoc: no space inside the dollars and no digit after them, so that prices stay text.
_SPAN = re.compile(r"(\$(?! )[^$]{1,100}(?<! )\$(?!\d))")
_SYMBOLS = """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu
nu xi pi rho sigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi
Omega ell infty pm times cdot circ star ast dagger prime partial nabla leq geq approx sim in to"""

_SIGN = r"[A-Za-z0-9+\-*]"  # may be a subscript or a superscript without braces
_ITEM = rf"(?:{_SIGN}|[=/.,:;!()\[\]])"
_SCRIPTS = rf"(?:_{_SIGN}(?:\^{_SIGN})?|\^{_SIGN}(?:_{_SIGN})?)"
_RUN = rf"(?=[^}}]){_SCRIPTS}?(?:{_ITEM}{_SCRIPTS}?)*"
_GROUP = rf"\{{{_RUN}\}}"
# Each known construct shrinks to a sign, "0", or to an item that cannot be a script, "(".
_REDUCTIONS = (
    (rf"\\(?:{'|'.join(_SYMBOLS.split())})(?![A-Za-z])", "0"),
    (r"\\(?:log|exp|min|max|neq)(?![A-Za-z])|\\,", "("),
    (rf"(?:\\math(?:rm|bf|it|sf|tt|cal)|(?<![a-z}} ])){_GROUP}", "0"),
    (rf"\\(?:hat|bar|tilde|vec|sqrt|frac{_GROUP}){_GROUP}", "("),
)


def convert(text: str, plain: Callable[[str], str], maths: Callable[[str], str] = str) -> str:
    """`text`, with `maths` applied to each formula, dollars and all, and `plain` to the rest."""
    parts = enumerate(_SPAN.split(text))
    return "".join(maths(p) if i % 2 and _is_formula(p[1:-1]) else plain(p) for i, p in parts)


def _is_formula(source: str) -> bool:
    """Whether it keeps to what plain LaTeX and matplotlib can both set."""
    # Spaces mean nothing, but for one that ends a command's name.
    source, before = re.sub(r"(\\[A-Za-z]* )| ", r"\1", source), ""
    while source != before:
        before = source
        for pattern, shrunk in _REDUCTIONS:
            source = re.sub(pattern, shrunk, source)
    return bool(re.fullmatch(_RUN, source.replace(" ", "")))
