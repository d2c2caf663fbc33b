"""Any number of `#` lines may precede a table, and a line of the table may start with `#` too."""

import numpy as np
import openpyxl
import pytest

from randfeat._tabular.reading.header import Expected
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.read import read_table

VALUES = np.random.default_rng(0).normal(size=(30, 3)).round(3)
ROWS = [[f"{value:.3f}" for value in row] for row in VALUES]
UNNAMED = ["column1", "column2", "column3"]
COMMENTS = {
    "prose": ["# Measured at the site daily", "# -----", "#", ""],
    "no space": ["#Measured at the site, daily", "####"],
    "other delimiters": ["# a; b; c; d", "# a, b, c, d, e", "# a|b"],
    "an open quote": ['# the site, "Mauna Loa, is high, and dry, too'],
    "saved by a spreadsheet": ['"# Measured, daily",,', "# at the site and nowhere else,,"],
}


def read(tmp_path, lines, expected=None, **options):
    (tmp_path / "table").write_text("\n".join(lines) + "\n")
    return read_table(tmp_path / "table", ReadOptions(**options), expected or Expected())


def rows_of(table):
    columns = [column.texts().take(column.codes).to_pylist() for column in table.columns]
    return [list(row) for row in zip(*columns, strict=True)]


@pytest.mark.parametrize("style", COMMENTS)
@pytest.mark.parametrize("count", [1, 72, 500])
@pytest.mark.parametrize("delimiter", [" ", "   ", ",", ";", "\t"])
@pytest.mark.parametrize("header", [[], [["x", "y", "z"]]])
def test_comments_change_nothing(tmp_path, style, count, delimiter, header):
    block = (COMMENTS[style] * count)[:count]
    table = read(tmp_path, [*block, *map(delimiter.join, header + ROWS)])
    assert (table.names, rows_of(table)) == (header[0] if header else UNNAMED, ROWS)
    assert table.lines[0] == count + len(header) + 1
    assert f"{sum(map(bool, block))} line" in table.notes[0]


def test_more_than_a_megabyte_of_comments_above_one_row(tmp_path):
    table = read(tmp_path, ["# " + "some words " * 10] * 20_000 + ["x y z", "1 2 3"])
    assert (table.names, rows_of(table)) == (["x", "y", "z"], [["1", "2", "3"]])


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
def test_numpy_s_header_is_the_last_comment(tmp_path, delimiter):
    header = "Measured at the site daily\n" * 72 + delimiter.join("xyz")
    np.savetxt(tmp_path / "saved", VALUES, "%.3f", delimiter, header=header)
    table = read_table(tmp_path / "saved", ReadOptions(), Expected())
    assert (table.names, rows_of(table)) == (["x", "y", "z"], ROWS)
    assert read_table(tmp_path / "saved", ReadOptions(header=False), Expected()).names == UNNAMED


@pytest.mark.parametrize(
    ("top", "delimiter", "names"),
    [
        (["# three more words", "x y z"], " ", ["x", "y", "z"]),
        (["# site,MLO,daily", "x,y,z"], ",", ["x", "y", "z"]),
        (["# two words"], " ", UNNAMED),
        (["# --- --- ---"], " ", UNNAMED),
        (["# 1.5 2.5 3.5"], " ", UNNAMED),
        (["#id,y,z"], ",", ["#id", "y", "z"]),
        (["#\ty\tz"], "\t", ["#", "y", "z"]),
    ],
)
def test_a_comment_as_wide_as_the_table_is_its_header_only_if_it_can_be(
    tmp_path, top, delimiter, names
):
    table = read(tmp_path, ["# A remark of some length"] * 72 + top + [*map(delimiter.join, ROWS)])
    assert (table.names, rows_of(table)) == (names, ROWS)


@pytest.mark.parametrize("marked", [1, 10, 28, 30])
@pytest.mark.parametrize("header", [[], [["#colour", "y", "z"]]])
def test_rows_that_start_with_a_hash_are_kept(tmp_path, marked, header):
    rows = [[f"#ff00a{i}" if i < marked else "red", *row[1:]] for i, row in enumerate(ROWS)]
    table = read(tmp_path, ["# Colours"] * 300 + [*map(",".join, header + rows)])
    assert (table.names, rows_of(table)) == (header[0] if header else UNNAMED, rows)


@pytest.mark.parametrize("expected", [Expected(), Expected(("b",))])
def test_a_commented_header_above_words(tmp_path, expected):
    rows = [[f"word{i}", f"other{i}"] for i in range(10)]
    table = read(tmp_path, ["# a,b", *map(",".join, rows)], expected)
    assert (table.names, rows_of(table)) == (["a", "b"], rows)


def test_a_header_with_a_hash_above_rows_that_end_with_a_delimiter(tmp_path):
    table = read(tmp_path, ["#id,y,z", *(",".join(row) + "," for row in ROWS)])
    assert (table.names, rows_of(table)) == (["#id", "y", "z"], ROWS)


def test_comments_in_a_sheet(tmp_path):
    book = openpyxl.Workbook()
    for row in [["# Measured daily"]] * 300 + [["x", "y", "z"]] + ROWS:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    table = read_table(tmp_path / "book.xlsx", ReadOptions(), Expected())
    assert (table.names, rows_of(table)) == (["x", "y", "z"], ROWS)
