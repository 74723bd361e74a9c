"""The svmlight format of LIBSVM: a label, then index:value pairs."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from imbalance_cli.data.formats.source import Source
from imbalance_cli.data.limits import check_size
from imbalance_cli.data.table import Header, Request, Table, at_lines
from imbalance_cli.errors import InputError

_PAIR = r"(qid|\d+):[-+.\deE]+(\s|$)"
_LABEL = re.compile(r"[^\s:]*(?=\s|$)")


def recognises(source: Source) -> bool:
    first = [line for _, line in islice(source.content("#"), 20) if ":" in line or " " in line]
    starts = [re.match(rf"([^\s:,;]+\s+)?{_PAIR}({_PAIR}|\s|#|$)", line) for line in first]
    return bool(first) and bool(starts[0]) and 2 * sum(map(bool, starts)) > len(first)


def read(source: Source, request: Request) -> Iterator[Table]:
    file = str(source)
    numbers, lines = zip(*source.content("#"), strict=True)
    # Labels stay text, and may be absent from rows that are to be scored.
    labels = [match[0] if (match := _LABEL.match(line)) else "" for line in lines]
    rows = [f"0 {line[len(label) :]}" for label, line in zip(labels, lines, strict=True)]
    if (X := _parse(rows)) is None:
        number = next(n for n, row in zip(numbers, rows, strict=True) if _parse([row]) is None)
        raise InputError(
            f"{file}, line {number}: expected a label, then index:value pairs with rising "
            "indices; correct it"
        )
    check_size(len(rows), X.shape[1], file)
    indices = range(0 if 0 in X.indices else 1, X.shape[1])
    names = ("label", *(f"feature {i}" for i in indices))
    columns = [np.array(labels, object), *X.toarray(order="F").T[indices.start :]]
    yield Table(Header(file, names, target=0, sparse=True), columns, at_lines(file, numbers))


def _parse(rows: list[str]) -> Any:
    from sklearn.datasets import load_svmlight_file

    try:
        return load_svmlight_file(io.BytesIO("\n".join(rows).encode()), zero_based=True)[0]
    except (ValueError, OverflowError):
        return None
