"""Mathematics in a name, as in `$\\gamma$-kNN`. Anything else between dollars stays text."""

import re
from collections.abc import Callable

_SYMBOLS = """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu
nu xi pi rho sigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi
Omega ell infty pm times cdot circ star ast dagger prime partial nabla leq geq neq approx sim in to
rightarrow log exp min max"""
_STYLES = "mathrm mathbf mathit mathsf mathtt mathcal hat bar tilde vec sqrt"
_SYMBOL = re.compile(rf"\\(?:{'|'.join(_SYMBOLS.split())})(?![A-Za-z])|\\,")
_ATOM = r"[A-Za-z0-9+\-=/*.,:;!()\[\]]"
_RUN = rf"(?:(?:^|(?<=\{{)|{_ATOM})(?:_{_ATOM}(?:\^{_ATOM})?|\^{_ATOM}(?:_{_ATOM})?)|{_ATOM})+"
_GROUP = re.compile(
    rf"\\frac\{{{_RUN}\}}\{{{_RUN}\}}|(?:\\(?:{'|'.join(_STYLES.split())})|(?<![a-z}}]))\{{{_RUN}\}}"
)
# As in Pandoc: no space inside the dollars and no digit after them, so that prices stay text.
_SPAN = re.compile(r"(\$(?! )[^$]{1,100}(?<! )\$(?!\d))")


def convert(text: str, plain: Callable[[str], str], maths: Callable[[str], str] = str) -> str:
    """`text`, with `maths` applied to each formula, dollars and all, and `plain` to the rest."""
    parts = enumerate(_SPAN.split(text))
    return "".join(maths(p) if i % 2 and _is_formula(p[1:-1]) else plain(p) for i, p in parts)


def _is_formula(source: str) -> bool:
    """Whether plain LaTeX and matplotlib can both set it: each group must shrink to one sign."""
    source, shrunk = _SYMBOL.sub("0", source).replace(" ", ""), 1
    while shrunk:
        source, shrunk = _GROUP.subn("0", source)
    return bool(re.fullmatch(_RUN, source))
