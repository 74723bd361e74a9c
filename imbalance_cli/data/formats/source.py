"""A data file, gzipped or not, as bytes and as text."""

import codecs
import gzip
import io
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import IO, Any, TextIO

from imbalance_cli.data.limits import MAX_LINE
from imbalance_cli.errors import InputError, suggest

BLOCK = 1 << 19  # bytes; with much more, the time goes to fetching fresh memory


@dataclass(frozen=True)
class Source:
    path: Path
    legacy_encoding: str | None = None  # of a file that is not Unicode

    def __str__(self) -> str:
        return str(self.path)

    @cached_property
    def magic(self) -> bytes:
        if not self.path.exists():
            beside = [path.name for path in self.path.parent.glob("*")]
            remedy = suggest(self.path.name, beside) if beside else "check the path"
            raise InputError(f"{self}: no such file; {remedy}")
        if not self.path.is_file():
            raise InputError(f"{self} is a folder or a pipe; give the path of a saved file")
        with self.path.open("rb") as stream:
            return stream.read(8)

    @property
    def gzipped(self) -> bool:
        return self.magic.startswith(b"\x1f\x8b")

    def open_bytes(self) -> IO[bytes]:
        opener: Any = gzip.open if self.gzipped else open
        return opener(self.path, "rb")

    @cached_property
    def encoding(self) -> str:
        with self.open_bytes() as stream:
            # Plain ASCII says nothing of the encoding, and the first accent may come late.
            while (sample := stream.read(BLOCK)).isascii() and b"\0" not in sample[:2]:
                if not sample:
                    return "utf-8-sig"
            if b"\0" not in sample[:64]:
                sample += stream.readline(MAX_LINE)  # so as not to end inside a character
        from charset_normalizer import from_bytes

        # Left to choose among all code pages, it often takes Western text for Baltic or Czech.
        wide = ["utf_16", "utf_16_le", "utf_16_be"] if b"\0" in sample[:64] else []
        choices = ["utf_8", *wide, codecs.lookup(self.legacy_encoding or "cp1252").name]
        if not (matches := from_bytes(sample, cp_isolation=choices, threshold=10)):
            raise UnicodeError
        # Text is never valid UTF-8 by chance, however odd "γkNN" looks to the library.
        if not wide and any("utf_8" in match.could_be_from_charset for match in matches):
            return "utf-8-sig"
        return matches[0].encoding

    @contextmanager
    def open(self, skip: int = 0) -> Iterator[TextIO]:
        """The text after `skip` lines, with every kind of line end as a newline."""
        with self.open_bytes() as raw, io.TextIOWrapper(raw, self.encoding) as stream:
            deque(islice(self.lines(stream), skip), maxlen=0)
            yield stream

    def lines(self, stream: TextIO) -> Iterator[str]:
        while line := stream.readline(MAX_LINE + 1):
            if len(line) > MAX_LINE:
                raise InputError(
                    f"{self} has a line longer than the limit of {MAX_LINE:,} characters; "
                    "save it with one row on each line"
                )
            yield line

    def content(self, comment: str) -> Iterator[tuple[int, str]]:
        """The lines that are neither blank nor comments, stripped, with their numbers."""
        with self.open() as stream:
            for number, line in enumerate(map(str.strip, self.lines(stream)), 1):
                if line and not line.startswith(comment):
                    yield number, line

    def needs(self, module: str, extra: str) -> Any:
        try:
            return import_module(module)
        except ImportError:
            install = f"pip install 'imbx[{extra}]'"
            raise InputError(f"{self} needs the {extra} extra; run `{install}`") from None

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            "".encode(self.legacy_encoding or "cp1252")
        except LookupError:
            raise InputError(
                f"{self}: unknown encoding {self.legacy_encoding!r}; use a name such as cp1251"
            ) from None
        try:
            yield
        except UnicodeError:
            raise InputError(
                f"{self} is not text in one known encoding; save it as UTF-8 CSV, or set "
                "`read: {encoding: …}`"
            ) from None
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError(f"{self} is cut short or damaged; copy it again") from None
