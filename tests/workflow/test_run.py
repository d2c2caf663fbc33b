"""The workflow end to end, and what a change does and does not rerun."""

import json
import os
import re

import pytest
from support import Run, copy_of_checkout

from randfeat._cli import main
from randfeat._machine import usable_cpus
from randfeat._studies.paper.settings import SCREEN, TRIALS

# One worker makes the shared run and takes all of these.
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("finished")]
RULES = ("screen", "trials", "measure_claims")
BOTH_SETS = {f"{rule}/{name}" for rule in RULES for name in ("sine", "strips")}


def test_the_outputs(finished):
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
    verdicts = finished.table("verdicts.csv")
    assert list(verdicts["claim"]) == [1, 2, 3, 4]
    for row in verdicts.itertuples():
        assert f"Claim {row.claim}: {row.verdict}." in finished.printed.partition("Table 1")[2]
    assert set(finished.table("more_trials.csv")["trial"]) == {2, 3}


def test_a_pipe_gets_a_line_for_each_finished_job_and_the_logs_keep_the_rest(finished):
    lines = re.findall(r"^\[ *(\d+)%.*\] (\w+).*: done in", finished.printed, re.M)
    assert [rule for _, rule in lines].count("screen") == 2
    assert lines[-1] == ("100", "write_report")
    assert "rule screen:" not in finished.printed
    assert "rule screen:" in snakemake_log(finished)
    log = next(finished.folder.glob("logs/screen/sine/**/*.log")).read_text()
    assert "Screening bandwidths: 4 of 8" in log


def snakemake_log(run):
    return min(run.folder.glob(".snakemake/log/*.log")).read_text()


def test_a_second_run_has_nothing_to_do(finished):
    assert "Nothing to be done" in finished()


def most_at_once(printed):
    running = most = 0
    for line in printed.splitlines():
        running += bool(re.match(r"localrule (prepare|screen|trials):", line))
        running -= bool(re.match(r"Finished jobid.*Rule: (prepare|screen|trials)", line))
        most = max(most, running)
    return most


def test_no_more_heavy_jobs_than_cpus_or_memory(finished, tmp_path):
    assert int(re.search(r"Provided.*local_cpus\D*(\d+)", finished.printed)[1]) == usable_cpus()
    assert 1 <= most_at_once(snakemake_log(finished)) <= usable_cpus()
    run = Run(tmp_path, finished.overrides)
    assert most_at_once(run("-p", "--until", "prepare", "--resources", "local_mb=500")) == 1


def test_accuracies_do_not_depend_on_cores_only_or_job_size(finished, tmp_path):
    run = Run(tmp_path, {"only": "strips", "job_seconds": 1e-4})
    run("results/trials.csv", cores=1)
    assert len(run.job_files()) > 2
    assert run.accuracies("strips") == finished.accuracies("strips")


def test_a_new_grid_reruns_that_set_alone(finished, tmp_path):
    run = finished.copy(tmp_path / "run")
    change = "datasets={strips: {log10_rate: [0, 1]}}"
    assert run.training("--config", change) == {f"{rule}/strips" for rule in RULES}


@pytest.mark.parametrize(
    ("file", "training"), [("_core/sgd.py", BOTH_SETS), ("_studies/paper/figures.py", set())]
)
def test_a_change_of_code(finished, tmp_path, file, training):
    run = finished.copy(tmp_path / "run", home=copy_of_checkout(tmp_path / "checkout"))
    for path in run.home.rglob("*"):
        os.utime(path, (2**33, 2**33))  # dates play no part
    assert run.planned() == set()
    with (run.home / "src/randfeat" / file).open("a") as source:
        source.write("CHANGED = True\n")
    assert run.training() == training
    assert "figures/figure1.png" in run.planned()


def test_a_figure_s_style_redraws_the_figures_and_nothing_else(finished):
    planned = finished.planned("--config", "figures={width: 5.5}")
    figures = {f"figures/{name}.png" for name in ("figure1", "figure2", "heatmaps", "boundaries")}
    assert planned == figures | {"results/report.html"}


def test_touching_keeps_every_result(finished, tmp_path):
    run = finished.copy(tmp_path / "run")
    run("--touch", "--forceall")
    run("--touch", "--forceall", "--config", "seed=1")
    for path in [*finished.folder.glob("results/**/*.*"), *finished.folder.glob("figures/*")]:
        assert (run.folder / path.relative_to(finished.folder)).read_bytes() == path.read_bytes()
    assert run.training() == set()
    assert "results/table1.csv" in run.planned("--config", "seed=1")


def test_a_new_table_does_not_stand_beside_an_old_report(finished, tmp_path):
    run = finished.copy(tmp_path / "run")
    assert "trials/sine" in run.training("results/trials.csv", "--config", "seed=1")
    printed = run("results/table1.csv", "--config", "seed=1", "only=sine")
    assert "what was drawn from the old ones is removed" in printed
    assert "Out of date there, from another seed, config or code: verdicts." in printed
    assert run.text("table1.csv").splitlines()[1] != finished.text("table1.csv").splitlines()[1]
    run("tables", "--config", "seed=1", "only=sine")
    run("collect", "--force", "--config", "seed=1", "only=sine")
    old = ("results/table*", "results/report.*", "results/verdicts.csv", "figures/*")
    assert not [path for pattern in old for path in run.folder.glob(pattern)]


def test_damaged_files_are_named_and_rebuilt(finished, tmp_path):
    run = finished.copy(tmp_path / "run")
    (rows,) = run.folder.glob("results/jobs/trials/sine/**/*.csv")
    (data,) = run.folder.glob("data/jobs/prepare/sine/*.npz")
    whole = data.read_bytes()
    for path in (rows, run.folder / "results/screen.csv"):
        path.write_text("".join(path.read_text().splitlines(keepends=True)[:3]))
    data.write_bytes(whole[:5000] + b"damage" + whole[5006:])
    printed = run(succeeds=False)
    for name in (rows.name, "screen.csv", data.name):
        assert f"{name} is damaged" in printed
    assert "Traceback" not in printed
    data.parent.mkdir(exist_ok=True)
    data.write_bytes(whole[:5000])
    assert f"{data.name} is damaged" in run()
    assert run.text("table1.csv") == finished.text("table1.csv")
    assert run.accuracies("sine") == finished.accuracies("sine")


def test_deleting_figures_or_data_reruns_no_training(finished, tmp_path):
    run = finished.copy(tmp_path / "run")
    for path in [*run.folder.glob("figures/figure*.png"), *run.folder.glob("data/**/*.npz")]:
        path.unlink()
    run()
    assert run.job_files() == finished.job_files()
    assert (run.folder / "figures/figure2.png").exists()


def test_no_row_of_an_earlier_run_stays_and_no_finished_work_is_lost(finished, tmp_path, capsys):
    run = finished.copy(tmp_path / "run")
    run("--config", "only=sine", "seed=1")
    assert not any("strips" in run.text(name) for name in ("table1.md", "screen.csv", "trials.csv"))
    assert run.accuracies("sine")[0] != finished.accuracies("sine")[0]
    done = run.job_files()
    run("--cleanup-metadata", "results/trials.csv")  # Snakemake's own records are not needed
    run()
    assert run.job_files() == done
    assert run.text("trials.csv") == finished.text("trials.csv")
    assert run.text("table1.md") == finished.text("table1.md")
    assert main(["verify", str(run.folder), "--against", str(finished.folder)]) == 0
    assert capsys.readouterr().out.count("identical") == 4


def test_the_report_leaves_out_a_study_that_is_no_longer_current(finished, tmp_path):
    run = finished.copy(tmp_path / "run")
    dropped = ["checkboard 2 × 2", "largest-entry constraint", "leaky ReLU", "absolute value"]
    variants = dict.fromkeys([*dropped, "50 epochs"])
    run.overrides = run.overrides | {
        "ablations": {"screened": ["sine"], "seeds": 2, "variants": variants}
    }
    run("ablations", "report")
    assert "| ReLU | zero start |" in run.text("report.md")
    seeds = run.table("seeds.csv")
    assert (
        list(seeds[seeds.seed == 0].sort_values(["method", "trial"]).accuracy)
        == (finished.accuracies("sine")[1])
    )
    run("--config", "ablations={seeds: 3}")
    assert "zero start" not in run.text("report.md")
    assert "Left out:** the results of `ablations`" in run.text("report.md")


def test_snakemake_s_own_report_has_the_captions(finished, tmp_path):
    finished("--report", str(tmp_path / "report.html"))
    assert "Bands span the folds" in (tmp_path / "report.html").read_text()
