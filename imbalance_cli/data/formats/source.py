"""A data file, compressed or not, as bytes and as text."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any, TextIO

import chardet

from imbalance_cli.data.limits import MAX_LINE
from imbalance_cli.errors import InputError, suggest
from imbalance_cli.words import listing

_PACKED: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh\\d1AY": bz2.open, b"\xfd7zXZ": lzma.open}
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


@dataclass(frozen=True)
class Source:
    path: Path
    stated_encoding: str | None = None
    code_page: str | None = None  # of a file that is not Unicode, in place of Windows-1252

    def __str__(self) -> str:
        return str(self.path)

    @cached_property
    def magic(self) -> bytes:
        """The first bytes, which tell the format."""
        if not self.path.exists():
            beside = [path.name for path in self.path.parent.glob("*")]
            remedy = suggest(self.path.name, beside) if beside else "check the path"
            raise InputError(f"{self}: no such file; {remedy}")
        if not self.path.is_file():
            raise InputError(f"{self} is a folder or a pipe; give the path of a saved file")
        with self.open_bytes() as stream:
            return stream.read(300)

    def open_bytes(self) -> IO[bytes]:
        with self.path.open("rb") as stream:
            start = stream.read(8)
        if start.startswith(b"PK\3\4"):
            with zipfile.ZipFile(self.path) as archive:
                files = [n for n in archive.namelist() if not re.search(r"(^|/)(\.|__MAC)|/$", n)]
                if not {"[Content_Types].xml", "mimetype"} & {*files}:  # as a workbook has
                    if len(files) != 1 or archive.getinfo(files[0]).flag_bits & 1:  # a password
                        raise InputError(f"{self} holds {listing(files)}; unzip it, and name one")
                    return archive.open(files[0])
        opener = next((each for magic, each in _PACKED.items() if re.match(magic, start)), open)
        return opener(self.path, "rb")

    @cached_property
    def encoding(self) -> str:
        try:
            usual = codecs.lookup(self.stated_encoding or self.code_page or "cp1252").name
            "".encode(usual)
        except LookupError as error:
            raise InputError(f"{self}: {error}; use a name such as cp1251") from None
        with self.open_bytes() as stream:  # ASCII says nothing, and the first accent may come late
            blocks = iter(lambda: stream.read(1 << 16) + stream.readline(MAX_LINE), b"")
            telling = (block for block in blocks if not block.isascii() or b"\0" in block[:2])
            sample = b"" if self.stated_encoding else next(telling, b"")
        if not (sample or self.stated_encoding or self.code_page):
            return "utf-8"  # all ASCII; "utf-8-sig" would read it more slowly
        found = chardet.detect(sample, include_encodings=[*_UNICODE, "cp1252"])["encoding"] or ""
        name = found if sample and found.lower().startswith("utf") else usual
        return "utf-8-sig" if name == "utf-8" else name

    def open(self) -> TextIO:
        """The text, with every kind of line end as a newline."""
        return io.TextIOWrapper(self.open_bytes(), self.encoding)

    def lines(self, stream: TextIO) -> Iterator[str]:
        while line := stream.readline(MAX_LINE + 1):
            if len(line) > MAX_LINE:
                raise InputError(f"{self} has a line past the limit of {MAX_LINE:,} characters")
            yield line

    def content(self, comment: str) -> Iterator[tuple[int, str]]:
        """The lines that are neither blank nor comments, stripped, with their numbers."""
        with self.open() as stream:
            for number, line in enumerate(map(str.strip, self.lines(stream)), 1):
                if line and not line.startswith(comment):
                    yield number, line

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            if other := next((n for m, n in _UNSUPPORTED.items() if re.match(m, self.magic)), None):
                raise InputError(f"{self} is {other}, which imbx does not read; save it as CSV")
            yield
        except UnicodeError:
            remedy = "save it as UTF-8 CSV, or set `read: {encoding: …}`"
            raise InputError(f"{self} is not text in {self.encoding}; {remedy}") from None
        except _DAMAGED as error:
            raise InputError(f"{self} is cut short, damaged or locked ({error})") from None


_UNSUPPORTED = {
    rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01\0": "a Stata file",
    rb"\$FL[23]": "an SPSS file",
    rb"\0{12}\xc2\xea\x81|HEADER RECORD\*{7}": "a SAS file",
    rb"RD[AX]\d\n|X\n\0\0\0": "an R file",
    rb"ARROW1|FEA1": "a Feather file",
    rb"\x89HDF|MATLAB \d": "an HDF5 or MATLAB file",
    rb"SQLite format": "an SQLite database",
    rb"\x80[\x02-\x05]|\x93NUMPY": "a pickle or a NumPy file",
    rb"%PDF": "a PDF file",
    rb"7z\xbc|Rar!|\x28\xb5\x2f\xfd|(?s:.{257})ustar": "a 7z, RAR, Zstandard or tar archive",
    rb'(?i)(\xef\xbb\xbf)?\s*(\[\s*[\[{]|\{\s*"|<[?!]|<(html|table))': "JSON, XML or HTML",
}
