"""Categories and labels: which spellings are one value."""

import re
from collections.abc import Sequence

import numpy as np

from imbalance_cli.arrays import Floats, Ints
from imbalance_cli.data.columns.cells import BLANK, Cells
from imbalance_cli.data.names import TRUTH, is_boolean, key

UNSEEN = -1


def learn_levels(cells: Cells, declared: Sequence[str] = ()) -> tuple[tuple[str, ...], Ints]:
    """The values in order, each in its commonest spelling, and each row's (-1 if it is blank)."""
    texts = [cells.texts[i] for i in np.argsort(-cells.counts, kind="stable")]
    keys = {text: key(text) for text in texts if key(text) not in BLANK}
    if len(set(map(key, declared))) < len(set(declared)):  # such as {a, A}
        keys = {text: text for text in keys}
    elif is_boolean(set(keys.values())):
        keys = {text: str(TRUTH[each]) for text, each in keys.items()}
    elif any(re.fullmatch(r"\d+\.\d+", each) for each in keys.values()):  # 250.1 is not 250.10
        keys |= {text: text.casefold() for text in keys if text[0].isdigit()}
    spellings: dict[str, list[str]] = {each: [] for each in sorted(keys.values())}
    for text, each in keys.items():
        spellings[each].append(text)
    cells.merged[:] = [texts for texts in spellings.values() if len(texts) > 1]
    position = {text: i for i, texts in enumerate(spellings.values()) for text in texts}
    codes = np.array([position.get(text, -1) for text in cells.texts], np.int64)
    return tuple(texts[0] for texts in spellings.values()), codes[cells.factors[0]]


def read_levels(cells: Cells, levels: Sequence[str]) -> Floats:
    """Each row's position in `levels`: by its spelling or, failing that, by its meaning."""
    exact = {level: float(i) for i, level in enumerate(levels)}
    alike = {key(level): i for level, i in exact.items()}
    spell = key if len(alike) == len(levels) else str.casefold
    alike = dict.fromkeys(BLANK, np.nan) | {spell(level): i for level, i in exact.items()}
    if len(set(map(len, digits := [*filter(str.isdigit, levels)]))) == 1:
        alike |= {code.lstrip("0") or "0": exact[code] for code in digits}  # as Excel saves 02134
    if len(levels) == 2 and is_boolean(known := alike.keys() - BLANK):
        alike |= {word: alike[k] for k in known for word in TRUTH if TRUTH[word] == TRUTH[k]}
    codes = [exact[t] if t in exact else alike.get(spell(t), UNSEEN) for t in cells.texts]
    return np.array(codes, float)[cells.factors[0]]
