"""LIBSVM text: a label, then `index:value` for each value that is not zero."""

import io
import re
from typing import Any

import numpy as np
import pyarrow as pa

from randfeat._errors import InputError
from randfeat._machine import require_memory
from randfeat._tables.table import LABEL, Column, Table

_PAIR = rb"(?:qid|\d+):[-+.\w]+"
_LINE = re.compile(rb"(?:[^\s:]+\s+)?%s(?:\s+%s)*" % (_PAIR, _PAIR))
#: Each column costs some objects as well as its cells.
_BYTES_A_CELL, _BYTES_A_COLUMN = 6, 20_000


def is_libsvm(data: bytes) -> bool:
    lines = [line for _, line in _lines(data[: 1 << 18])[:50]]
    matches = sum(bool(_LINE.fullmatch(line)) for line in lines)
    bare = sum(bool(re.fullmatch(rb"[-+.\d]+", line)) for line in lines)  # rows of zeros
    clock = all(re.fullmatch(rb"(\S+ )?\d\d:\d\d", line) for line in lines[1:])
    return matches > 0 and matches + bare > len(lines) / 2 and not (clock and len(lines) > 1)


def read_libsvm(data: bytes, source: str) -> Table:
    numbers, labels, pairs = [], [], []
    for number, line in _lines(data):
        label = b"" if b":" in (first := line.split(None, 1)[0]) else first
        numbers.append(number)
        labels.append(label.decode())
        pairs.append(line[len(label) :])
    try:
        matrix = _parse(pairs)
    except (ValueError, OverflowError):
        raise _first_fault(pairs, numbers, source) from None
    rows, width = matrix.shape
    require_memory(
        width * (rows * _BYTES_A_CELL + _BYTES_A_COLUMN),
        f"{source}, with {rows:,} rows and {width - 1:,} columns,",
        "the library's estimators take such data as a sparse matrix",
    )
    matrix = matrix.tocsc()
    columns = [Column.of(LABEL, pa.array(labels, pa.string()))]
    for index in range(0 if matrix.indptr[1] else 1, width):
        stored = slice(*matrix.indptr[index : index + 2])
        cells = np.zeros(rows)
        cells[matrix.indices[stored]] = matrix.data[stored]
        columns.append(Column.of(f"column{index}", pa.array(cells)))
    lines = np.array(numbers)
    return Table(source, columns, lines, ["LIBSVM"], named=False, sparse=True, target=LABEL)


def _lines(data: bytes) -> list[tuple[int, bytes]]:
    lines = (line.partition(b"#")[0].strip() for line in data.splitlines())
    return [(number, line) for number, line in enumerate(lines, 1) if line]


def _parse(pairs: list[bytes]) -> Any:
    """The labels are kept from scikit-learn, which would turn "+1" into 1.0."""
    from sklearn.datasets import load_svmlight_file  # takes a second, so only for this format

    text = b"".join(b"0 %s\n" % line for line in pairs)
    return load_svmlight_file(io.BytesIO(text), zero_based=True)[0]


def _first_fault(pairs: list[bytes], numbers: list[int], source: str) -> InputError:
    """Found by bisection, since scikit-learn's errors name no line."""
    low, high = 0, len(pairs)
    while high - low > 1:
        middle = (low + high) // 2
        try:
            _parse(pairs[low:middle])
            low = middle
        except (ValueError, OverflowError):
            high = middle
    return InputError(
        f"{source}, line {numbers[low]}: not LIBSVM, which is a label and then "
        "index:number pairs with rising indices"
    )
