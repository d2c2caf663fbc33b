"""Reading Parquet files and pandas DataFrames, whose columns already have types.

Numbers are kept as numbers. Other types are turned into text, so that they are parsed exactly as
they would be in a CSV file.
"""

import re
from collections.abc import Collection
from dataclasses import replace
from json import JSONDecodeError

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from randfeat._errors import InputError
from randfeat._tabular.reading.limits import require_readable_size
from randfeat._tabular.reading.table import Column, Table, unique_names
from randfeat._tabular.reading.wording import listed


def read_parquet(data: bytes, source: str) -> Table:
    """Read the bytes of a Parquet file as a table. `source` is the file's name, for messages."""
    import pyarrow.parquet as pq  # slow to load, so only for this format

    try:
        file = pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True)
        rows, width = file.metadata.num_rows, file.metadata.num_columns
        require_readable_size(source, max(len(data), 4 * rows * width), rows, width)
        stored = file.read()
        described = (stored.schema.pandas_metadata or {}).get("columns", [])
        declared = {
            each["field_name"] for each in described if each["pandas_type"] == "categorical"
        }
        dtypes = {each["field_name"]: str(each["numpy_type"]) for each in described}
    except (pa.ArrowException, OSError, KeyError, UnicodeError, JSONDecodeError) as error:
        raise InputError(
            f"{source} is a damaged Parquet file ({error}); copy or save it again"
        ) from error
    if not rows:
        raise InputError(f"{source} has no rows; give a Parquet file with at least one row of data")
    columns, unreadable, categorical, periods = [], [], [], {}
    for field, name in enumerate(unique_names(stored.column_names)):
        cells = stored.column(field)
        try:
            if period := re.fullmatch(r"period\[(.+)]", dtypes.get(stored.field(field).name, "")):
                periods[name], cells = period[1], _period_texts(cells, period[1])
            if not name.startswith("__index_level_"):  # pandas's row numbers
                columns.append(Column.of(name, _plain(cells)))
            if stored.field(field).name in declared or pa.types.is_dictionary(cells.type):
                categorical.append(name)
        except pa.ArrowException:
            unreadable.append(name)
    if not columns:
        raise InputError(f"{source} has no column of numbers, text or dates")
    notes = []
    if unreadable:
        notes.append(
            f"{source}: left out the columns {listed(unreadable)}, because nested or binary "
            "data cannot be used as inputs."
        )
    lines = np.arange(1, rows + 1)
    table = Table(source, columns, lines, ["Parquet"], "row", notes=notes)
    return replace(table, categorical=(*categorical,), periods=periods)


def read_frame(frame: pd.DataFrame, expected: Collection[str]) -> Table:
    """Convert a pandas DataFrame to a `Table`, the form in which randfeat holds a file's cells.

    `expected` holds the column names that a model needs. A level of the DataFrame's index that has
    one of those names is treated as a column. Error messages about the table number its rows from
    0, as `iloc` does.
    """
    if not len(frame):
        raise InputError("DataFrame has no rows")
    if levels := [n for n in frame.index.names if n in expected and n not in frame.columns]:
        frame = frame.reset_index(levels)
    names, columns = unique_names([str(name) for name in frame.columns]), []
    periods = {}
    for name, (_, cells) in zip(names, frame.items(), strict=True):
        if isinstance(cells.dtype, pd.PeriodDtype):
            periods[name], cells = cells.array.freqstr, cells.astype(str).mask(cells.isna(), "")
        try:
            columns.append(Column.of(name, _plain(pa.array(cells))))
        except (pa.ArrowException, OverflowError):  # objects of several types
            texts = cells.astype(object).map(str).mask(cells.isna(), "")
            columns.append(Column.of(name, pa.array(texts.tolist(), pa.string())))
    # pandas numbers the columns of a file that has no header.
    named = list(frame.columns) != list(range(len(names))) or {*names} <= {*expected}
    return Table(
        "DataFrame", columns, np.arange(len(frame)), [], "row", named=named, periods=periods
    )


def _period_texts(cells: pa.ChunkedArray, frequency: str) -> pa.Array:
    """Convert pandas periods, which Parquet stores as counts since 1970, to texts like 2024Q1."""
    ordinals = cells.cast(pa.int64()).fill_null(pd.NaT.value).to_numpy()
    periods = pd.PeriodIndex.from_ordinals(ordinals, freq=frequency)
    return pa.array(periods.astype(str).to_numpy(object), pa.string(), mask=periods.isna())


def _plain(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Convert an Arrow column to either numbers or text.

    Numbers stay numbers, and durations become seconds. Any other type is spelt as pandas would
    write it in a CSV file.
    """
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if pa.types.is_duration(cells.type):
        return pc.divide(cells.cast(pa.duration("ns")).cast(pa.int64()).cast("f8", safe=False), 1e9)
    if pa.types.is_float16(cells.type) or pa.types.is_decimal(cells.type):
        return cells.cast(pa.float64())
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return cells
    if pa.types.is_boolean(cells.type):
        cells = pc.if_else(cells, "True", "False")
    return cells.cast(pa.string()).fill_null("")
