"""A file that cannot be used raises an InputError that names the cause."""

import contextlib
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import gzipped

from randfeat import _machine
from randfeat._errors import InputError
from randfeat._tabular.reading import limits
from randfeat._tabular.reading.labelled import load_training
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.split import split

ROWS = "".join(f"{i * 7 % 23}.5,{'ab'[i % 2]}\n" for i in range(20))
GOOD = ("size,label\n" + ROWS).encode()
FRAME = pd.read_csv(io.BytesIO(GOOD))
FRAME.to_excel(WORKBOOK := io.BytesIO(), index=False)

BAD = [
    (b"", "is empty"),
    (b" \n\r\n,,\n", "is empty"),
    (b"size,label\n", "no rows below its header"),
    (b"size,label\n1,a\n2,b\n", "too few rows: 2"),
    (bytes(range(256)) * 4, "is binary"),
    (GOOD.replace(b",a", ",é".encode()) + b"1,\xe9\n", "line 22: not UTF-8, though the rest is"),
    (b"\xef\xbb\xbf" + GOOD.replace(b"size", b"si\x81e"), "line 1: not UTF-8"),
    (b'[{"size": 1}]', "is JSON"),
    (b"\xd0\xcf\x11\xe0" + bytes(99), "old-style"),
    (gzipped(GOOD)[:-20], "damaged or cut short"),
    (WORKBOOK.getvalue()[:-200], "damaged or cut short"),
    (FRAME.to_parquet()[:-20], "damaged Parquet"),
    (GOOD.replace(b"label", b"Labels"), "no column 'label'; did you mean 'Labels'"),
    (GOOD.replace(b"size", b"label"), "two columns named 'label'"),
    (ROWS.encode(), "no header, so give a number from 1 to 2"),
    (GOOD.replace(b",b", b",a"), "only one class, 'a'"),
    (GOOD + b"-inf,a\n", "line 22, column 'size': '-inf' is infinite"),
    (GOOD + b"1e999,a\n", "line 22, column 'size': '1e999' is infinite"),
    (GOOD + b"1e200,a\n", "is too large"),
    (FRAME.assign(size=np.inf).to_parquet(), "row 1, column 'size': 'inf' is infinite"),
    (("label,x\n" + ROWS + "Infinity,a").encode(), "line 22, column 'label': 'Infinity' is inf"),
    (("label,x\n" + ROWS + "oops,a").encode(), "line 22, column 'label': 'oops' is not a number"),
    (GOOD + b'1,"a\nb"\n1,2,a\n', "line 24: 3 cells where the table has 2"),
    (GOOD + b'1,"a\n2,b\n', "line 22: a quoted cell does not end"),
    (b"label\n" + b"a\nb\n" * 9, "no column to predict 'label' from"),
    (b"x,label\n" + b"1,a\n1,b\n" * 9, "no input column varies"),
    (b"x,label\n" + b"".join(b"1,n%d\n" % i for i in range(20)), "20 classes in 20 rows"),
    (b"x,label\n" + b"13/01/2024,a\n01/13/2024,b\n" * 9, "another order"),
    (b"1 1:2\n" * 9 + b"0 3:1 2:1\n" + b"0 1:2\n", "line 10: not LIBSVM"),
    (b"1 1:2\n0 2000000000:1\n" * 9, "line 2, has 2,000,000,000 columns, and the limit is"),
    (b"1 1:2\n1,2 1:3\n" * 9, "line 2: several labels"),
    (b"% a, b\n\n@RELATION parts\n@attribute size numeric\n@data\n" + GOOD, "is ARFF"),
    (b"x," * 100_000 + b"label\n1,a\n", "100,001 columns, and the limit is 100,000"),
    (b"x," * 99_999 + b"label\n" + b"1,2\n" * 30_000, "cells, and the limit is"),
    (b"x,label\n" + b"".join(b"1,n%d\n" % i for i in range(2001)) * 2, "2,001 classes, and the"),
]


def read_and_split(path, target, test=None):
    return split(load_training(path, target, ReadOptions(), None), test, 0, ReadOptions())


@pytest.mark.parametrize(("content", "message"), BAD, ids=[message for _, message in BAD])
def test_the_cause_is_named(tmp_path, content, message):
    (path := tmp_path / "bad.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_and_split(path, "label")


def test_an_archive_is_not_unpacked_beyond_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(_machine, "usable_memory", lambda: 100_000)
    (path := tmp_path / "big.gz").write_bytes(gzipped(GOOD * 1000))
    with pytest.raises(InputError, match=r"reading big\.gz needs about"):
        read_and_split(path, "label")


PIECES = [
    *b'\n\r\t\0 ,;|"#:?-./\xff\xe9'.decode("latin-1"),
    "inf",
    "1:2",
    "NA",
    "1/2/2024",
    "9" * 30,
]


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    base=st.sampled_from([GOOD, ROWS.encode(), b"1 1:2 2:1\n0 2:3\n" * 9, FRAME.to_parquet()]),
    edits=st.lists(st.tuples(st.floats(0, 1), st.sampled_from(PIECES)), max_size=6),
)
def test_a_mangled_file_is_read_or_refused(tmp_path_factory, base, edits):
    for place, piece in edits:
        at = int(place * len(base))
        base = base[:at] + piece.encode("latin-1") + base[at + 1 :]
    (path := tmp_path_factory.getbasetemp() / "mangled").write_bytes(base)
    with contextlib.suppress(InputError):
        data = read_and_split(path, "last", test=path)
        assert np.isfinite(data.x_train).all()
        assert len(data.x_train) == len(data.y_train) >= 10


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("place", [0.03, 0.1, 0.5])
def test_a_damaged_npz_file_is_called_so(tmp_path, save, place):
    x = np.random.default_rng(0).normal(size=(50, 8))
    save(path := tmp_path / "a.npz", x=x, y=x[:, 0])
    content = bytearray(path.read_bytes())
    content[int(place * len(content))] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match="is damaged"):
        read_and_split(path, None)


@pytest.mark.parametrize("form", [GOOD, GOOD.strip(), b"A title\n\n" + GOOD + b"\n\n"])
def test_the_limit_counts_rows_of_data(tmp_path, monkeypatch, form):
    (path := tmp_path / "a.csv").write_bytes(form)
    monkeypatch.setitem(limits.MOST, "rows", 20)
    read_and_split(path, "label")
    monkeypatch.setitem(limits.MOST, "rows", 19)
    with pytest.raises(InputError, match="has 20 rows, and the limit is 19"):
        read_and_split(path, "label")
