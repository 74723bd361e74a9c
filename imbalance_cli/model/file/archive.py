"""Zip archives as dictionaries, read without trusting what they say of their size."""

import io
import zipfile
from typing import BinaryIO

Members = dict[str, bytes]

MOST_BYTES = 8 * 2**30  # once unpacked; a neighbour model of a billion cells
_MOST_MEMBERS = 1_000_000  # skops writes a few for each tree of a forest
# The quickest deflate, which models get, packs at most 230 bytes into one; a zip bomb packs 1,000.
_LEVEL, _MOST_PACKED = 1, 250
_ALWAYS_FITS = 2**26


def pack(members: Members, stream: BinaryIO, compress: bool = True) -> None:
    """With no date in it, so that equal members give equal files."""
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method, _LEVEL)


def unpack(stream: BinaryIO, needed: str, nested: bool = False) -> Members:
    """Nothing is read unless the member `needed` is there. A `nested` archive may not be packed."""
    size = stream.seek(0, io.SEEK_END)
    with zipfile.ZipFile(stream) as archive:
        entries = archive.infolist()
        if needed not in archive.namelist():
            raise ValueError(f"it has no {needed}")
        most = size if nested else min(MOST_BYTES, _ALWAYS_FITS + _MOST_PACKED * size)
        unpacked = sum(entry.file_size for entry in entries)
        if unpacked > most or len(entries) > _MOST_MEMBERS:
            raise ValueError(f"its {size:,} bytes would unpack to {unpacked:,}")
        return {entry.filename: _read(archive, entry) for entry in entries}


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    # zipfile keeps to a size only if it is given one, and only for these two methods.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{entry.filename} is packed by another method than deflate")
    with archive.open(entry) as member:
        return member.read(entry.file_size + 1)  # past the end, so that the CRC is checked
