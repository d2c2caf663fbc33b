"""Running a single job, and deciding whether its outputs are up to date."""

import errno
import os
import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from support import covtype_config, made, make, plan_of

from randfeat._errors import InputError
from randfeat._files import file_digest
from randfeat._replication.run import internals, lifecycle
from randfeat._replication.run.work import unchanged, work

TABLE = "results/table1.md"
EVERY_RULE = ["generate", "screen", "trials", "collect", "draw"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    make(plan_of(folder), TABLE)
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def rules_run(plan):
    return [job.rule for job in make(plan, TABLE)]


def test_a_new_seed_trains_and_going_back_only_collects(folder):
    before = (folder / TABLE).read_text()
    assert rules_run(plan_of(folder)) == []
    assert rules_run(plan_of(folder, {"seed": 1})) == EVERY_RULE
    assert (folder / TABLE).read_text() != before
    assert rules_run(plan_of(folder)) == ["collect", "draw"]
    assert (folder / TABLE).read_text() == before


@pytest.mark.parametrize(
    ("pattern", "again"),
    [
        ("results/jobs/trials/**/*.csv", ["trials", "collect", "draw"]),
        ("results/provenance.json", ["collect"]),
        ("results/table1.csv", ["draw"]),
        ("results/jobs/receipts/*", EVERY_RULE),
        ("data/sine/*.npz", ["generate"]),
    ],
)
def test_a_file_that_was_cut_short_is_made_anew(folder, pattern, again):
    before = (folder / TABLE).read_text()
    for path in folder.glob(pattern):
        path.write_bytes(path.read_bytes()[:-30])
    assert rules_run(plan_of(folder))[: len(again)] == again
    assert (folder / TABLE).read_text() == before


def test_each_set_in_a_shared_job_is_trained_on_its_own_file_in_data(tmp_path):
    plan = plan_of(tmp_path, {"only": "sine,strips", "pin": "authors"})
    before = made(plan, "trials.csv").set_index("dataset")["accuracy"]
    (file,) = tmp_path.glob("data/sine/seed-0.*.npz")
    sine = dict(np.load(file))
    x, y = sine["x_train"], sine["y_train"]
    assert (x.shape, sine["x_test"].shape) == ((1350, 2), (150, 2))
    np.testing.assert_array_equal(y, x[:, 1] <= np.sin(x[:, 0]))  # so the points are not scaled

    np.savez(file, **sine | {"y_test": 1 - sine["y_test"]})
    (job,) = plan.collect("paper").inputs["trials.csv"]
    work(plan.order(job))
    after = pd.read_csv(tmp_path / plan.keys.outputs(job)[0]).set_index("dataset")["accuracy"]
    assert sorted(after["sine"]) == pytest.approx(sorted(1 - before["sine"]))
    assert sorted(after["strips"]) == sorted(before["strips"])


def test_a_table_drawn_from_other_rows_is_not_current(folder):
    """As when Snakemake is told to skip a rule, or puts an old file back after a failure."""
    plan = plan_of(folder, {"seed": 1})
    work(plan.order(plan.maker_of(TABLE)))
    assert rules_run(plan) == EVERY_RULE


def test_a_job_whose_code_was_edited_leaves_no_receipt(folder):
    plan = plan_of(folder, {"seed": 1})
    order = plan.order(job := plan.maker_of(TABLE))
    with pytest.raises(InputError, match="the code has changed"):
        work(order | {"files": dict.fromkeys(order["files"], "0")})
    assert not plan.is_current(job)


def test_finished_results_are_kept_when_their_data_files_are_gone(tmp_path):
    overrides, content = covtype_config([])
    overrides |= {"only": "covtype", "data_dir": str(tmp_path)}
    assert made(plan_of(tmp_path, overrides), "trials.csv").empty
    (file := tmp_path / "covtype/covtype.data.gz").parent.mkdir()
    file.write_bytes(content)
    rows = made(plan_of(tmp_path, overrides), "trials.csv")
    assert len(rows) == 4
    file.unlink()
    shutil.rmtree(tmp_path / "data")
    assert made(plan_of(tmp_path, overrides), "trials.csv").equals(rows)
    with pytest.raises(InputError, match="finished rows of covtype"):
        make(plan_of(tmp_path, overrides, {"seed": 1}), TABLE)


def test_a_study_that_lacked_a_set_is_in_the_report(tmp_path):
    overrides = covtype_config([])[0] | {"only": "sine,covtype", "data_dir": str(tmp_path)}
    assert set(made(plan_of(tmp_path, overrides), "authors_cells.csv")["dataset"]) == {"sine"}
    report = plan_of(tmp_path, overrides).maker_of("results/report.md")
    assert "authors_cells" in report.arguments["studies"]


@pytest.mark.parametrize("dag", [None, SimpleNamespace(), SimpleNamespace(forcefiles=[])])
def test_a_run_stops_if_essential_snakemake_internals_are_missing(dag):
    with pytest.raises(InputError, match="cannot keep its results current"):
        internals.force(SimpleNamespace(dag=dag), ["a"])
    with pytest.raises(InputError, match="cannot keep its results current"):
        internals.uses_conda(SimpleNamespace())


@pytest.mark.parametrize(("name", "what"), [("mine.py", "the code"), ("t.csv", "the data")])
def test_an_edit_before_or_during_the_work_is_refused_even_if_undone(tmp_path, name, what):
    file = tmp_path / name
    file.write_text("original")
    os.utime(file, (0, 0))
    planned = {str(file): file_digest(file)}
    with unchanged(planned):
        pass
    with pytest.raises(InputError, match=f"{what} has changed"), unchanged(planned):
        file.write_text("edited")
        file.write_text("original")
    file.write_text("edited")
    with pytest.raises(InputError, match=f"{what} has changed"), unchanged(planned):
        pytest.fail("the work began")


@pytest.mark.parametrize("number", [errno.EACCES, errno.EROFS])
def test_a_folder_that_cannot_be_written_is_named(tmp_path, monkeypatch, number):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="cannot be written"):
        patch.setattr(os, "open", refuse)
        lifecycle._lock(tmp_path / "lock")
