"""One finished run of the real `snakemake`, and what a change to it does and does not rerun."""

import json
import os
import re
import shutil

import pytest
from support import REPO, copy_of_checkout, parent_workflow

from randfeat._cli import main
from randfeat._machine import usable_cpus
from randfeat._replication.protocol.settings import SCREEN, TRIALS

# One worker makes the shared run and takes all of these.
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("finished")]


def test_the_paper_s_outputs(finished):
    screen, trials = finished.table("screen.csv"), finished.table("trials.csv")
    assert (list(screen), len(screen)) == (SCREEN, 2 * 2 * 4 * 2)
    assert (list(trials), len(trials)) == (TRIALS, 2 * 2 * 2)
    for (name, method), rows in trials.groupby(["dataset", "method"]):
        own = screen[(screen.dataset == name) & (screen.method == method)]
        best = own.groupby(["log10_gamma", "log10_rate"]).accuracy.mean().idxmax()
        assert set(zip(rows.log10_gamma, rows.log10_rate, strict=True)) == {best}
        entry = f"{rows.accuracy.mean():.3f}({rows.accuracy.std(ddof=0):.3f})"
        for text in (
            finished.printed,
            *(finished.text(f"table1.{s}") for s in ("csv", "md", "tex")),
        ):
            assert entry in text
    for name in ("figure1", "figure2"):
        assert (finished.folder / f"figures/{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (finished.folder / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
    record = json.loads(finished.text("provenance.json"))
    assert (record["seed"], record["threads"], record["config"]["folds"]) == (0, 1, 2)
    assert "lies on the grid's edge" in finished.printed
    assert str(finished.folder / "results") in finished.printed
    assert record["versions"]["scipy"]
    assert "another seed" not in finished.printed
    assert list(finished.table("verdicts.csv")["claim"]) == [1, 2, 3, 4]
    assert "Claim 1" not in finished.printed  # since these settings are not the paper's
    assert set(finished.table("more_trials.csv")["trial"]) == {2, 3}
    assert "## Accuracy against size" in finished.text("report.md")
    record = json.loads(finished.text("provenance/sweep.json"))
    assert (record["datasets"], record["config"]["sweep"]["n_features"]) == (
        ["sine", "strips"],
        [5],
    )


def test_a_pipe_gets_a_line_for_each_finished_job_and_the_logs_keep_the_rest(finished):
    lines = re.findall(r"^\[ *(\d+)%.*\] (.*): done in", finished.printed, re.M)
    assert "screen sine+strips fourier+relu" in [title for _, title in lines]
    assert lines[-1][0] == "100"
    assert "rule screen:" not in finished.printed
    assert "rule screen:" in snakemake_log(finished)
    log = next(finished.folder.glob("logs/screen/**/*.log")).read_text()
    assert "Searching bandwidths: 4 of 8" in log


def test_a_replay_on_one_core_takes_the_sum_of_the_jobs(finished, monkeypatch):
    monkeypatch.syspath_prepend(REPO)
    from benchmarks.replay import summary

    assert "1.00 × an even share" in summary(finished.folder, cores=1)


def snakemake_log(run):
    return min(run.folder.glob(".snakemake/log/*.log")).read_text()


def test_no_more_heavy_jobs_than_cpus(finished):
    assert int(re.search(r"Provided.*local_cpus\D*(\d+)", finished.printed)[1]) == usable_cpus()
    assert "local_mb" in re.search("Provided resources.*", finished.printed)[0]
    running = most = 0
    heavy = "(generate|prepare|screen|trials|run_study)"
    for line in snakemake_log(finished).splitlines():
        running += bool(re.match(f"localrule {heavy}:", line))
        running -= bool(re.match(f"Finished jobid.*Rule: {heavy}", line))
        most = max(most, running)
    assert 1 <= most <= usable_cpus()


def test_new_dates_and_plotting_edits_retrain_nothing_and_solver_edits_retrain_all(
    finished, tmp_path
):
    run = finished.copy(tmp_path / "run", home=copy_of_checkout(tmp_path / "checkout"))
    for path in [*run.home.rglob("*"), *run.folder.glob("results/jobs/screen/**/*.csv")]:
        os.utime(path, (2**33, 2**33))
    shutil.rmtree(run.folder / ".snakemake")
    assert "Nothing to be done" in run()

    def planned_after_editing(*files):
        for file in files:
            with (run.home / "src/randfeat" / file).open("a") as source:
                source.write("CHANGED = True\n")
        return run.planned()

    planned = planned_after_editing("_escape.py", "_replication/studies/paper/figures.py")
    assert "figures/figure1.png" in planned
    assert not [path for path in planned if "/jobs/" in path]
    planned = planned_after_editing("_core/sgd.py")
    assert {p.split("/")[2] for p in planned if "/jobs/" in p} == {"screen", "trials", "verdicts"}
    assert "figures/sweep.png" not in planned  # so the report leaves that study out


def test_a_copy_without_snakemake_s_records_follows_the_seed(finished, tmp_path, capsys):
    run = finished.copy(tmp_path / "run")
    shutil.rmtree(run.folder / ".snakemake")
    printed = run("results/table1.csv", "--config", "seed=1", "only=sine", "pin=authors")
    assert run.table("screen.csv").empty
    assert run.table("trials.csv")["log10_rate"].tolist() == [1.5, 1.5, 2, 2]
    assert "strips" not in run.text("table1.md")
    stale = re.search("Not asked for, and from another seed.*", printed)[0]
    assert all(name in stale for name in ("figures/figure1", "results/report", "results/sweep"))
    assert "table1" not in stale
    assert "The report is" not in printed

    done = run.trained()
    run("results/trials.csv")  # going back is free
    assert run.trained() == done
    assert run.text("trials.csv") == finished.text("trials.csv")
    assert main(["verify", str(run.folder), "--against", str(finished.folder)]) == 0
    assert capsys.readouterr().out.count("identical") == 4


def test_deleting_all_output_leaves_nothing_trained(finished, tmp_path):
    run = finished.copy(tmp_path / "run")
    run("--delete-all-output")
    assert run.trained() == run.shown() == {}


def test_as_a_module_forcing_trains_and_the_parent_s_rules_are_still_watched(finished, tmp_path):
    inner = finished.copy(tmp_path / "inner")
    shutil.copytree(REPO / "profiles/default", tmp_path / "profiles/default")
    rules = """
rule sweep:
    default_target: True
    input: "inner/results/trials.csv"
    output: "mine.txt"
    shell: "echo {} > {{output}}"

onstart:
    randfeat.onstart()
"""
    (trials,) = (path for path in finished.trained() if re.search("/trials/.*/1of1", path))
    parent_workflow(tmp_path, rules.format("old"), finished.overrides)("--forcerun", "rf_trials")
    before = finished.trained()
    assert {path for path, rows in inner.trained().items() if rows != before[path]} == {trials}
    assert inner.text("trials.csv") != finished.text("trials.csv")
    assert inner.accuracies("sine") == finished.accuracies("sine")

    # `sweep` is the parent's own rule here, and `rf_tuned` is ours.
    parent = parent_workflow(tmp_path, rules.format("new"), finished.overrides | {"sweep": {}})
    printed = parent("sweep", "rf_tuned", "rf_report", "--dry-run")
    assert "inner/results/tuned.csv" in re.search(r"rule rf_write_report:\n(.*)", printed)[1]
    assert re.search("output: mine.txt\n.*\n.*Code has changed", printed)
    assert not re.search("sweep.csv|rule rf_trials|rule rf_collect:", printed)


def test_a_failed_write_or_a_touch_does_not_make_old_results_look_current(finished, tmp_path):
    # Another order of the methods asks for new tables, and the disk fills up as they are written.
    run = finished.copy(tmp_path / "run")
    run.overrides = run.overrides | {"methods": "relu,fourier"}
    (tmp_path / "sitecustomize.py").write_text(FULL_DISK)
    plain = run.environment
    run.environment = plain | {"PYTHONPATH": f"{tmp_path}:{plain.get('PYTHONPATH', '')}"}
    printed = run("results/table1.md", succeeds=False)
    assert "No space left on device" in printed
    assert "log: logs/collect.log" in printed
    assert "Traceback" not in printed
    assert run.shown() == finished.shown()

    run.environment = plain
    run("results/table1.md", "--touch")
    assert run.shown() == finished.shown()
    run("results/table1.md")
    assert run.text("table1.csv").startswith("dataset,ReLU,Fourier")
    assert run.trained() == finished.trained()


FULL_DISK = """
import errno, os, sys

def refuse(event, details):
    if event == "open" and ".provenance." in str(details[0]):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

sys.addaudithook(refuse)
"""
HOSTILE = """
import errno, fcntl, os

def flock(*_):
    raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))

fcntl.flock = flock
"""


def test_it_draws_the_same_wherever_it_runs(finished, tmp_path):
    """A notebook, a matplotlibrc, no flock, ASCII, a clock set back, and results/ as a link."""
    run = finished.copy(tmp_path / "run")
    (tmp_path / "sitecustomize.py").write_text(HOSTILE)
    (tmp_path / "matplotlibrc").write_text("text.usetex: True\naxes.facecolor: black\n")
    run.environment |= {
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "MATPLOTLIBRC": str(tmp_path / "matplotlibrc"),
        "PYTHONIOENCODING": "ascii",
        "PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")]),
    }
    for path in run.folder.rglob("*"):
        os.utime(path, (2**33, 2**33))
    (run.folder / "results").rename(tmp_path / "scratch")
    (run.folder / "results").symlink_to(tmp_path / "scratch")
    (run.folder / "figures/figure1.png").unlink()
    printed = run("results/report.md")
    assert "cannot be locked" in printed
    assert run.shown() == finished.shown() | {"results/report.md": run.shown()["results/report.md"]}
    links = re.findall(r"!\[.*\]\((.*)\)", run.text("report.md"))
    assert len(links) == 6
    assert all((run.folder / "results" / link).is_file() for link in links)


def test_snakemake_s_own_report_has_the_captions(finished, tmp_path):
    finished("--report", str(tmp_path / "report.html"))
    assert "A band spans the lowest" in (tmp_path / "report.html").read_text()
