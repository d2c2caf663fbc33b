"""Crashes, concurrent runs and unavailable data."""

import os
import shutil
import signal
import time

import pandas as pd
import pytest
from support import REPO, Run, covtype_config, merge, mirror

pytestmark = pytest.mark.slow
RELEASED = REPO / "tests/released"


def wait_for(process, folder, pattern):
    while not list(folder.glob(pattern)):
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.05)


def start(run, *arguments):
    """Start `run` in a new process group in which Ctrl-C (SIGINT) has its default effect."""
    return run.start(
        *arguments,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@pytest.mark.xdist_group("finished")
def test_crashes_lose_nothing_and_a_plain_run_resumes(finished, tmp_path):
    """The run uses one core, in a folder that holds results of the first release."""
    shutil.copytree(RELEASED / "results", tmp_path / "results")
    run = Run(tmp_path, {"only": "sine,strips"})
    before = run.shown()

    def crash(kill, number, at):
        process = start(run, "collect", "--cores", "1")
        wait_for(process, tmp_path, at)
        kill(process.pid, number)
        assert process.wait() != 0
        assert run.shown() == before
        return process

    crash(os.killpg, signal.SIGINT, "logs/screen/**/*.log").communicate()
    shutil.rmtree(tmp_path / "logs")
    crash(os.killpg, signal.SIGKILL, "logs/screen/**/*.log").communicate()
    parent = crash(os.kill, signal.SIGKILL, "logs/trials/**/*.log")  # its job lives on
    searched = {path: rows for path, rows in run.trained().items() if "/screen/" in path}
    abandoned = tmp_path / f"results/.trials.{parent.pid}.partial.csv"
    abandoned.write_text("half")
    run("collect")
    parent.communicate()
    assert len(searched) == 1
    assert searched.items() <= run.trained().items()
    assert run.accuracies("sine") == finished.accuracies("sine")
    assert not abandoned.exists()


def test_during_a_run_a_dry_run_is_allowed_and_a_second_run_is_not(tmp_path):
    shutil.copytree(RELEASED / "results", tmp_path / "results")
    with mirror({"/covtype.data.gz": ["stall"]}) as (host, _):
        overrides = covtype_config([host + "/{file}"])[0] | {"only": "covtype"}
        run = Run(tmp_path, overrides | {"download": {"retries": 100}}, local_data=False)
        before, first = run.shown(), start(run)
        try:
            wait_for(first, tmp_path, "logs/download/*/*.log")
            assert "Another run is using" in run(succeeds=False)
            assert "results/trials.csv" in run("--summary")
            assert run.planned()
            assert first.poll() is None
        finally:
            os.killpg(first.pid, signal.SIGKILL)
            first.communicate()
    assert run.shown() == before


def test_a_run_with_no_data_at_all_still_reports(tmp_path):
    run = Run(tmp_path, {"only": "adult", "require_all": True})
    printed = run(succeeds=False)
    assert "are not in the local folder" in printed
    assert "require_all is set" in printed
    assert "adult,not run,not run" in run.text("table2.csv")
    assert "Not run:** adult" in run.text("report.md")
    assert list(run.table("verdicts.csv")["verdict"]) == ["not judged"] * 4
    assert not run.trained()


def test_the_next_run_adds_a_missing_data_set_and_its_results_outlive_its_files(tmp_path):
    answers = {}
    with mirror(answers) as (host, asked):
        overrides, content = covtype_config([host + "/first", host + "/{file}"])
        larger = {"datasets": {"covtype": {"n_features": 400}}, "cache_mb": 1}
        run = Run(tmp_path, merge(overrides, larger), local_data=False)
        printed = run("results/trials.csv")
        assert "NOT RUN: covtype" in printed
        assert f"put    {tmp_path}/data/covtype/covtype.data.gz" in printed
        assert set(run.table("trials.csv")["dataset"]) == {"sine"}
        sine = {path: rows for path, rows in run.trained().items() if "/sine/" in path}

        answers.update({"/first": [403], "/covtype.data.gz": [content]})
        assert "NOT RUN" not in run("results/trials.csv")
        assert asked == ["/first", "/covtype.data.gz"] * 2
        assert sine.items() < run.trained().items()
        shutil.rmtree(tmp_path / "data/jobs")
        assert "Nothing to be done" in run("results/trials.csv")
        assert_rows_as_first_released(run)

        # The files are away, and another seed needs them. A local folder stands for the network.
        before = run.shown()
        shutil.rmtree(tmp_path / "data/covtype")
        run.environment["RANDFEAT_DATA"] = str(tmp_path)
        printed = run("collect", "--config", "only=covtype", "seed=1", succeeds=False)
        assert "finished rows of covtype" in printed
        assert "NOT RUN: covtype" in printed
        assert run.shown() == before
        assert len(asked) == 4


def assert_rows_as_first_released(run):
    """Check that the accuracies of `run` match those stored from the first release.

    The run covers two classes with cached features, and seven classes with features computed for
    each batch. Another processor rounds differently, which may change a few predictions.
    """
    for name in ("screen.csv", "trials.csv"):
        promised, ours = pd.read_csv(RELEASED / name), run.table(name)
        assert list(ours)[: promised.shape[1]] == list(promised)
        pd.testing.assert_frame_equal(ours.iloc[:, :5], promised.iloc[:, :5])
        differences = (ours["accuracy"] - promised["accuracy"]).abs()
        assert differences.median() == 0
        assert differences.max() < 0.02


def test_a_broken_family_is_named_before_any_training(tmp_path):
    source = (REPO / "examples/own-method/mine.py").read_text(encoding="utf-8")
    (tmp_path / "mine.py").write_text(source.replace("tf.tanh(z)", "z.numpy()"), encoding="utf-8")
    run = Run(tmp_path, {"families": {"mine": "mine.py:Tanh"}, "methods": "relu,mine"})
    assert "cannot compile the activation of the family Tanh" in run(succeeds=False)
    assert not (tmp_path / "logs/screen").exists()


@pytest.mark.parametrize("submit", ["sh", "false"], ids=["the job fails", "it never starts"])
def test_a_forced_job_that_fails_on_a_cluster_leaves_the_finished_file(tmp_path, submit):
    """This executor starts a second Snakemake for the job, as a cluster does, on this machine."""
    pytest.importorskip("snakemake_executor_plugin_cluster_sync")
    source = (REPO / "examples/own-method/mine.py").read_text(encoding="utf-8")
    failing = "import os\nassert not os.environ.get('FAIL')\n"
    (tmp_path / "mine.py").write_text(source + failing, encoding="utf-8")
    own = {"families": {"mine": "mine.py:Tanh"}, "methods": "mine"}
    run = Run(tmp_path, own | {"pin": {"sine": {"mine": [0, 1]}}})
    run("collect")
    before = run.trained()

    run.environment["FAIL"] = "1"
    cluster = ["--executor", "cluster-sync", "--cluster-sync-submit-cmd", submit, "--jobs", "1"]
    printed = run("collect", *cluster, "--forcerun", "trials", succeeds=False)
    assert "Error in rule trials" in printed
    assert run.trained() == before
    assert "Nothing to be done" in run("collect")
