"""The held-out rows are as new to the model as future rows will be."""

import numpy as np
import pandas as pd
import pytest

from randfeat._errors import InputError
from randfeat._tabular.reading.labelled import load_training
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.split import split

rng = np.random.default_rng(0)
#: Every row has a different target, so a test can recognise a row by its target.
FRAME = pd.DataFrame(rng.normal(size=(200, 3)).round(4), columns=["a", "b", "y"])


@pytest.fixture
def hold(tmp_path):
    def hold(frame, test=None, *, index=False, index_label=None, **columns):
        frame.to_csv(tmp_path / "a.csv", index=index, index_label=index_label)
        if test is not None:
            test.to_csv(test := tmp_path / "b.csv", index=False)
        data = load_training(tmp_path / "a.csv", "y", ReadOptions(), None, **columns)
        return split(data, test, 0, ReadOptions())

    return hold


def notes(data):
    return " ".join(data.notes)


@pytest.mark.parametrize("label", [None, False, "Unnamed: 0", "X", "...1", "level_0", "rownames"])
def test_filtered_row_numbers_are_no_input(hold, label):
    data = hold(FRAME[FRAME["a"] > 0], index=True, index_label=label)
    assert data.x_train.shape[1] == 2
    assert "Left out as identifiers" in notes(data)


def test_filtered_row_numbers_with_no_header_are_no_input(tmp_path):
    FRAME[FRAME["a"] > 0].to_csv(tmp_path / "a.csv", header=False)
    data = load_training(tmp_path / "a.csv", "last", ReadOptions(), None)
    assert list(data.columns) == ["column2", "column3"]


def test_repeated_row_numbers_are_no_input_but_a_coordinate_is(hold):
    assert hold(FRAME.set_axis(np.arange(200) % 40), index=True).x_train.shape[1] == 2
    plane = FRAME.set_axis(np.arange(200) * 3).rename(columns={"a": "Y"})
    assert hold(plane, index=True, index_label="X").x_train.shape[1] == 3


def test_a_near_copy_of_the_target_gets_a_warning(hold):
    assert "follows from 'b' alone" in notes(hold(FRAME.assign(b=np.exp(FRAME["y"]).round(1))))
    labels = np.where(FRAME["y"] > 0, "p", "q")
    leak = np.r_[["other"] * 2, np.char.upper(labels[2:])]
    assert "follows from 'b' alone" in notes(hold(FRAME.assign(y=labels, b=leak)))
    assert "warning" not in notes(hold(FRAME.assign(b=FRAME["y"] + FRAME["a"] / 2)))


@pytest.mark.parametrize("rows", [rng.integers(200, size=200), np.arange(1000) % 50])
def test_duplicate_rows_are_held_out_together(hold, rows):
    data = hold(FRAME.iloc[rows].assign(id=np.arange(len(rows))))
    assert not set(data.y_train) & set(data.y_test)
    assert len(data.y_test) / len(rows) == pytest.approx(0.2, abs=0.05)


@pytest.mark.parametrize(
    ("n_others", "count", "is_common"),
    [(200, 20, False), (200, 21, True), (3000, 30, False), (3000, 31, True), (50, 300, True)],
)
def test_a_row_that_fills_over_1_percent_and_20_rows_is_split_like_any(
    hold, n_others, count, is_common
):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(1 + n_others, 3)), columns=[*FRAME])
    data = hold(frame.iloc[[*range(1, 1 + n_others), *[0] * count]])
    assert len(data.y_train) + len(data.y_test) == n_others + count
    assert bool(set(data.y_train) & set(data.y_test)) == is_common
    share = np.isin(data.y_test, data.y_train).mean()
    assert (f"{share:.0%} of the held-out rows equal a" in notes(data)) == (share >= 0.01)


def test_rows_that_are_equal_by_chance_are_split_like_any_others(hold):
    data = hold((FRAME > 0).astype(int))
    assert len(data.y_test) == 40
    assert {*map(tuple, data.x_test)} == {*map(tuple, data.x_train)}


def test_chance_repeats_in_related_columns_are_not_duplicates_but_a_bootstrap_is(hold):
    rng = np.random.default_rng(1)
    cells = 3 * rng.normal(size=(3000, 1)) + rng.normal(size=(3000, 6))
    frame = pd.DataFrame(cells.round(), columns=list("abcdef")).assign(y=lambda f: f["a"] > 0)
    assert 0.02 < frame.duplicated().mean() < 0.1
    assert "equal another" not in notes(hold(frame))
    again = frame.sample(frac=1, replace=True, random_state=0)
    assert "equal another" in notes(hold(again))


def test_inputs_that_occur_with_several_targets_repeat_by_chance(hold):
    shop, rng = np.arange(2000) % 200, np.random.default_rng(1)
    y = (rng.normal(0, 2, 200)[shop] + rng.normal(0, 0.1, 2000)).round(1)
    frame = pd.DataFrame({"shop": [f"s{i}" for i in shop], "y": y})
    assert frame.duplicated().mean() > 0.3
    assert "equal another" not in notes(hold(frame))


def test_a_test_file_with_duplicates_of_training_rows_gets_a_warning(hold):
    assert "50% of the held-out rows equal a training row" in notes(hold(FRAME[:150], FRAME[100:]))
    assert "equal a training row" not in notes(hold(FRAME[:150], FRAME[150:]))


def test_groups_are_held_out_whole_and_are_no_input(hold):
    frame = FRAME.assign(subject_id=[f"S{i % 40}" for i in range(200)])
    assert "--group" in notes(hold(frame))
    data = hold(frame, group="subject_id")
    held = frame["subject_id"][frame["y"].isin(data.y_test)]
    assert (held.nunique(), len(held), data.x_train.shape[1]) == (8, 40, 2)
    trained = frame["subject_id"].drop(held.index)
    assert pd.factorize(data.groups)[0].tolist() == pd.factorize(trained)[0].tolist()


def test_the_latest_rows_are_held_out_with_their_ties(hold):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.permutation(200) // 7, "D")
    data = hold(FRAME.assign(day=days.strftime("%d/%m/%Y")), time="day")
    held = FRAME["y"].isin(data.y_test)
    assert days[held].min() > days[~held].max()
    assert abs(held.sum() - 40) < 4
    assert data.times.argsort(kind="stable").tolist() == days[~held].argsort(kind="stable").tolist()


@pytest.mark.parametrize(
    ("cells", "columns", "message"),
    [
        ([1, 2, 3, None], {"time": "c"}, "line 5, column 'c': '' is missing, and --time"),
        (["p", "q", "r", None], {"group": "c"}, "is missing, and --group"),
        (["p", "q", "r", "s"], {"time": "c"}, "is not a number"),
        (["p"], {"group": "c"}, "three different values"),
        (["p"], {"group": "y"}, "another column than the target"),
    ],
)
def test_an_unusable_group_or_time_is_refused(hold, cells, columns, message):
    with pytest.raises(InputError, match=message):
        hold(FRAME.assign(c=np.resize(cells, 200)), **columns)


@pytest.mark.parametrize("name", ["subject_number", "Patient No.", "participantCode", "speaker"])
def test_a_column_of_subjects_gets_a_warning_and_one_of_their_traits_does_not(hold, name):
    assert "--group" in notes(hold(FRAME.assign(**{name: np.arange(200) % 40})))
    assert "--group" not in notes(hold(FRAME.assign(**{f"{name} age": np.arange(200) % 40})))


def test_a_test_files_groups_count_for_the_interval(hold):
    frame = FRAME.assign(who=np.arange(200) // 10)
    groups = hold(frame[:150], frame[150:], group="who").test_groups
    assert pd.factorize(groups)[0].tolist() == (np.arange(50) // 10).tolist()


def test_times_with_zones_are_ordered_as_instants(hold):
    instants = pd.date_range("2024-01-01", periods=200, freq="min", tz="UTC")
    zones = np.resize(["Asia/Tokyo", "America/Lima"], 200)
    when = [each.tz_convert(zone).isoformat() for each, zone in zip(instants, zones, strict=True)]
    assert hold(FRAME.assign(when=when), time="when").y_test.tolist() == FRAME["y"][160:].tolist()
