"""How cells are parsed, and how the kinds of the columns and the task are detected."""

import os
import re
from datetime import date
from pathlib import Path

import numpy as np
import pytest

from randfeat._errors import InputError
from randfeat._tabular.reading.labelled import load_training
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.split import split

N = 60
NOISE = np.random.default_rng(0).normal(size=N).round(2)


@pytest.fixture
def write(tmp_path):
    """Write columns, each repeated to the same length, with semicolons between them."""

    def write(name="a.csv", rows=N, **columns):
        columns = {"y": ["a", "b"]} | columns
        lines = zip(
            *(np.resize(np.array(v, dtype=str), rows) for v in columns.values()), strict=True
        )
        path = tmp_path / name
        path.write_text("\n".join(map(";".join, [columns, *lines])), encoding="utf-8")
        return path

    return write


def load(path, task=None, **options):
    return load_training(path, "y", ReadOptions(**options), task)


def read_and_split(path, test=None, seed=0, **options):
    return split(load(path, **options), test, seed, ReadOptions(**options))


def first(path, count, **options):
    column = load(path, **options).columns["x"]
    return column.values[column.codes[:count]].tolist()


def day(*parts):
    return (date(*parts) - date(1970, 1, 1)).days


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234", "0.5"], [1.234, 0.5]),
        (["1.234", "0,5"], [1234, 0.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["0.123", "1.234"], [0.123, 1.234]),
        (["1 234 567,5", "1'000"], [1234567.5, 1000]),
        (["12,34,567", "3"], [1234567, 3]),
        (["5%", "12,5 %"], [0.05, 0.125]),
        (["+1", "2-", "1E3", "１２"], [1, -2, 1000, 12]),
        (["01/02/2024", "13/02/2024"], [day(2024, 2, 1), day(2024, 2, 13)]),
        (["01/02/2024", "02/13/2024"], [day(2024, 1, 2), day(2024, 2, 13)]),
        (["01.02.2024", "3.4.1999"], [day(2024, 2, 1), day(1999, 4, 3)]),
        (["13/02/69", "1/2/24 6:00 PM"], [day(1969, 2, 13), day(2024, 2, 1) + 0.75]),
        (["1500-01-01", "9999-12-31"], [day(1500, 1, 1), day(9999, 12, 31)]),
        (["2024-03", "Mar 2023"], [day(2024, 3, 1), day(2023, 3, 1)]),
        (["6:00", "18:00:00"], [0.25, 0.75]),
        (["2024-03-30T06:00+01:00", "1/1/2024 6:00 -0800"], [day(2024, 3, 30) + 0.25, 19723.25]),
        (["09:00-17:00", "10:00-18:00"], ["09:00-17:00", "10:00-18:00"]),
        (["20230131", "19991231.0"], [day(2023, 1, 31), day(1999, 12, 31)]),
        (["20230131", "20230231"], [20230131, 20230231]),
        (["2023Q2", "2024-01-01/2024-01-07"], [day(2023, 4, 1), day(2024, 1, 1)]),
        (["48:00:00", "6:00:00", "1 day, 0:00:00"], [172_800, 21_600, 86_400]),
        (["-1 days +18:00:00", "0 days 12:00:00"], [-21_600, 43_200]),
        (["#win!", "#fail!"], ["#win!", "#fail!"]),
        (["007", "12"], ["007", "12"]),
        (["Ｒｅｄ", " red ", "None", "NA", "A", "a"], ["red", "red", "none", "na", "A", "a"]),
    ],
)
def test_values(write, cells, values):
    assert first(write(x=cells), len(cells)) == values


@pytest.mark.parametrize(
    ("cell", "option", "readings"),
    [
        ("1,234", "decimal", {"point": 1234, "comma": 1.234}),
        ("1.234", "decimal", {"point": 1.234, "comma": 1234}),
        ("01/02/2024", "date_order", {"dmy": day(2024, 2, 1), "mdy": day(2024, 1, 2)}),
        ("01/02/03", "date_order", {"dmy": day(2003, 2, 1), "ymd": day(2001, 2, 3)}),
    ],
)
def test_an_ambiguous_value_needs_an_option(write, cell, option, readings):
    path = write(x=["", cell])
    flag = option.replace("_", "-")
    with pytest.raises(InputError, match=f"line 3, column 'x': '{cell}' .* --{flag}"):
        load(path)
    for choice, value in readings.items():
        assert first(path, 2, **{option: choice})[1] == value


def test_other_columns_settle_an_ambiguous_one(write):
    assert first(write(x=["1.234"], z=["0,5"]), 1) == [1234]
    assert first(write(x=["01/02/2024"], z=["12/31/2024"]), 1) == [day(2024, 1, 2)]


def test_a_stray_word_among_numbers_is_reported_and_can_be_declared_missing(write):
    path = write(x=[*NOISE[:30], "unknown"])
    with pytest.raises(InputError, match="line 32, column 'x': 'unknown' is not a number"):
        load(path)
    assert np.isnan(first(path, 31, missing=["unknown"])[30])
    assert load(path, categorical=["x"]).columns["x"].kind == "category"


def test_a_word_among_a_few_numbers_makes_them_levels_with_a_notice(write):
    data = load(write(x=[1, 2, 3, "many"]))
    assert data.columns["x"].kind == "category"
    assert "read as text, because of 'many'" in " ".join(data.origin.notes)


def test_identifiers_are_left_out_with_a_notice(write):
    spread = np.random.default_rng(0).choice(10**6, N, replace=False)
    names = [f"n{i}" for i in range(N)]
    path = write(name_=names, n=range(N), userId=spread, price=spread, year=range(1950, 1950 + N))
    data = load(path)
    assert list(data.columns) == ["price", "year"]
    assert "identifiers: 'name_', 'n', 'userId'" in " ".join(data.origin.notes)
    assert list(load(path, numeric=["N"], drop=["price"]).columns) == ["n", "year"]


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (["10", "9", "-1"], ("-1", "9", "10")),
        (["01", "1.0", "True", "NA"], ("01", "1.0", "NA", "True")),
        (["EU"] * 9 + ["AS"] * 9 + ["NA"], ("AS", "EU", "NA")),
        (["None", "Mild", "Severe"], ("Mild", "None", "Severe")),
        (["yes", "no", "NA", "?", ""], ("no", "yes")),
        (["0", "1", "NA"], ("0", "1")),
        (["0", "1", "1", "1.0", "+1"], ("0", "1")),
        (["cat"] * 9 + ["dog"] * 9 + ["N/A"], ("cat", "dog")),
        (["0.5", "1.5"], ("0.5", "1.5")),
        (["0.5", "1.5", "2.5"], ()),
        (range(30), ()),
    ],
)
def test_classes_are_spelt_as_in_the_file_and_regression_has_none(write, cells, classes):
    data = load(write(y=list(cells), x=NOISE))
    assert data.schema.classes == classes
    assert data.schema.task == ("classification" if classes else "regression")


def test_the_task_and_the_missing_labels_can_be_overridden(write):
    path = write(y=["1", "2", "NA"], x=NOISE)
    data = load(path, "regression")
    assert data.y.tolist() == [1, 2] * 20
    assert "left out 20 rows with no target" in " ".join(data.origin.notes)
    assert load(path, not_missing=["NA"]).schema.classes == ("1", "2", "NA")


def test_statistics_come_from_the_training_rows_alone(write):
    train = write(x=[1, 2, 3, 10, ""], flag=[0, 0, 1], colour=["red", "red", "blue"])
    test = write("b.csv", 2, colour=["green", ""], flag=[1, ""], x=[20, "?"])
    data = read_and_split(train, test=test)
    mean, deviation = 4, np.std([1, 2, 3, 10])
    expected = [[(20 - mean) / deviation, 0, 1, 0, 0], [(2.5 - mean) / deviation, 1, 0, 0, 1]]
    np.testing.assert_allclose(data.x_test, expected, rtol=1e-6)
    assert data.x_train.dtype == data.x_test.dtype == np.float32


def test_held_out_rows_are_a_fifth_of_each_class_and_shape_no_statistic(write):
    path = write(y=["a"] * 49 + ["b"] * 10 + ["c"], x=np.sin(np.arange(N)))
    data = read_and_split(path, seed=3)
    assert np.bincount(data.y_test).tolist() == [10, 2]
    np.testing.assert_allclose([data.x_train.mean(), data.x_train.std()], [0, 1], atol=1e-6)
    assert not np.array_equal(data.x_test, read_and_split(path, seed=4).x_test)


def test_rare_and_unseen_levels_share_an_input(write):
    levels = [f"c{i}" for i in range(150)] * 6 + ["once"]
    test = write("b.csv", 2, x=["once", "never"])
    data = read_and_split(write(rows=len(levels), x=levels), test=test)
    assert data.x_test.tolist() == [[0] * 150 + [1]] * 2
    assert "rare or unseen in training, in 'x' (2 rows: 'once', 'never')" in " ".join(data.notes)


def test_a_rarely_lit_pixel_is_not_blown_up(write):
    data = read_and_split(write(rows=2000, x=[3] + [0] * 1999), test=write("b.csv", 1, x=[6]))
    assert data.x_train.max() == pytest.approx(1, abs=0.01)  # standardising gives 45
    assert data.x_test.max() == pytest.approx(2, abs=0.01)


def test_a_test_file_may_have_lost_zeros_and_case(write):
    train = write(y=["01", "02"], zip=["007", "012"], member=["True", "False"], on=[0, 1])
    test = write(
        "b.csv", y=["1", "2.0"], ZIP=["7", "12"], Member=["1", "FALSE"], on=["false", "TRUE"]
    )
    data = read_and_split(train, test=test)
    np.testing.assert_array_equal(data.x_test, data.x_train)
    np.testing.assert_array_equal(data.y_test, data.y_train)


def test_a_label_unseen_in_training_follows_the_others(write):
    data = read_and_split(write(x=NOISE), test=write("b.csv", 2, y=["b", "aa"], x=[1]))
    assert (data.classes, data.y_test.tolist()) == (("a", "b", "aa"), [1, 2])


def test_the_publishers_adult_files():
    folder = Path(os.environ.get("RANDFEAT_DATA", "")) / "adult"
    if not (folder / "adult.test").exists():
        pytest.skip("RANDFEAT_DATA does not hold adult")
    training = load_training(folder / "adult.data", "last", ReadOptions(), None)
    data = split(training, folder / "adult.test", 0, ReadOptions())
    assert data.classes == ("<=50K", ">50K")
    assert np.bincount(data.y_train).tolist() == [24720, 7841]
    assert np.bincount(data.y_test).tolist() == [12435, 3846]


def notes_on(path, **options):
    return " ".join(read_and_split(path, **options).notes)


@pytest.mark.parametrize("column", ["x", "y"])
@pytest.mark.parametrize(
    ("values", "code"), [(25 + NOISE, -9999), (1e5 * np.abs(NOISE), -999), (NOISE, 888)]
)
def test_a_number_that_looks_like_a_code_gets_a_note(write, column, values, code):
    path = write(**{"x": NOISE, "y": NOISE[::-1], column: [*[code] * 6, *values[6:]]})
    assert re.search(rf"{code} in '{column}' \(6 rows\).*--missing", notes_on(path))
    assert "a code" not in notes_on(path, missing=[str(code)])


@pytest.mark.parametrize(
    "cells",
    [[0] * 30 + [*(100 + NOISE)], [1, 2, 3, 12], [0, 99], [99] * 5 + [*range(45, 99)], [-1, 0, 1]],
    ids=["zeros", "few values", "two values", "a ceiling", "signs"],
)
def test_ordinary_repeats_look_like_no_code(write, cells):
    assert "a code" not in notes_on(write(x=cells))


@pytest.mark.parametrize("unit", [1, 1000])
def test_unix_time_gets_a_note(write, unit):
    seconds = 1_700_000_000 + 4000 * np.arange(N)
    assert "'x' looks like a time" in notes_on(write(x=seconds * unit))
    assert "like a time" not in notes_on(write(x=1e9 * np.exp(NOISE)))


def test_the_words_that_make_a_measurement_labels_are_named(write):
    assert "'y' is mostly numbers, but has '<1', '>9'" in notes_on(
        write(x=NOISE, y=["<1", ">9", *range(1, 10)])
    )
    with pytest.raises(InputError, match="mostly numbers, but has '<1', '<2'"):
        load(write(x=NOISE, y=["<1", "<2", ">8", ">9", *NOISE]))


def test_na_among_codes_is_a_level_and_a_blank_is_not_it(write):
    train = write(rows=301, x=["", *["US", "US", "EU", "NA"] * 75])
    data = read_and_split(train, test=write("b.csv", 3, x=["NA", "", "US"]))
    assert data.x_test.tolist() == [[0, 1, 0], [0, 0, 1], [0, 0, 1]]
    assert " ".join(data.notes).count("imputed 1 missing value") == 2
    assert "imputed 76 missing values" in notes_on(train, missing=["NA"])


def test_na_among_codes_may_come_back_from_pandas_as_a_blank(write):
    test = write("b.csv", 2, x=["NA", ""])
    data = read_and_split(write(x=["US", "US", "EU", "NA"]), test=test)
    assert data.x_test.tolist() == [[0, 1, 0]] * 2


def test_a_level_of_few_rows_has_its_own_input(write):
    path = write(rows=300, x=[f"shop{i}" for i in range(100)])
    assert len(np.unique(read_and_split(path, test=path).x_train, axis=0)) == 100


def test_numbers_with_a_unit_get_a_note(write):
    assert "the unit in '0.13 kg'" in notes_on(write(x=[f"{x} kg" for x in NOISE], z=NOISE))
    assert "unit" not in notes_on(write(x=[f"{i}{'abc'[i % 3]}" for i in range(20)]))
