"""Crashes, full disks, rivals and absent data."""

import os
import re
import resource
import signal
import time

import pytest
from support import Run, copy_of_checkout, covtype_config, mirror

pytestmark = pytest.mark.slow


def wait_for(process, folder, pattern):
    while not list(folder.glob(pattern)):
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.05)


@pytest.mark.xdist_group("finished")
@pytest.mark.parametrize(
    ("kill", "number"),
    [(os.killpg, signal.SIGINT), (os.killpg, signal.SIGKILL), (os.kill, signal.SIGKILL)],
    ids=["Ctrl-C", "kill -9 of all", "kill -9 that orphans a job"],
)
def test_a_plain_run_resumes_after_a_crash(finished, tmp_path, kill, number):
    run = Run(tmp_path)
    process = run.start(
        start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    wait_for(process, tmp_path, "logs/trials/**/*.log")
    screened = {path: date for path, date in run.job_files().items() if "/screen/" in path}
    kill(process.pid, number)
    assert process.wait() != 0
    assert not (tmp_path / "results/table1.md").exists()
    abandoned = tmp_path / f"results/.trials.{process.pid}.partial.csv"
    abandoned.write_text("half")
    run()
    process.stdout.close()
    assert len(screened) == 1
    assert screened.items() <= run.job_files().items()
    assert run.accuracies("sine") == finished.accuracies("sine")
    assert not abandoned.exists()


@pytest.mark.xdist_group("finished")
def test_a_failing_job_leaves_no_old_table_and_names_its_log(finished, tmp_path):
    run = finished.copy(tmp_path / "run")
    printed = run("--config", "datasets={sine: {log10_rate: 30}}", succeeds=False)
    assert "Every cell of sine with fourier features diverged" in printed
    assert re.search("log: logs/(trials|measure_claims)/sine/", printed)
    assert not list(run.folder.glob("results/*.*")) + list(run.folder.glob("figures/figure1.*"))


def test_a_full_disk_leaves_nothing_that_looks_whole(tmp_path):
    def no_file_over_a_megabyte():  # a write then fails part-way, as on a full disk
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))

    run = Run(tmp_path, {"datasets": {"sine": {"points": 200_000}}})
    printed = run(succeeds=False, preexec_fn=no_file_over_a_megabyte)
    assert "File too large" in printed
    assert "log: logs/prepare/sine/" in printed
    assert not [path for path in tmp_path.glob("data/**/*") if path.is_file()]


def test_code_edited_during_a_run_does_not_pass_for_the_old(tmp_path):
    run = Run(tmp_path / "run", home=copy_of_checkout(tmp_path / "checkout"))
    process = run.start()
    wait_for(process, run.folder, "logs/prepare/*/*.log")
    with (run.home / "src/randfeat/_core/sgd.py").open("a") as source:
        source.write("CHANGED = True\n")
    assert "the code has changed since this run began" in process.communicate()[0]
    assert not run.job_files()


def test_a_second_run_in_the_same_folder_is_refused(tmp_path):
    with mirror({"/covtype.data.gz": ["stall"]}) as (host, _):
        overrides = covtype_config([host + "/{file}"])[0] | {"only": "covtype"}
        run = Run(tmp_path, overrides, local_data=False)
        first = run.start(start_new_session=True)
        try:
            wait_for(first, tmp_path, "logs/download/*/*.log")
            assert "Another run is using" in run(succeeds=False)
            assert run.planned()  # looking is allowed
        finally:
            os.killpg(first.pid, signal.SIGKILL)
            first.communicate()


def test_a_run_with_no_data_at_all_still_reports(tmp_path):
    run = Run(tmp_path, {"only": "adult"})
    assert "are not in the local folder" in run(
        "ablations", "tuned", "sweep", "authors_cells", "report"
    )
    assert "adult,not run,not run" in run.text("table2.csv")
    assert run.text("report.md").count("**undecided**") == 4
    assert not run.job_files()


def test_absent_data_is_marked_and_added_by_the_next_run(tmp_path):
    answers = {}
    with mirror(answers) as (host, asked):
        overrides, content = covtype_config([host + "/first", host + "/{file}"])
        run = Run(tmp_path, overrides, local_data=False)
        printed = run()
        assert "NOT RUN: covtype" in printed
        assert f"put    {tmp_path}/data/covtype/covtype.data.gz" in printed
        assert "covtype,not run,not run" in run.text("table1.csv")
        assert "Not run:** covtype" in run.text("report.md")
        sine = run.job_files()
        assert len(sine) == 4

        printed = run("--until", "download", "--config", "require_all=true", succeeds=False)
        assert "require_all is set" in printed

        answers.update({"/first": [403], "/covtype.data.gz": [content]})
        assert "NOT RUN" not in run()
        assert asked == ["/first", "/covtype.data.gz"] * 3
    assert sine.items() < run.job_files().items()
    assert "not run" not in run.text("table1.csv")

    # Finished work outlives the data, and a move of the data.
    (tmp_path / "data").rename(tmp_path / "moved")
    assert "Nothing to be done" in run()
    assert run.training("--config", "data_dir=moved") == set()

    finished = run.job_files()
    run.environment["RANDFEAT_DATA"] = str(tmp_path / "results")
    assert "NOT RUN: covtype" in run("--config", "only=covtype", "trials=3")
    assert run.job_files() == finished
    run.environment["RANDFEAT_DATA"] = ""

    (tmp_path / "data/covtype").mkdir(parents=True)
    (tmp_path / "data/covtype/covtype.data.gz").write_text("<html>")
    assert "covtype.data.gz has the wrong checksum" in run(succeeds=False)
