"""The svmlight format of LIBSVM: a label, then index:value pairs."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from imbalance_cli.data.formats.source import Source
from imbalance_cli.data.formats.table import Header, Request, Table, at_lines, text_columns
from imbalance_cli.data.limits import check_size, rows_at_a_time
from imbalance_cli.errors import InputError

_PAIR = r"(qid|\d+):([-+.\deE]+|(?i:nan|[-+]?inf))(\s|$)"


def recognises(source: Source) -> bool:
    first = [line for _, line in islice(source.content("#"), 20) if ":" in line or " " in line]
    starts = [re.match(rf"([^\s:,;]+\s+)?{_PAIR}({_PAIR}|\s|#|$)", line) for line in first]
    return bool(first) and bool(starts[0]) and 2 * sum(map(bool, starts)) > len(first)


def read(source: Source, request: Request) -> Iterator[Table]:
    file, content = str(source), source.content("#")
    # New rows get the model's features, whichever of them they name.
    wanted = [int(name[8:]) for name in request.expected if re.fullmatch(r"feature \d{1,5}", name)]
    width = max(wanted, default=0) + 1 if request.earlier else 0
    while part := list(islice(content, rows_at_a_time(width) if width else None)):
        numbers, lines = zip(*part, strict=True)
        # Labels stay text, and may be absent from rows that are to be scored.
        labels = [m[0] if (m := re.match(r"[^\s:]*(?=\s|$)", line)) else "" for line in lines]
        rows = [f"0 {line[len(label) :]}" for label, line in zip(labels, lines, strict=True)]
        if (X := _parse(rows)) is None:
            number = next(n for n, row in zip(numbers, rows, strict=True) if _parse([row]) is None)
            expected = "a label, then index:value pairs with rising indices"
            raise InputError(f"{file}, line {number}: expected {expected}; correct it")
        X.resize(len(rows), width or X.shape[1])
        indices = range(0 if width or 0 in X.indices else 1, X.shape[1])
        check_size(0 if width else len(rows), width or len(indices) + 1, file, X.nnz)
        names = ("label", *(f"feature {i}" for i in indices))
        columns = [*text_columns([*zip(labels)], 1), *X.toarray(order="F").T[indices.start :]]
        header = Header(file, names, target=0, decimal=".", sparse=True)
        yield Table(header, columns, at_lines(file, numbers))


def _parse(rows: list[str]) -> Any:
    from sklearn.datasets import load_svmlight_file

    try:
        return load_svmlight_file(io.BytesIO("\n".join(rows).encode()), zero_based=True)[0]
    except (ValueError, OverflowError):
        return None
