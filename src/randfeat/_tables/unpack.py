"""A file's bytes: uncompressed, and decoded if they are text. Content decides, not the suffix."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

from randfeat._errors import InputError
from randfeat._machine import require_memory

_COMPRESSIONS: dict[bytes, tuple[str, Any]] = {
    b"\x1f\x8b": ("gzip", gzip),
    b"BZh91AY": ("bzip2", bz2),
    b"\xfd7zXZ": ("xz", lzma),
}
_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32",  # before UTF-16, whose mark it starts with
    codecs.BOM_UTF32_BE: "UTF-32",
    codecs.BOM_UTF16_LE: "UTF-16",
    codecs.BOM_UTF16_BE: "UTF-16",
}
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)
_BLOCK = 1 << 24
#: The bytes, their cells and the parsed columns are in memory together.
_GROWTH = 4


def load_bytes(path: Path) -> tuple[bytes, list[str]]:
    """The content, and the name of its compression if it has one."""
    _require_room(path.stat().st_size, path.name)
    data = path.read_bytes()
    try:
        for magic, (name, module) in _COMPRESSIONS.items():
            if data.startswith(magic):
                return _inflate(module.open(io.BytesIO(data)), path.name), [name]
        if data.startswith(b"PK\x03\x04"):
            archive = zipfile.ZipFile(io.BytesIO(data))
            files = [name for name in archive.namelist() if not re.search("/$|^__MACOSX", name)]
            require = sum(member.file_size for member in archive.infolist())
            _require_room(require // _GROWTH, path.name)
            if files and all(name.endswith(".npy") for name in files):
                return data, ["npz"]
            if len(files) == 1:
                return _inflate(archive.open(files[0]), path.name), ["zip"]
    except _DAMAGE as error:
        raise InputError(f"{path.name} is damaged or cut short: {error}") from error
    return data, []


def as_utf8(data: bytes, source: str, encoding: str | None) -> tuple[bytes, str]:
    """The text in UTF-8 without a byte-order mark, and the encoding that it was in."""
    if data.startswith(codecs.BOM_UTF8):
        data, encoding = data[len(codecs.BOM_UTF8) :], None
    marked = next((name for mark, name in _MARKS.items() if data.startswith(mark)), None)
    known = marked or encoding or _unmarked_utf16(data)
    for candidate in [known] if known else ["UTF-8", "Windows-1252"]:
        try:
            text = data.decode(candidate)
        except UnicodeError:
            continue
        start = text[:4096].rstrip("\x1a")  # the end-of-file mark of DOS
        if "\0" in text or len(re.findall(r"[\x01-\x08\x0e-\x1a]", start)) > len(start) / 100:
            break
        if candidate == "Windows-1252":
            _reject_mixture(data, source)
        return (data if candidate == "UTF-8" else text.encode()).rstrip(b"\x1a"), candidate
    raise InputError(
        f"{source} is binary, or not in {known or 'UTF-8, UTF-16 or Windows-1252'}; "
        "give CSV, TSV, xlsx, Parquet or LIBSVM text, or pass --encoding"
    )


def _reject_mixture(data: bytes, source: str) -> None:
    """UTF-8 with a few stray bytes would decode as Windows-1252, with every accent garbled."""
    text = data.decode(errors="replace")
    broken = text.count("\ufffd")
    if len(text) - len(text.encode("ascii", errors="ignore")) > 2 * broken:
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        raise InputError(
            f"{source}, line {line}: not UTF-8, though other lines are; "
            "save the file in one encoding, or pass --encoding"
        )


def _unmarked_utf16(data: bytes) -> str | None:
    start = data[:4096]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 and min(even, odd) < len(start) / 40:
        return "UTF-16LE" if odd > even else "UTF-16BE"
    return None


def _inflate(stream: IO[bytes], source: str) -> bytes:
    content = io.BytesIO()
    with stream:
        while block := stream.read(_BLOCK):
            content.write(block)
            _require_room(content.tell(), source)
    return content.getvalue()


def _require_room(size: int, source: str) -> None:
    require_memory(_GROWTH * size, f"reading {source}", "use a part of its rows")
