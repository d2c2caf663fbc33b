"""The first step of reading: from a file's path to a table of cells that are not yet parsed.

This module decompresses the file, detects its format and text encoding from the content (never from
the suffix), and calls that format's reader.
"""

import codecs
import io
import math
import re
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from charset_normalizer import from_bytes
from charset_normalizer.utils import iana_name
from xopen import xopen

from randfeat._errors import InputError
from randfeat._tabular.reading.arrays import read_arrays
from randfeat._tabular.reading.delimited import read_delimited
from randfeat._tabular.reading.frames import read_parquet
from randfeat._tabular.reading.header import Expected
from randfeat._tabular.reading.libsvm import is_libsvm, read_libsvm
from randfeat._tabular.reading.limits import require_readable_size
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.table import Table, match_names
from randfeat._tabular.reading.wording import counted, listed
from randfeat._tabular.reading.workbook import read_workbook

_ZIP = b"PK\x03\x04"
#: Members of a zip archive that are not the table: folders, hidden files and documentation.
_NO_TABLE = re.compile(r"(?i)/$|(^|/)(\.|__MACOSX|readme|licen[cs]e)|\.(md|pdf|html?|names)$")
#: How some unsupported formats start, so that the error can name the format.
_OTHER_FORMATS = {
    "an old-style (xls) or password-protected workbook": rb"\xd0\xcf\x11\xe0",
    "a PDF document": rb"%PDF-",
    "JSON": rb'\{"|\[\{|[{\[][\r\n]',
    "XML or HTML": rb"<\?xml|<!doctype|<html",
    "ARFF": rb"(\xef\xbb\xbf)?(\s|%[^\r\n]*[\r\n])*+@relation\s",
}
#: A byte order mark proves the encoding, so it overrides --encoding.
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def read_table(path: Path, options: ReadOptions, expected: Expected) -> Table:
    """Read a file in any supported format as a table of cells that are not yet parsed.

    `expected` is what the caller knows about the file in advance, such as the names of columns that
    it should have. The first of the table's notes tells the user how the file was read.
    """
    try:
        require_readable_size(path.name, path.stat().st_size)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    data, members = _unpack(data, path.name)
    parse = partial(_parse, data, members, path.name, expected=expected)
    table = _skip_like_training(parse, options, expected)
    size = f"{counted(len(table), 'row')} and {counted(len(table.columns), 'column')}"
    summary = f"Read {path.name}: {size} ({', '.join(table.form)})."
    return replace(table, notes=[summary, *table.notes])


def _unpack(data: bytes, source: str) -> tuple[bytes, list[str]]:
    """Decompress a file's bytes `data` if need be, and return them with a list of names.

    An xlsx workbook or .npz file is itself a zip archive, so it is returned whole, and the list
    names the files inside it. For any other content the list is empty. `source` is the file's name,
    for error messages.
    """
    content = io.BytesIO()
    try:
        with xopen(io.BytesIO(data), "rb", threads=0) as stream:
            while block := stream.read(1 << 24):
                content.write(block)
                require_readable_size(source, content.tell())
        if not (data := content.getvalue()).startswith(_ZIP):
            return data, []
        archive = zipfile.ZipFile(io.BytesIO(data))
        require_readable_size(source, sum(member.file_size for member in archive.infolist()))
        names = archive.namelist()
        if "[Content_Types].xml" in names or all(name.endswith(".npy") for name in names):
            return data, names
        if len(tables := [name for name in names if not _NO_TABLE.search(name)] or names) > 1:
            raise InputError(
                f"{source} holds {listed(tables)}; unpack it, and give one table, since a zip "
                "archive can be read only if it holds a single data file"
            )
        data = archive.read(tables[0])
        return data, zipfile.ZipFile(io.BytesIO(data)).namelist() if data.startswith(_ZIP) else []
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each kind of compression has errors of its own
        raise InputError(
            f"{source} is damaged or cut short ({error}); copy or save it again"
        ) from error


def _skip_like_training(
    parse: Callable[[ReadOptions], Table], options: ReadOptions, expected: Expected
) -> Table:
    """Read a new file, skipping its first lines if the training file's were and it seems right.

    `parse` reads the file with given options, and `expected` describes the training file, including
    the number of lines that --skip-rows skipped there. If the training file had a header, as many
    lines are skipped here only if that header follows them. If it had none, they are skipped only
    if the file cannot be read otherwise. A --skip-rows in `options` overrides this.
    """
    if options.skip_rows or not (skip := expected.usual.skip_rows):
        return parse(options)
    skipping = options.model_copy(update={"skip_rows": skip})
    if expected.names:
        with suppress(InputError):
            table = parse(skipping)
            if table.named and len(match_names(expected.names, table.names)) > len(table.names) / 2:
                return table
        return parse(options)
    try:
        table = parse(options)
    except InputError:
        return parse(skipping)
    if table.lines[0] <= skip:
        table.notes.append(
            f"{table.source}: read from the top, though training had --skip-rows {skip}; "
            "pass that option again if this file's first lines are not data."
        )
    return table


def _parse(
    data: bytes, members: list[str], source: str, options: ReadOptions, expected: Expected
) -> Table:
    """Detect the format of the uncompressed `data`, and read it with that format's reader.

    `members` lists the files inside it if it is a zip archive, as workbooks and .npz files are.
    """
    if members and members[0].endswith(".npy"):
        return read_arrays(data, source, training=expected.purpose == "training")
    if members:
        return read_workbook(data, source, options, expected)
    if data.startswith(b"PAR1\x15"):
        return read_parquet(data, source)
    for name, start in _OTHER_FORMATS.items():
        if re.match(start, data, re.IGNORECASE):
            raise InputError(f"{source} is {name}; save the table as CSV, xlsx or Parquet")
    data, encoding = _as_utf8(data, source, options.encoding, expected.usual.encoding)
    if is_libsvm(data):
        return read_libsvm(data, source, labelled=expected.purpose != "prediction")
    table = read_delimited(data, source, options, expected)
    name = encoding.upper().replace("CP125", "Windows-125")
    legacy = None if encoding.startswith("utf") else encoding
    return replace(table, form=[name, *table.form], encoding=legacy)


def _as_utf8(data: bytes, source: str, given: str | None, usual: str | None) -> tuple[bytes, str]:
    """Convert a text file's bytes to UTF-8, and return them with the name of the old encoding.

    `given` is the user's --encoding. Without it, the Unicode encodings are tried first, and then
    `usual`, the training file's encoding, or else Windows-1252.
    """
    text, encoding = "\0", given or ""
    if given and not data.startswith(_BYTE_ORDER_MARKS):
        with suppress(UnicodeError):
            text = data.decode(given)
    else:
        # The first encoding that fits is used. charset_normalizer's ranking, which is made for
        # prose, would read "°C" as "Â°C".
        order = ["utf_8", "utf_16", "utf_32", iana_name(usual or "cp1252", strict=False)]
        if b"\0" in data:
            order += ["utf_16_le", "utf_16_be"]
        found = from_bytes(data, cp_isolation=order, threshold=math.inf, preemptive_behaviour=False)
        for match in sorted(found, key=lambda match: order.index(match.encoding)):
            if "\0" not in str(match) and re.search("[\r\n]|^[ -~]*$", str(match)):
                text, encoding = str(match), match.encoding
                break
    if not given and encoding in ("cp1252", "") and b"\0" not in data:
        _refuse_mixture(data, source)
    if "\0" in text:
        raise InputError(
            f"{source} is binary, or not in {given or 'UTF-8, UTF-16 or Windows-1252'}; "
            "give CSV, TSV, xlsx, Parquet, npz or LIBSVM text, or pass --encoding"
        )
    return text.encode(errors="replace").rstrip(b"\x1a"), codecs.lookup(encoding).name


def _refuse_mixture(data: bytes, source: str) -> None:
    """Raise an InputError if the bytes are UTF-8 except for a few invalid ones.

    Such a file would otherwise be read as Windows-1252, with every accent garbled.
    """
    text = data.decode(errors="replace")
    if len(re.findall(r"[^\0-\x7f\ufffd]", text)) >= text.count("\ufffd") > 0:
        line = len(text[: text.index("\ufffd") + 1].splitlines())
        raise InputError(
            f"{source}, line {line}: not UTF-8, though the rest is, so the file mixes encodings; "
            "save it in one encoding, or pass --encoding"
        )
