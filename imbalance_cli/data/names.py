"""Finding the columns and labels that a user typed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from imbalance_cli.errors import InputError, suggest

_INVISIBLE = re.compile("[\0\u200b\ufeff]")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,3})?")
_PAIRS = ("0 1", "false true f t", "no yes n y", "off on")
TRUTH = {word: i % 2 for pair in _PAIRS for i, word in enumerate(pair.split())}


def tidy(text: str) -> str:
    """`text` without stray spaces, and with its accents encoded one way."""
    if not text.isascii() or "\0" in text:
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def loose(text: str) -> str:
    """What is left of `text` when case, spaces and the spelling of numbers are ignored."""
    text = unicodedata.normalize("NFKC", tidy(text)).casefold().replace("−", "-")
    if text.endswith(".") and text[-2:-1].isalpha():
        text = text[:-1]  # as in UCI files that end each row with a full stop
    if not _NUMBER.fullmatch(text) or re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        return text
    whole, _, fraction = f"{Decimal(text.replace(',', '.')):zf}".partition(".")
    return f"{whole}.{fraction.rstrip('0')}".rstrip(".")


def as_number(text: str) -> float | None:
    return float(plain) if re.fullmatch(r"-?\d+(\.\d+)?", plain := loose(text)) else None


def key(text: str) -> str:
    """Equal for the spellings of one value. Codes such as 010 and 10 stay apart."""
    return tidy(text).casefold() if re.match(r"\s*0\d", text) else loose(text)


def is_boolean(keys: set[str]) -> bool:
    """Whether `keys` spell just yes and no. Y, N, 0 and T do not: two lack a partner."""
    sides = [{TRUTH[word] for word in keys.intersection(pair.split())} for pair in _PAIRS]
    paired = all(len(each) != 1 for each in sides) or keys <= {"0", "1", "false", "true"}
    return paired and keys <= TRUTH.keys() and len(set().union(*sides)) == 2


def bare(name: str) -> str:
    """Equal for claim_id, Claim ID, claimId and b'claim_id'."""
    return re.sub(r"[ _]", "", key(re.sub(r"^b?(['\"])(.*)\1$", r"\2", name)))


def matches(typed: str, texts: Sequence[str]) -> list[int]:
    """The positions of `typed` in `texts`: as typed or, failing that, loosely."""
    for spelling in (str, key, loose, bare):
        wanted = spelling(typed)
        if found := [i for i, text in enumerate(texts) if spelling(text) == wanted]:
            return found
    return []


def find_column(typed: str, names: Sequence[str], where: str) -> int:
    """The position of a column given by its name, or by its number counted from 1."""
    found = matches(typed, names)
    if len(found) > 1:
        places = " and ".join(str(i + 1) for i in found[:2])
        raise InputError(f"{where}: columns {places} are both named {typed!r}; rename one")
    if found:
        return found[0]
    if not re.fullmatch(r"\d{1,9}", typed):
        raise InputError(f"{where}: no column {typed!r}; {suggest(typed, names)}")
    if not 1 <= int(typed) <= len(names):
        raise InputError(f"{where}: no column {typed}; count from 1 to {len(names)}")
    return int(typed) - 1


def numbered(names: Sequence[str]) -> list[str]:
    """`names`, with "x (2)" for the second "x"."""
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return unique
