"""A file to predict for is read as the training file was, and anything doubtful is reported."""

import openpyxl
import pytest

from randfeat import RandomFeaturesClassifier
from randfeat._errors import InputError
from randfeat._tabular.models.model import TableModel
from randfeat._tabular.reading import encoder as encoding
from randfeat._tabular.reading.encoder import Encoder
from randfeat._tabular.reading.labelled import load_training
from randfeat._tabular.reading.options import ReadOptions


def lines(pattern, count=40):
    """Rows in which `n` counts from 1, `a` takes 20 values from 10 to 29, and `y` is a label."""
    return "".join(
        pattern.format(n=i + 1, a=10 + i * 7 % 20, y="pq"[i % 2], shop=("north", "süd")[i % 3 > 0])
        + "\n"
        for i in range(count)
    )


SHOPS = "shop,a,b,y\n" + lines("{shop},{a},0.{a},{y}")
COUNTED = lines("{n},{a}.5,0.{a},{y}")


@pytest.fixture
def read(tmp_path):
    """Train on one file's content and read another's. Gives each input's values, and the notes."""

    def save(name, content):
        if isinstance(content, openpyxl.Workbook):
            content.save(tmp_path / name)
        else:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    def read(training, new, flags=None, **options):
        data = load_training(save("old", training), "last", ReadOptions(**options), None)
        encoder = Encoder.fit(list(data.columns.values()), range(len(data.y)), None)
        schema = data.schema.model_validate_json(data.schema.model_dump_json())
        read.model = TableModel(schema, encoder, RandomFeaturesClassifier())
        read.inputs = inputs = read.model.read(save("new", new), ReadOptions(**flags or {}))
        values = {name: c.values[c.codes].tolist() for name, c in inputs.columns.items()}
        return values, " ".join(inputs.table.notes)

    return read


@pytest.mark.parametrize(
    ("row", "options", "new", "value"),
    [
        ("{a}.630\t{n}", {"decimal": "comma"}, "75.000\t1", 75_000),
        ("{a}.630\t0,{a}", {}, "75.000\t1", 75_000),  # the other column had settled it
        ("{a},630.5\t{a}", {}, "75,000\t1", 75_000),
        ("{a},5\t{a}", {}, "75,125\t1", 75.125),
        ("{a},5\t{a}", {}, "75.125\t0.5", 75.125),  # the new file says otherwise
        ("{a},5\t{a}.5", {}, "75,125\t0.5", 75.125),  # the other column always had a point
        ("{a}/01/1970\t{a}", {}, "03/02/1970\t1", 33),
        ("01/{a}/1970\t{a}", {}, "02/03/1970\t1", 33),
        ("70/01/{a}\t{a}", {"date_order": "ymd"}, "70/02/03\t1", 33),
    ],
)
def test_conventions_are_remembered(read, row, options, new, value):
    values, _ = read("x\tz\ty\n" + lines(row + "\t{y}"), f"X\tz\n{new}\n", **options)
    assert values["x"] == [value]


def test_a_convention_that_the_new_delimiter_contradicts_needs_the_flag(read):
    with pytest.raises(InputError, match="two ways; pass --decimal"):
        read("x;z;y\n" + lines("{a},5;{a};{y}"), "x,z\n1.234,1\n")


def test_a_workbooks_numbers_have_no_convention(read):
    book = openpyxl.Workbook()
    for row in (["x", "z"], [12.125, 1]):
        book.active.append(row)
    assert read("x;z;y\n" + lines("{a},5;{a};{y}"), book, decimal="comma")[0]["x"] == [12.125]


def test_encoding_and_delimiter_are_remembered_unless_the_file_differs(read):
    training = SHOPS.replace("süd", "łódź").replace(",", "~").encode("cp1250")
    for new in ("shop~a~b\nłódź~1~2\n".encode("cp1250"), "shop,a,b\nłódź,1,2\n"):
        assert read(training, new, encoding="cp1250", delimiter="~")[0]["shop"] == ["łódź"]


def test_skipped_lines_are_skipped_only_if_the_file_has_them(read):
    top, new = "shop,a,b,y\nold,0,0,p\n", "shop,a,b\n" + lines("{shop},{n},1", 4)
    for content in (top + new, new):
        assert read(top + SHOPS, content, skip_rows=2)[0]["a"] == [1, 2, 3, 4]


def test_the_sheet_is_remembered(read):
    book = openpyxl.Workbook()
    for sheet, start in ((book.active, "1"), (book.create_sheet("later"), "2")):
        for line in ("x,z,y\n" + lines(start + "{a},{a},{y}")).splitlines():
            sheet.append(line.split(","))
    assert min(read(book, book, sheet="2")[0]["x"]) == 210


@pytest.mark.parametrize(
    ("new", "shops"),
    [
        ("north,11,0.1\neast,12,0.2\n,,\nnorth,,\n", ["north", "east", "", "north"]),
        ("north,11,0.1\n,,\nwest,,\n", ["north", "", "west"]),
        ("north,11,0.1\nTotal,12,0.2\n", ["north", "total"]),
        ("north,11,0.1\nsüd\n", ["north", "süd"]),
        ("north,11,0.1\n\nSource: our books\n", ["north"]),
        ("north,20,0.1\n" * 12 + "Total,240,1.2\n", ["north"] * 12),
        ("west,unknown,unknown\n" + "north,11,0.1\n" * 12, ["west"] + ["north"] * 12),
    ],
)
def test_a_row_that_could_be_data_is_kept(read, new, shops):
    assert read(SHOPS, "shop,a,b\n" + new, missing=["unknown"])[0]["shop"] == shops


def test_without_a_header_the_first_row_is_kept_if_it_could_be_data(read):
    training = lines("{shop},{a},{y}")
    assert read(training, "west,\nnorth,11\nsüd,12\n")[0]["column1"][0] == "west"
    assert read(training, "shop,a\nnorth,11\nsüd,12\n")[0]["column1"][0] == "north"


def test_columns_matched_by_position_are_named(read):
    values, notes = read(COUNTED, "7,11.5,0.25\n")
    assert values == {"column2": [11.5], "column3": [0.25]}
    assert "without the target 'column4'" in notes


@pytest.mark.parametrize(
    ("training", "new"),
    [(COUNTED, "11.5,0.25,1\n"), (lines("{a}.5,0.{a},{y}"), "1,11.5,0.25\n")],
    ids=["counter gone", "counter added"],
)
def test_shifted_columns_are_refused(read, training, new):
    with pytest.raises(InputError, match="seem to have shifted"):
        read(training, new)


@pytest.mark.parametrize(("old", "new"), [(0, 1), (1, 0), (0, 0), (1, 1)])
def test_libsvm_may_count_from_the_other_base(read, old, new):
    values, notes = read(lines(f"{{y}} {old}:{{a}} {old + 1}:0.{{a}}"), f"p {new}:5 {new + 1}:6\n")
    assert list(values.values()) == [[5], [6]]
    assert ("is taken for" in notes) == (old != new)


def test_libsvm_indices_that_training_lacked(read):
    training = lines("{y} 1:{a} 2:0.{a} 3:1{a}")
    assert "ignored the indices from 4 to 9" in read(training, "p 1:5 9:1\n")[1]
    with pytest.raises(InputError, match="indices 0 to 1, and training had 3 inputs, from 1"):
        read(training, "p 0:5 1:6\n")


def test_missing_values_unseen_levels_and_far_values_are_named(read):
    _, notes = read(SHOPS, "shop,a,b\nnorth,20,\nwest,99999,\nsüd,45,\n-,-,\n?,-,\n")
    assert "8 missing values, in 'shop', 'a', 'b' (every row)" in notes
    assert "unseen in training, in 'shop' (2 rows: 'west', '-')" in notes
    assert "clipped to a less extreme value: line 3 ('a' is 99999)." in notes
    assert "extrapolated: line 4 ('a' is 45)." in notes
    assert "1 row (from line 6) with every input missing" in notes


def test_a_batch_looks_only_at_its_own_levels(read, monkeypatch):
    read(SHOPS, "shop,a,b\n" + lines("s{n},1,1", 1000))
    sizes, match = [], encoding.match_levels
    monkeypatch.setattr(
        encoding,
        "match_levels",
        lambda texts, known: sizes.append(len(texts)) or match(texts, known),
    )
    read.model.encoder.transform(read.inputs.columns, range(10))
    assert sizes == [10]


def test_a_first_row_that_may_be_data_or_units_needs_a_flag(read):
    new = "shop,a,b\nwest,n.d.,n.d.\n" + "north,11,0.1\n" * 12
    with pytest.raises(InputError, match=r"line 2: .*--annotations skip.*--missing"):
        read(SHOPS, new)
    assert len(read(SHOPS, new, {"missing": ["n.d."]})[0]["a"]) == 13
    assert len(read(SHOPS, new, {"annotations": "skip"})[0]["a"]) == 12


def test_a_second_heading_is_skipped_if_training_had_one(read):
    training = SHOPS.replace("\n", "\nname,kg,m,class\n", 1)
    values, notes = read(training, training)
    assert len(values["a"]) == 40
    assert "(from line 2); if that is data, pass --annotations keep" in notes


@pytest.mark.parametrize("last", ["east", "Total,240,1.2", "# 7,11"])
def test_a_row_that_is_skipped_names_the_flag_that_keeps_it(read, last):
    new = "shop,a,b\n" + "north,20,0.1\n" * 12 + last
    assert "(from line 14); if that is data, pass --annotations keep" in read(SHOPS, new)[1]
    assert len(read(SHOPS, new, {"annotations": "keep"})[0]["a"]) == 13
    assert len(read(SHOPS, new, annotations="keep")[0]["a"]) == 13


def test_whole_numbers_that_repeat_are_no_row_counter(read):
    training = lines("{n},{a},1{a},{y}").replace("p", "0").replace("q", "1")
    with pytest.raises(InputError, match="seem to have shifted"):
        read(training, "11,111,0\n11,112,1\n12,111,1\n")
    assert read(training, "7,11,111\n7,12,111\n8,13,111\n")[0]["column2"] == [11, 12, 13]


@pytest.mark.parametrize(("old", "new"), [(0, 1), (1, 0)])
def test_the_base_of_a_sparse_libsvm_file_may_need_the_flag(read, old, new):
    training = lines(f"{{y}} {old + 1}:{{a}}") + lines(f"{{y}} {old}:{{a}} {old + 2}:{{a}}", 9)
    content = f"p {new}:5 {new + 1}:6 {new + 2}:7\n"
    with pytest.raises(InputError, match="pass --first-index 0 or --first-index 1"):
        read(training, content)
    assert [*read(training, content, {"first_index": new})[0].values()] == [[5], [6], [7]]
    alike = [[0], [5], [6]] if new else [[6], [7], [0]]
    assert [*read(training, content, {"first_index": old})[0].values()] == alike


def test_summer_time_keeps_its_hour_and_a_change_to_utc_gets_a_warning(read):
    training = "t,b,y\n" + lines("1970-01-{a}T06:00+01:00,{a},{y}")
    values, notes = read(training, "t,b\n1970-01-11T06:00+02:00,11\n")
    assert (values["t"], "warning" in notes) == ([10.25], False)
    notes = read(training, "t,b\n1970-01-11T05:00Z,11\n")[1]
    assert "'t' in UTC, and training had it in local time" in notes


@pytest.mark.parametrize(
    ("old", "new", "value"), [("{a}:00:00", "1:00:00", 3600), ("1:{a}:00", "36:00:00", 1.5)]
)
def test_durations_are_read_in_the_unit_of_training(read, old, new, value):
    values, _ = read("t,b,y\n" + lines(old + ",{a},{y}"), f"t,b\n{new},11\n")
    assert values["t"] == [pytest.approx(value)]
