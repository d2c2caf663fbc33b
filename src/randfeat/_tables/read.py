"""Reading a table in whichever format it has."""

from dataclasses import replace
from pathlib import Path

from randfeat._errors import InputError
from randfeat._tables.arrays import read_arrays
from randfeat._tables.delimited import read_delimited
from randfeat._tables.header import Expected
from randfeat._tables.libsvm import is_libsvm, read_libsvm
from randfeat._tables.options import ReadOptions
from randfeat._tables.parquet import read_parquet
from randfeat._tables.table import Table
from randfeat._tables.unpack import as_utf8, load_bytes
from randfeat._tables.wording import counted
from randfeat._tables.workbook import read_workbook

_OTHER_FORMATS = {
    (b"\xd0\xcf\x11\xe0",): "an old-style (xls) or password-protected workbook",
    (b"%PDF-",): "a PDF document",
    (b'{"', b"[{", b"{\n", b"[\n", b"{\r", b"[\r"): "JSON",
    (b"<?xml", b"<!doctype", b"<html"): "XML or HTML",
}


def read_table(path: Path, options: ReadOptions, expected: Expected) -> Table:
    """The file's cells. The first of the table's notes says how it was read."""
    try:
        data, packing = load_bytes(path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if packing == ["npz"]:
        table, packing = read_arrays(data, path.name, training=expected.training), []
    else:
        table = _parse(data, path.name, options, expected)
    size = f"{counted(len(table), 'row')} and {counted(len(table.columns), 'column')}"
    summary = f"Read {path.name}: {size} ({', '.join(packing + table.form)})."
    return replace(table, notes=[summary, *table.notes])


def _parse(data: bytes, source: str, options: ReadOptions, expected: Expected) -> Table:
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(data, source, options, expected)
    if data.startswith(b"PAR1\x15"):
        return read_parquet(data, source)
    for starts, name in _OTHER_FORMATS.items():
        if data[:16].lower().startswith(tuple(start.lower() for start in starts)):
            raise InputError(f"{source} is {name}; save the table as CSV, xlsx or Parquet")
    data, encoding = as_utf8(data, source, options.encoding)
    if is_libsvm(data):
        return read_libsvm(data, source)
    table = read_delimited(data, source, options, expected)
    return replace(table, form=[encoding, *table.form])
