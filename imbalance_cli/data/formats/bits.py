"""Finding and counting marked bytes, faster than NumPy does one flag at a time."""

import numpy as np

from imbalance_cli.arrays import Bools, Ints


def positions(flags: Bools) -> Ints:
    """`np.flatnonzero`, which here skips eight clear flags at a time."""
    packed = np.packbits(flags)
    marked = np.flatnonzero(packed != 0)
    bits = np.flatnonzero(np.unpackbits(packed[marked]).view(bool))
    return marked[bits >> 3] * 8 + (bits & 7)


def counts_from(starts: Ints, flags: Bools) -> Ints:
    """How many flags are set from each of the sorted `starts` up to the next, or to the end."""
    packed = np.packbits(flags, bitorder="little")
    words = np.append(packed, np.zeros(8 - len(packed) % 8, np.uint8)).view("<u8")
    bounds = np.append(starts, len(flags))
    word, bit = bounds >> 6, (bounds & 63).astype(np.uint64)
    through_word = np.cumsum(np.bitwise_count(words), dtype=np.int64)[word]
    return np.diff(through_word - np.bitwise_count(words[word] >> bit))
