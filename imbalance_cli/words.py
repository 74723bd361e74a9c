"""Counts and lists, as a sentence has them."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], joint: str = "and") -> str:
    """As in "a, b and c"."""
    return f" {joint} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def listing(texts: Sequence[str], most: int = 8) -> str:
    """As in "'a', 'b' and 3 more", for the user's own names and values."""
    shown = ", ".join(repr(text[:40]) for text in texts[:most])
    return shown + (f" and {len(texts) - most:,} more" if len(texts) > most else "")
