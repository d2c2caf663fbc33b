"""Finding and verifying a publisher's file on disk.

Checksums are those of the content after any gzip is undone. A file verifies alike whether it is
as published, compressed anew, or unpacked by a browser, with or without its ".gz".
"""

import gzip
import hashlib
import zlib
from collections.abc import Mapping
from io import BufferedIOBase
from pathlib import Path

from randfeat._errors import InputError


def find(path: Path) -> Path | None:
    """`path` if it exists, or else the file of that name without ".gz", or else None."""
    names = (path.name, path.name.removesuffix(".gz"))
    return next((path.with_name(name) for name in names if path.with_name(name).is_file()), None)


def open_content(path: Path) -> BufferedIOBase:
    """Open a file for reading bytes, decompressing it if it is in gzip format.

    If `path` ends in ".gz" and does not exist, the file without that suffix is opened.
    """
    path = find(path) or path
    with path.open("rb") as file:
        compressed = file.read(2) == b"\x1f\x8b"
    return gzip.open(path) if compressed else path.open("rb")


def checksum(path: Path) -> str:
    """Return the SHA-256 of a file's content in hexadecimal, after undoing any gzip compression.

    For a damaged gzip file, the result is a phrase that says so, and so matches no real checksum.
    """
    try:
        with open_content(path) as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except (EOFError, gzip.BadGzipFile, zlib.error):
        return "that of a damaged gzip file"


def missing(folder: Path, checksums: Mapping[str, str]) -> list[str]:
    """Return the names of the expected files that are not in `folder`.

    `checksums` maps each expected file's name to its SHA-256. A file that is present with another
    checksum raises an `InputError`.
    """
    lacking = []
    for name, expected in checksums.items():
        if (path := find(folder / name)) is None:
            lacking.append(name)
        elif (actual := checksum(path)) != expected:
            raise InputError(
                f"{path} has the wrong checksum: its content's SHA-256 is {actual}, "
                f"not {expected}. Replace or delete it."
            )
    return lacking
