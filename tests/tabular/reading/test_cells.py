"""No cell loses its meaning on the way to the matrix."""

import bz2
import io
import zipfile
from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest

from randfeat._errors import InputError
from randfeat._tabular.reading.labelled import load_training
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.split import split

N = 240
rng = np.random.default_rng(0)
EVEN, NOISE = rng.uniform(0, 10, N).round(2), rng.normal(size=N).round(2)


@pytest.fixture
def write(tmp_path):
    def write(name="a.csv", rows=N, **columns):
        columns = columns | {"y": columns.get("y", ["a", "b"])}
        frame = pd.DataFrame({name: np.resize(cells, rows) for name, cells in columns.items()})
        frame.to_csv(tmp_path / name, index=False, sep=";")
        return tmp_path / name

    return write


def values(path, name="x", **options):
    column = load_training(path, "y", ReadOptions(**options), None).columns[name]
    return column.values[column.codes]


def encoded(path, test=None, **options):
    options = ReadOptions(**options)
    return split(load_training(path, "y", options, None), test or path, 0, options)


def distinct_rows(x):
    return len(np.unique(x, axis=0))


@pytest.mark.parametrize("code", ["-200", "-200.0", "-200,0"])
@pytest.mark.parametrize("cells", [["-200", "1.5"], ["-200.00", "1.5"], ["-200,0", "1,5"]])
def test_a_missing_code_is_matched_as_a_number(write, code, cells):
    np.testing.assert_array_equal(values(write(x=cells), missing=[code])[:2], [np.nan, 1.5])


def test_a_missing_code_spares_a_value_that_only_looks_like_it_and_says_so(write):
    path = write(x=["9.999", "1.5"])
    assert values(path, missing=["9999"])[0] == 9.999
    assert "--missing '9999' matches no cell" in " ".join(encoded(path, missing=["9999"]).notes)


def test_a_missing_code_is_matched_in_the_target(write):
    assert len(encoded(write(x=NOISE, y=[*EVEN[1:], -9.0]), missing=["-9"]).y_train) == N - 1


def test_common_spellings_of_a_missing_value_stay_apart_and_rare_ones_join(write):
    x = encoded(write(x=["null", *["EU", "NA", "", "N/A"] * 60])).x_train
    assert distinct_rows(x) == 4
    np.testing.assert_array_equal(x[0], x[3])


def test_a_lone_spelling_of_a_missing_value_matches_a_blank(write):
    data = encoded(write(x=["p", "q", "NA"]), write("b.csv", x=["p", "q", ""]))
    np.testing.assert_array_equal(data.x_test, data.x_train)


def test_one_or_blank_is_a_flag(write):
    data = encoded(write(x=["1", ""]), write("b.csv", 4, x=["1", "", "0", "yes"]))
    assert data.x_test.ravel().tolist() == [1, 0, 0, 1]


def test_a_blank_number_differs_from_the_median(write):
    assert distinct_rows(encoded(write(x=["1", "2", "3", ""])).x_train) == 4


@pytest.mark.parametrize("old", [["1", "0"], ["True", "False"], ["Y", "N"]])
@pytest.mark.parametrize("new", [["1.0", "0.0"], ["yes", "no"], ["t", "f"], ["WAHR", "FALSCH"]])
def test_true_and_false_may_be_spelt_otherwise(write, old, new):
    data = encoded(write(x=old, y=old), write("b.csv", x=new, y=new))
    np.testing.assert_array_equal(data.x_test, data.x_train)
    np.testing.assert_array_equal(data.y_test, data.y_train)


def test_true_and_false_may_be_spelt_in_several_ways_at_once(write):
    mixed = ["TRUE", "no", "Y", "false", "yes", "0"]
    data = encoded(write(x=mixed, y=mixed))
    assert distinct_rows(data.x_train) == len(data.classes) == 2


def test_other_letters_are_not_true_or_false(write):
    assert not encoded(write(x=["M", "F"]), write("b.csv", x=["0"])).x_test.any()
    with pytest.raises(InputError, match="'n' is not a number"):
        encoded(write(x=EVEN), write("b.csv", x=["n"]))


def test_a_date_gives_its_calendar_parts(write):
    moments = pd.date_range("2023-01-02", periods=900, freq="29h")
    x = encoded(write(rows=900, x=moments.strftime("%Y-%m-%d %H:%M"))).x_train
    ranks = pd.DataFrame(x.round(4)).rank().to_numpy().T.tolist()
    weekdays = [moments.day_of_week == day for day in range(7)]
    for part in (moments.hour, *weekdays, moments.day, 100 * moments.month + moments.day):
        assert pd.Series(part).rank().tolist() in ranks


@pytest.mark.parametrize("step", ["7D", "MS"])
def test_a_part_that_never_varies_or_repeats_is_no_input(write, step):
    days = pd.date_range("2023-01-02", periods=8, freq=step).strftime("%Y-%m-%d")
    assert encoded(write(x=days)).x_train.shape[1] == 1


def test_hundreds_of_common_levels_get_an_input_each(write):
    assert distinct_rows(encoded(write(rows=2000, x=[f"s{i}" for i in range(200)])).x_train) == 200


def test_parquet_categories_may_be_numbers(tmp_path):
    codes = pd.Categorical(np.resize([10, 20, 30], N))
    pd.DataFrame({"x": codes, "y": pd.Categorical(np.arange(N) % 30)}).to_parquet(tmp_path / "a")
    data = encoded(tmp_path / "a")
    assert data.x_train[:3].tolist() == np.eye(3).tolist()
    assert len(data.classes) == 30


def sheet_of(*top):
    book = openpyxl.Workbook()
    for row in (*top, ["x", "z", "y"], *([i // 10, NOISE[i], "ab"[i % 2]] for i in range(20))):
        book.active.append(row)
    return book, book.active


def test_a_merged_cell_fills_its_rows_and_a_merged_title_is_a_title(tmp_path):
    book, sheet = sheet_of(["Plots"])
    for span in ("A1:C1", "A3:A12", "A13:A22"):
        sheet.merge_cells(span)
    book.save(tmp_path / "a")
    assert values(tmp_path / "a").tolist() == [0] * 10 + [1] * 10


@pytest.mark.parametrize("stored", [b"<v />", b"<v>0</v>"], ids=["openpyxl", "XlsxWriter"])
def test_a_formula_without_a_value_is_refused_unless_it_is_unused(tmp_path, stored):
    book, sheet = sheet_of()
    sheet["A3"] = "=B3*2"
    book.save(buffer := io.BytesIO())
    with zipfile.ZipFile(buffer) as old, zipfile.ZipFile(tmp_path / "a", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<v />", stored))
    with pytest.raises(InputError, match=r"row 3, column 'x'.* never calculated"):
        values(tmp_path / "a")
    assert values(tmp_path / "a", "z", drop=["x"]).tolist() == NOISE[:20].tolist()


def test_a_stray_cell_is_named(tmp_path):
    book, sheet = sheet_of()
    sheet["XFD20000"] = "x"
    book.save(tmp_path / "a")
    with pytest.raises(InputError, match="XFD20000 lies far outside"):
        values(tmp_path / "a")


def test_libsvm_with_very_long_lines_or_a_stray_index(tmp_path):
    pairs = " ".join(f"{i}:0.{'5' * 30_000}" for i in range(2, 12))
    text = "".join(f"{i % 2} 1:{NOISE[i]} {pairs}\n" for i in range(12))
    (tmp_path / "a").write_text(text + "1 1:1 90000:1\n")
    data = load_training(tmp_path / "a", None, ReadOptions(), None)
    assert (len(data.y), len(data.columns)) == (13, 12)


def test_a_zip_gives_its_one_table_or_lists_its_members(write, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("README.txt", "a, b\n")
        archive.write(write(x=NOISE), "data/a.csv")
    assert values(tmp_path / "a.zip").tolist() == NOISE.tolist()
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
        archive.writestr("b.csv", "")
    with pytest.raises(InputError, match=r"holds 'data/a\.csv', 'b\.csv'"):
        values(tmp_path / "a.zip")


def test_bzip2_at_any_level(write, tmp_path):
    (tmp_path / "packed").write_bytes(bz2.compress(write(x=NOISE).read_bytes(), 1))
    assert values(tmp_path / "packed").tolist() == NOISE.tolist()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("word", ["°c", "±é", "“q”"])
def test_symbols_survive_each_encoding(tmp_path, encoding, word):
    (tmp_path / "a").write_bytes(("x,y\n" + f"{word},a\nb,b\n" * 6).encode(encoding))
    assert values(tmp_path / "a")[0] == word


@pytest.mark.parametrize("outliers", [[99999], [-999, 500, 1e12], [999] * 8])
def test_a_few_outliers_are_named_and_clipped(write, outliers):
    data = encoded(write(x=[*outliers, *EVEN[len(outliers) :]], z=NOISE, y=np.sin(EVEN)))
    assert data.x_train[len(outliers) :, 0].std() > 0.5
    assert np.abs(data.x_train[:, 0]).max() < 8
    assert f"line 2 ('x' is {outliers[0]})" in " ".join(data.notes)


def test_an_outlying_target_is_named_and_left_as_written(write):
    data = encoded(write(x=NOISE, y=[99999, *EVEN[1:]]))
    assert data.y_train.max() == data.y_test.max() == 99999
    assert "line 2 ('y' is 99999)" in " ".join(data.notes)


def test_a_small_group_of_large_values_is_kept(write):
    x = np.r_[200:300:15, EVEN[7:]]
    data = encoded(write(x=x, y=3 * x + NOISE))
    np.testing.assert_allclose(data.x_train[:, 0], (x - x.mean()) / x.std(), atol=1e-5)
    np.testing.assert_allclose(data.y_train, 3 * x + NOISE)


def test_a_trend_may_go_on_beyond_the_training_range(write):
    data = encoded(write(x=EVEN), write("b.csv", 2, x=[-8, 20]))
    np.testing.assert_allclose(data.x_test[:, 0] * EVEN.std() + EVEN.mean(), [-8, 20], atol=1e-4)


def test_a_workbooks_durations_errors_and_escapes(tmp_path):
    book, sheet = sheet_of()
    for row in range(2, 22):
        sheet[f"A{row}"] = timedelta(hours=3 * row)
        sheet[f"B{row}"] = "north_x000D_" if row % 2 else "a_x000D_\nb"
    sheet["A21"], sheet["B1"] = "#CALC!", "z_x000D_"
    book.save(tmp_path / "a")
    np.testing.assert_allclose(values(tmp_path / "a"), [*(3 * 3600 * np.arange(2, 21)), np.nan])
    assert set(values(tmp_path / "a", "z")) == {"north", "a b"}


@pytest.mark.parametrize("frequency", ["W", "M", "Q"])
def test_periods_are_their_first_days(tmp_path, frequency):
    periods = pd.Series(pd.period_range("2015-01-05", periods=20, freq=frequency)).shift()
    pd.DataFrame({"x": periods, "y": NOISE[:20]}).to_parquet(tmp_path / "a")
    days = (periods.dt.start_time - pd.Timestamp(0)).dt.days
    np.testing.assert_array_equal(values(tmp_path / "a"), days)


def test_yearly_periods_are_no_row_counter(tmp_path):
    years = pd.period_range("1800", periods=N, freq="Y")
    pd.DataFrame({"fiscal": years, "z": EVEN, "y": NOISE}).to_parquet(tmp_path / "a")
    assert values(tmp_path / "a", "fiscal").tolist() == years.year.tolist()
