"""Reading LIBSVM's sparse text format as a table.

Each line holds a label, and then `index:value` for each value that is not zero.
"""

import io
import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from randfeat._errors import InputError
from randfeat._tabular.reading.limits import require_readable_size, require_within
from randfeat._tabular.reading.table import LABEL, Column, Table

_PAIR = rb"(?:qid|\d+):[-+.\w]+"
_LINE = re.compile(rb"(?:[^\s:]+\s+)?%s(?:\s+%s)*+" % (_PAIR, _PAIR))


def is_libsvm(data: bytes) -> bool:
    """Return whether most of the first lines have LIBSVM's form, and are not times like 12:30."""
    lines = [line for _, line in islice(_lines(data), 50)]
    matches = sum(bool(_LINE.fullmatch(line)) for line in lines)
    bare = sum(bool(re.fullmatch(rb"[-+.\d]+", line)) for line in lines)  # rows of zeros
    clock = all(re.fullmatch(rb"(\S+ )?\d\d:\d\d", line) for line in lines[1:])
    return matches > 0 and matches + bare > len(lines) / 2 and not (clock and len(lines) > 1)


def read_libsvm(data: bytes, source: str, *, labelled: bool) -> Table:
    """Read a file in LIBSVM's sparse format ("label index:value …" on each line) as a dense table.

    The table has the label first, and then a column for each feature index up to the greatest. The
    indices start at 0 if that index occurs, and otherwise at 1. `data` is the file's content, and
    `source` its name, for messages. If `labelled` is true, the labels will be used, so a line with
    several comma-separated labels raises an InputError.
    """
    require_readable_size(source, 2 * len(data), data.count(b"\n"))
    numbers, labels, pairs = [], [], []
    for number, line in _lines(data):
        label = b"" if b":" in (first := line.split(None, 1)[0]) else first
        if labelled and b"," in label:
            raise InputError(
                f"{source}, line {number}: several labels are separated by commas, but a model "
                "predicts only one; keep one label on each line"
            )
        numbers.append(number)
        labels.append(label.decode())
        pairs.append(line[len(label) :])
    if (matrix := _parse(pairs)) is None:  # scikit-learn's errors name no line, so bisect for it
        fault = bisect_left(range(len(pairs)), True, key=lambda i: _parse(pairs[: i + 1]) is None)
        raise InputError(
            f"{source}, line {numbers[fault]}: not LIBSVM format, unlike the file's first lines; "
            "write a label and then index:number pairs with increasing indices"
        )
    rows, width = matrix.shape
    widest = matrix.tocoo().row[matrix.indices.argmax()] if matrix.nnz else 0
    require_within(f"{source}, line {numbers[widest]},", columns=width - 1)
    matrix = matrix.tocsc()
    require_readable_size(source, len(data), rows, len(np.unique(matrix.indptr)) - 1)
    zeros = Column.of("", pa.array(np.zeros(rows)))
    columns = [Column.of(LABEL, pa.array(labels, pa.string()))]
    for index in range(0 if matrix.indptr[1] else 1, width):
        column, (start, stop) = zeros, matrix.indptr[index : index + 2]
        if start < stop:
            cells = np.zeros(rows)
            cells[matrix.indices[start:stop]] = matrix.data[start:stop]
            column = Column.of("", pa.array(cells))
        columns.append(Column(f"column{index}", column.values, column.codes))
    lines = np.array(numbers)
    return Table(source, columns, lines, ["LIBSVM"], named=False, sparse=True, target=LABEL)


def _lines(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield the number and content of each line that is not blank once `#` comments are removed."""
    for number, found in enumerate(re.finditer(rb"([^#\r\n]*)[^\r\n]*(?:\r\n?|\n|$)", data), 1):
        if line := found[1].strip():
            yield number, line


def _parse(pairs: list[bytes]) -> Any:
    """Parse lines of `index:value` pairs as a sparse matrix, or return None if one is malformed.

    The lines come without their labels, because scikit-learn would turn the label "+1" into 1.0.
    """
    from sklearn.datasets import load_svmlight_file  # takes a second, so only for this format

    text = b"".join(b"0 %s\n" % line for line in pairs)
    try:
        return load_svmlight_file(io.BytesIO(text), zero_based=True)[0]
    except (ValueError, OverflowError):
        return None
