"""One finished run of every study, and what a change to it does and does not rerun."""

import json
import os
import re
import resource
import shutil

import pytest
from support import REPO, copy_of_checkout

from randfeat._cli import main
from randfeat._errors import InputError
from randfeat._machine import usable_cpus
from randfeat._run.report import publish
from randfeat._studies.folder import RunFolder
from randfeat._studies.paper.settings import SCREEN, TRIALS
from randfeat._studies.registry import STUDIES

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
        cell = f"{rows.accuracy.mean():.3f}({rows.accuracy.std(ddof=0):.3f})"
        for text in (
            finished.printed,
            *(finished.text(f"table1.{s}") for s in ("csv", "md", "tex")),
        ):
            assert cell in text
    for name in ("figure1", "figure2"):
        assert (finished.folder / f"figures/{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (finished.folder / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
    record = json.loads(finished.text("provenance.json"))
    assert (record["seed"], record["threads"], record["config"]["folds"]) == (0, 1, 2)
    assert "lies on the grid's edge" in finished.printed
    assert str(finished.folder / "results") in finished.printed
    assert "Out of date" not in finished.printed
    verdicts = finished.table("verdicts.csv")
    assert list(verdicts["claim"]) == [1, 2, 3, 4]
    for row in verdicts.itertuples():
        assert f"Claim {row.claim}: {row.verdict}." in finished.printed.partition("Table 1")[2]
    assert set(finished.table("more_trials.csv")["trial"]) == {2, 3}


def test_the_further_studies_outputs(finished):
    report, trials = finished.text("report.md"), finished.table("trials.csv")
    for section in ("At the authors' cells", "Accuracy against size", "Ablations", "The theorems"):
        assert f"## {section}" in report
    assert "| ReLU | zero start |" in report
    assert "Left out" not in report
    for link in re.findall(r"!\[.*\]\((.*)\)", report):
        assert (finished.folder / "results" / link).is_file()
    seeds = finished.table("seeds.csv").query("seed == 0").sort_values(["method", "trial"])
    assert list(seeds.accuracy) == finished.accuracies("sine")[1]
    baseline = finished.table("ablations.csv").query("variant == 'protocol'")
    assert len(baseline.merge(trials)) == len(baseline) == 4
    sweep = finished.table("sweep.csv")
    assert list(sweep) == [*trials, "n_features", "train_rows"]
    assert set(zip(sweep.n_features, sweep.train_rows, strict=True)) == {(5, 1350), (20, 600)}
    assert len(sweep[["dataset", "method", "log10_gamma", "log10_rate"]].drop_duplicates()) == 4
    assert finished.table("tuned.csv")["accuracy"].min() > 0.9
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
    assert "Screening bandwidths: 4 of 8" in log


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
    for line in snakemake_log(finished).splitlines():
        running += bool(re.match(r"localrule (prepare|screen|trials|run_study):", line))
        running -= bool(re.match(r"Finished jobid.*Rule: (prepare|screen|trials|run_study)", line))
        most = max(most, running)
    assert 1 <= most <= usable_cpus()


def test_dates_and_the_data_play_no_part_and_drawing_code_trains_nothing(finished, tmp_path):
    run = finished.copy(tmp_path / "run", home=copy_of_checkout(tmp_path / "checkout"))
    for path in run.home.rglob("*"):
        os.utime(path, (2**33, 2**33))
    shutil.rmtree(run.folder / "data")
    printed = run()
    assert "Nothing to be done" in printed
    assert "Out of date" not in printed
    with (run.home / "src/randfeat/_studies/paper/figures.py").open("a") as source:
        source.write("CHANGED = True\n")
    planned = run.planned()
    assert "figures/figure1.png" in planned
    assert not [path for path in planned if "/jobs/" in path]


def test_a_figure_s_style_redraws_the_figures_and_nothing_else(finished):
    planned = finished.planned("--config", "figures={width: 5.5}")
    assert {"figures/figure1.png", "figures/sweep.png", "results/report.html"} <= planned
    assert {path for path in planned if path.startswith("results/")} <= {
        "results/report.html",
        *(
            study.summary_files[0]
            for study in STUDIES.values()
            if study.summaries and study.figures
        ),
    } - {"results/table1.csv"}


def test_a_new_seed_for_one_file_names_the_rest_and_going_back_is_free(finished, tmp_path, capsys):
    run, changed = finished.copy(tmp_path / "run"), ("--config", "seed=1", "only=sine")
    printed = run("results/table1.csv", *changed, "pin=authors")
    assert run.table("screen.csv").empty
    assert run.table("trials.csv")["log10_rate"].tolist() == [1.5, 1.5, 2, 2]
    assert "strips" not in run.text("table1.md")
    stale = printed.splitlines()[-2]
    assert all(name in stale for name in ("figures/figure1", "results/report", "results/sweep"))
    assert "table1" not in stale
    assert run.shown()["figures/figure1.png"] == finished.shown()["figures/figure1.png"]

    done = run.trained()
    run("results/table1.csv", "--config", "only=sine")  # of the job that it shared with strips
    assert run.trained() == done
    assert run.accuracies("sine") == finished.accuracies("sine")
    assert main(["verify", str(run.folder), "--against", str(finished.folder)]) == 0
    assert capsys.readouterr().out.count("identical") == 2


def test_a_copy_without_snakemake_s_records_says_what_is_out_of_date(finished, tmp_path):
    run = finished.copy(tmp_path / "run")
    shutil.rmtree(run.folder / ".snakemake")
    printed = run("results/table1.md", "--config", "seed=1")
    assert re.search("Out of date.*results/table1.*\n.*--forcerun", printed)


def test_forcing_trains_anew_only_what_it_names(finished, tmp_path):
    run = finished.copy(tmp_path / "run")
    shutil.rmtree(run.folder / "data")  # so that Snakemake starts the screen's job as well
    run("results/trials.csv", "--forcerun", "trials")
    before = finished.trained()
    assert {p.split("/")[2] for p, rows in run.trained().items() if rows != before[p]} == {"trials"}
    log = next(run.folder.glob("logs/screen/**/*.log")).read_text()
    assert "Screening" not in log


def test_failures_lose_nothing_and_leave_nothing_that_passes_for_new(finished, tmp_path):
    def full_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))

    run = finished.copy(tmp_path / "run")
    larger = ("--config", "only=sine", "datasets={sine: {points: 200000}}")
    printed = run("tables", *larger, succeeds=False, preexec_fn=full_disk)
    assert "File too large" in printed
    assert "log: logs/prepare/sine/" in printed
    assert len(list(run.folder.glob("data/**/*.npz"))) == 2

    # Collecting fails, and Snakemake records its new params all the same.
    (rows,) = run.folder.glob("results/jobs/trials/sine/**/*.zip")
    whole = rows.read_bytes()
    rows.write_bytes(whole[:200])
    printed = run("results/trials.csv", "--config", "only=sine", succeeds=False)
    assert f"{rows.name} is damaged" in printed
    assert "Traceback" not in printed
    assert run.shown() == finished.shown()
    shutil.copy2(finished.folder / rows.relative_to(run.folder), rows)
    run("results/trials.csv", "--config", "only=sine")
    assert set(run.table("trials.csv")["dataset"]) == {"sine"}


def test_touching_keeps_every_result_and_makes_none_current(finished, tmp_path):
    run = finished.copy(tmp_path / "run")
    run("tables", "--touch", "--config", "only=sine")
    assert run.shown() == finished.shown()
    assert "results/table1.csv" in run.planned("tables", "--config", "only=sine")


HOSTILE = """
import errno, fcntl, os

def flock(*_):
    raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))

fcntl.flock = flock
"""


def test_it_draws_the_same_wherever_it_runs(finished, tmp_path):
    """A notebook, a matplotlibrc, no flock, an ASCII terminal, and a clock that was set back."""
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
    (run.folder / "figures/figure1.png").unlink()
    printed = run("figure1")
    assert "cannot be locked" in printed
    assert r"\u03b3" in printed
    assert run.shown() == finished.shown()


def test_the_report_leaves_out_a_study_that_is_no_longer_current(finished, tmp_path):
    run = finished.copy(tmp_path / "run")
    run.overrides = run.overrides | {"sweep": {"n_features": [6]}}
    # Asked to run these alone, Snakemake spares us the drawing of the paper's figures.
    printed = run("write_report", "--allowed-rules", "write_report")
    assert "Left out:** the results of `sweep`" in run.text("report.md")
    assert "Accuracy against size" not in run.text("report.md")
    assert "## Ablations" in run.text("report.md")
    assert "results/sweep" in printed.splitlines()[-2]


def test_one_study_is_published_alone(finished, tmp_path):
    run = finished.copy(tmp_path / "run")
    results, figures = run.folder / "results", run.folder / "figures"
    shutil.copytree(REPO / "results/published", results / "published")
    shutil.copytree(REPO / "figures/published", figures / "published")
    with pytest.raises(InputError, match="Only a run of every data set"):
        publish(RunFolder(results, figures, ["authors_cells"]))
    record = json.loads(run.text("provenance/theory.json"))

    def published():
        files = (path for path in run.folder.glob("*/published/**/*") if path.is_file())
        return {path.as_posix().partition("published/")[2]: path.read_bytes() for path in files}

    before = published()
    run("publish_theory")
    changed = {name for name, content in published().items() if content != before.get(name)}
    own = {*STUDIES["theory"].tables, "provenance/theory.json", "theory.png", "theory.pdf"}
    assert changed == own | {"report.md"}
    assert record["finished"] in run.text("published/report.md")


def test_snakemake_s_own_report_has_the_captions(finished, tmp_path):
    finished("--report", str(tmp_path / "report.html"))
    assert "Bands span the folds" in (tmp_path / "report.html").read_text()
