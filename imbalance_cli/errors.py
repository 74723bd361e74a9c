"""The errors that users are meant to see."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches

Notify = Callable[[str], None]  # tells the user something that is no error


class InputError(ValueError):
    """Bad usage, config or data. The message gives the file, the place and the remedy."""


class WorkFailed(RuntimeError):
    """The input was fine, but a method failed on it."""


def suggest(typed: str, valid: Iterable[str]) -> str:
    """The remedy for an unknown name: the nearest valid one, or else the list of them."""
    names = {name.casefold(): name for name in valid}
    if close := get_close_matches(typed.casefold(), names, n=1):
        return f"did you mean {names[close[0]]!r}?"
    shown = ", ".join(list(names.values())[:25])
    return f"choose from {shown}{', …' if len(names) > 25 else ''}"


def describe(error: BaseException) -> str:
    """In one line, that fits a cell of folds.csv."""
    return " ".join(f"{type(error).__name__}: {error}".split())[:500]
