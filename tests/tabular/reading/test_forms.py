"""A table gives the same matrices in whichever form it is saved."""

import bz2
import csv
import io
import lzma
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import dump_svmlight_file
from support import gzipped

from randfeat._tabular.reading.cells import CellParser
from randfeat._tabular.reading.header import Expected
from randfeat._tabular.reading.labelled import load_training
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.read import read_table
from randfeat._tabular.reading.split import split

rng = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "age": rng.integers(18, 80, 40),
        "net income": rng.uniform(-9000, 90000, 40).round(2),
        "city": rng.choice(["Zürich", "São Paulo", 'New York, "NY"', "a;b"], 40),
        "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, 40), "D"),
        "member": rng.random(40) < 0.5,
        "churn": rng.choice(["yes", "no"], 40),
    }
)
FRAME.loc[3, "net income"] = np.nan


def text(**form):
    return FRAME.to_csv(**{"index": False, "lineterminator": "\n"} | form)


def money(spell, **form):
    column = FRAME["net income"].map(spell, na_action="ignore")
    return FRAME.assign(**{"net income": column}).to_csv(index=False, **form)


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo("table.csv"), content)
    return buffer.getvalue()


def workbook(**placement):
    buffer = io.BytesIO()
    FRAME.to_excel(buffer, index=False, **placement)
    book = openpyxl.load_workbook(buffer)
    if placement:
        book.active["B1"] = "Customers"
        book.create_sheet("Notes", 0)["A1"] = "See the next sheet"
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


HEADER, *LINES = text().splitlines(keepends=True)
BODY = "".join(LINES)
FORMS = {
    "tabs": text(sep="\t"),
    "pipes": text(sep="|"),
    "semicolons": text(sep=";"),
    "decimal commas": text(sep=";", decimal=","),
    "quoted decimal commas": text(decimal=","),
    "Excel's hint": "sep=;\n" + text(sep=";"),
    "all quoted": text(quoting=csv.QUOTE_ALL),
    "padded": text(quoting=csv.QUOTE_ALL, sep="|").replace("|", " , "),
    "CRLF": text(lineterminator="\r\n"),
    "CR": text(lineterminator="\r"),
    "BOM": text().encode("utf-8-sig"),
    "UTF-16": text(sep="\t").encode("utf-16"),
    "UTF-16 with no mark": text().encode("utf-16-be"),
    "Windows-1252": text().encode("cp1252"),
    "gzip": gzipped(text().encode()),
    "bzip2": bz2.compress(text().encode()),
    "xz": lzma.compress(text().encode()),
    "zip": zipped(text()),
    "title": "Customers, 2024\n\n" + text(),
    "padded title": "Churn,,,,,\n,,,,,\nExported,2024-05-01,,,,\n" + text(),
    "titles with commas": "Report, May\nBy A, B\n" + text(sep=";", decimal=","),
    "title and no header": "Customers\n" + BODY,
    "many lines of details": "".join(f"a{i},b,c,d\n" for i in range(12)) + text(),
    "units": HEADER + "years,EUR,,day,,class\n" + BODY,
    "one unit": HEADER + ",EUR,,,,\n" + BODY,
    "comments": "# made by a script, twice\n" + HEADER + "# more\n" + BODY,
    "blank rows": "\n" + HEADER + "\n  \n,,,,,\n".join(LINES) + "\n\n",
    "no header": BODY,
    "no header, closing delimiters": BODY.replace("\n", ",\n"),
    "closing delimiters": text().replace("\n", ",\n"),
    "closing delimiters below the header": HEADER + BODY.replace("\n", ",\n"),
    "untidy names": " AGE ,Net  Income,City,Joined,Member, Churn \n" + BODY,
    "repeated header": HEADER + "".join(LINES[:9]) + HEADER + "".join(LINES[9:]),
    "totals and a source": text() + "Total,12345.5,,,,40\n\nSource: our books\n",
    "pandas's index": text(index=True),
    "R's row names": text(index=True, index_label=False),
    "question marks": text(na_rep="?"),
    "NA": text(na_rep="NA"),
    "spreadsheet errors": text(na_rep="#DIV/0!"),
    "German spreadsheet errors": text(na_rep="#WERT!"),
    "Spanish spreadsheet errors": text(na_rep="#¡VALOR!"),
    "German #N/A": text(na_rep="#NV"),
    "newer spreadsheet errors": text(na_rep="#SPILL!"),
    "compact dates": text(date_format="%Y%m%d"),
    "Parquet with periods": FRAME.assign(joined=FRAME["joined"].dt.to_period("D")).to_parquet(),
    "Parquet with a zone": FRAME.assign(
        joined=FRAME["joined"].dt.tz_localize("Europe/Berlin")
    ).to_parquet(),
    "day first": text(date_format="%d/%m/%Y"),
    "month first": text(date_format="%m/%d/%y"),
    "dotted dates": text(date_format="%d.%m.%Y"),
    "month names": text(date_format="%d-%b-%Y"),
    "long dates": text(date_format="%A, %B %d, %Y"),
    "times": text(date_format="%Y-%m-%dT00:00:00+01:00"),
    "dollars": money(lambda x: f"${x:,.2f}" if x > 0 else f"(${-x:,.2f})"),
    "euros": money(lambda x: f"{x:_.2f} €".translate(str.maketrans("._", ",.")), sep=";"),
    "spaced thousands": money(lambda x: f"{x:_.2f}".replace("_", "\u202f").replace("-", "−")),
    "xlsx": workbook(),
    "xlsx with a title, a margin and notes": workbook(startrow=2, startcol=1),
    "Parquet": FRAME.to_parquet(),
    "Parquet with categories": FRAME.astype({"city": "category"}).to_parquet(),
}


def save(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read_and_split(path, target, test=None):
    return split(load_training(path, target, ReadOptions(), None), test, 0, ReadOptions())


@pytest.mark.parametrize("form", FORMS)
def test_same_split_as_the_clean_file(tmp_path, form):
    clean = read_and_split(save(tmp_path / "clean.csv", text()), "churn")
    other = read_and_split(
        save(tmp_path / "other", FORMS[form]), "last" if "no header" in form else "churn"
    )
    assert other.classes == clean.classes == ("no", "yes")
    for part in ("x_train", "x_test", "y_train", "y_test"):
        np.testing.assert_array_equal(getattr(other, part), getattr(clean, part))


@pytest.mark.parametrize("form", [form for form in FORMS if "index" not in form])
def test_a_test_file_may_have_another_form(tmp_path, form):
    data = read_and_split(
        save(tmp_path / "clean.csv", text()), "churn", test=save(tmp_path / "other", FORMS[form])
    )
    np.testing.assert_array_equal(data.x_test, data.x_train)
    np.testing.assert_array_equal(data.y_test, data.y_train)


def test_the_clean_file_has_the_right_values(tmp_path):
    data = load_training(save(tmp_path / "clean.csv", text()), "churn", ReadOptions(), None)
    got = {name: column.values[column.codes] for name, column in data.columns.items()}
    np.testing.assert_array_equal(got["net income"], FRAME["net income"])
    np.testing.assert_array_equal(got["joined"], (FRAME["joined"] - pd.Timestamp(0)).dt.days)
    assert list(got["city"]) == list(FRAME["city"].str.casefold())
    np.testing.assert_array_equal(data.y, FRAME["churn"] == "yes")


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_equals_csv(tmp_path, zero_based):
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=(30, 4)).round(2) * (rng.random((30, 4)) < 0.5), np.tile([-1, 1], 15)
    sparse, dense = tmp_path / "a.svm", tmp_path / "a.csv"
    dump_svmlight_file(x, y, str(sparse), zero_based=zero_based, comment="a remark")
    pd.DataFrame(x, columns=list("abcd")).assign(label=y).to_csv(dense, index=False)
    expected = read_and_split(dense, "label", test=dense)
    for train, test in ((sparse, sparse), (sparse, dense), (dense, sparse)):
        data = read_and_split(train, "label", test=test)
        np.testing.assert_allclose(data.x_test, expected.x_test, atol=1e-6)
        assert data.classes == ("-1", "1")


def test_libsvm_keeps_labels_as_spelt_and_absent_columns_as_zero(tmp_path):
    train = save(tmp_path / "a", "+1 1:1 3:1\n-1 2:1\n" * 5 + "1 1:1\n")
    data = read_and_split(train, None, test=save(tmp_path / "b", "-1 2:1\n+1\n"))
    assert data.classes == ("-1", "+1")
    assert data.x_test.tolist() == [[0, 1, 0], [0, 0, 0]]


@pytest.mark.parametrize(
    ("top", "row", "names"),
    [
        ("400,410.5,label\n", "1.5,2,{}\n", ["400", "410.5", "label"]),
        ("name,2019,2020,2021\n", "a,1.5,2,{}\n", ["name", "2019", "2020", "2021"]),
        ("0,1,2\n", "1.5,2,{}\n", ["0", "1", "2"]),
        ("0,1,2\n", "0,1,{}\n", ["column1", "column2", "column3"]),
        ("１．５,a\n", "{},a\n", ["column1", "column2"]),
        ("# a,b\n", "1.5,{}\n", ["a", "b"]),
        ("", "a,b{}\n", ["column1", "column2"]),
        ("", "1,5;{}\n", ["column1", "column2"]),
        ("", '  1.5   {}\t"a b"\n', ["column1", "column2", "column3"]),
        ("", "a b, {}, c\n", ["column1", "column2", "column3"]),
    ],
)
def test_the_header_is_found_without_hints(tmp_path, top, row, names):
    path = save(tmp_path / "a", top + "".join(row.format(i % 4) for i in range(12)))
    assert read_table(path, ReadOptions(), Expected()).names == names


def test_tsv_without_quoting(tmp_path):
    path = save(tmp_path / "a.tsv", 'title\tyear\n"Heroes" again\t1977\n"open\t1980\n')
    assert cells_of(read_table(path, ReadOptions(), Expected()).columns[0]) == [
        '"Heroes" again',
        '"open',
    ]


def cells_of(column):
    return column.texts().take(column.codes).to_pylist()


WORDS = st.text(st.sampled_from("abcé€ ,;\"|\n'"), max_size=8).map(lambda word: f"w{word}w")
ROWS = st.tuples(st.floats(-1e12, 1e12), WORDS, st.none() | st.integers(-999, 10**9))


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    rows=st.lists(ROWS, min_size=1, max_size=12),
    delimiter=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(["point", "comma"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from(["", "A title\n", "A title, and more\n\n"]),
    pack=st.sampled_from([bytes, gzipped]),
)
def test_what_is_written_is_read(
    tmp_path_factory, rows, delimiter, decimal, encoding, ending, quoting, title, pack
):
    buffer = io.StringIO(newline="")
    writer = csv.writer(buffer, delimiter=delimiter, lineterminator=ending, quoting=quoting)
    mark = "." if decimal == "point" else ","
    writer.writerow(["x", "word", "count"])
    writer.writerows((repr(x).replace(".", mark), word, count) for x, word, count in rows)
    path = tmp_path_factory.getbasetemp() / "written"
    path.write_bytes(pack((title + buffer.getvalue()).encode(encoding)))

    options = ReadOptions(decimal=decimal)
    table = read_table(path, options, Expected(("count",)))
    assert table.names == ["x", "word", "count"]
    assert cells_of(table.columns[1]) == [row[1] for row in rows]
    for j in (0, 2):
        column = table.columns[j]
        values = CellParser(table, options).numbers(column)[column.codes]
        np.testing.assert_array_equal(values, np.array([row[j] for row in rows], dtype=float))
