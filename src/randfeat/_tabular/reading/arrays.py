"""Reading NumPy's .npz files as tables.

A file holds the arrays `x` and `y`, or Keras's `x_train`, `y_train`, `x_test` and `y_test`.
"""

import io
import zipfile

import numpy as np
import pyarrow as pa

from randfeat._errors import InputError
from randfeat._tabular.reading.limits import require_readable_size
from randfeat._tabular.reading.table import LABEL, Array, Column, Table
from randfeat._tabular.reading.wording import listed


def read_arrays(data: bytes, source: str, *, training: bool) -> Table:
    """Read the bytes of a NumPy .npz file, with inputs `x` and targets `y`, as a table.

    Each example in `x` is flattened into one row, and `y` becomes the last column. If the file has
    both `x_train` and `x_test`, `training` says which to read. The table is marked as holding image
    pixels if an example has several dimensions or the dtype is uint8. `source` is the file's name,
    for messages.
    """
    archive = zipfile.ZipFile(io.BytesIO(data))
    stems = [name.removesuffix(".npy") for name in archive.namelist()]
    names = {name.lower(): name for name in stems}
    parts = ("_train", "") if training else ("_test", "", "_train")
    part = next((part for part in parts if f"x{part}" in names), None)
    if part is None or (training and f"y{part}" not in names):
        raise InputError(
            f"{source} holds {listed(stems)}; name the arrays x and y, "
            "or x_train, y_train, x_test and y_test, so that the inputs (x) and the targets (y) "
            "can be found in the .npz file"
        )
    used = [names[name] for name in (f"x{part}", f"y{part}") if name in names]
    x, *y = (_array(archive, name, source) for name in used)
    if x.dtype.kind not in "biuf" or not x.ndim or not x.size:
        raise InputError(
            f"{source}: the array {used[0]} must hold rows of numbers, "
            f"but it has dtype {x.dtype} and shape {x.shape}"
        )
    require_readable_size(source, 0, len(x), x[0].size)
    shape = x[0].squeeze().shape
    columns = [_column(f"column{n}", cells) for n, cells in enumerate(x.reshape(len(x), -1).T, 1)]
    columns += [
        _column(LABEL, _targets(each, len(x), f"{source}: the array {used[1]}")) for each in y
    ]
    return Table(
        source,
        columns,
        np.arange(1, len(x) + 1),
        ["npz", " and ".join(used)],
        unit="row",
        named=False,
        target=LABEL,
        image=shape if len(shape) > 1 or x.dtype == np.uint8 else (),
        has_test=training and "x_test" in names,
    )


def _array(archive: zipfile.ZipFile, name: str, source: str) -> Array:
    """Load the array `name` from an .npz archive, without pickle. Errors call the file `source`."""
    try:
        content = archive.read(f"{name}.npy")  # whole, so that its checksum is verified
    except MemoryError:
        raise
    except Exception as error:  # zipfile and zlib each have errors of their own
        raise InputError(
            f"{source} is damaged or cut short ({error}); copy or save it again"
        ) from error
    try:
        return np.load(io.BytesIO(content), allow_pickle=False)
    except (ValueError, EOFError) as error:  # such as an array of objects, which would need pickle
        raise InputError(f"{source} must hold plain arrays of numbers or text: {error}") from error


def _targets(y: Array, rows: int, where: str) -> Array:
    """Return `y` as a vector with one target for each of `rows` rows, or raise an InputError.

    One-hot rows are replaced by the position of their 1. `where` names the array in the error.
    """
    if y.ndim == 2 and y.shape[1] > 1 and np.isin(y, (0, 1)).all() and (y.sum(axis=1) == 1).all():
        y = y.argmax(axis=1)
    if y.shape not in ((rows,), (rows, 1)) or y.dtype.kind not in "biufUS":
        raise InputError(
            f"{where} must hold a number or label for each of {rows:,} rows, "
            f"but it has dtype {y.dtype} and shape {y.shape}"
        )
    return np.char.decode(y.ravel(), errors="replace") if y.dtype.kind == "S" else y.ravel()


def _column(name: str, cells: Array) -> Column:
    """Make a column from a vector, converting its byte order and dtype to ones that Arrow takes."""
    wide = {"b": "u1", "f": "f4" if cells.itemsize <= 4 else "f8"}.get(cells.dtype.kind)
    return Column.of(name, pa.array(cells.astype(wide or cells.dtype.newbyteorder("="))))
