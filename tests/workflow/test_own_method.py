"""A user's own family, data and sweep, through the real `snakemake`."""

import shutil

import numpy as np
import pytest
from support import REPO, Run, gzipped, idx, mirror, sha256

pytestmark = pytest.mark.slow
EXAMPLE = REPO / "examples/own-method"


@pytest.mark.xdist_group("finished")
def test_a_family_joins_every_table_and_trains_nothing_else(finished, tmp_path):
    run = finished.copy(tmp_path / "run")
    source = (EXAMPLE / "mine.py").read_text(encoding="utf-8")
    (run.folder / "mine.py").write_text(source.replace('"tanh"', '"$my_tanh|"'), encoding="utf-8")
    run.overrides = run.overrides | {
        "only": "sine",
        "methods": ["fourier", "relu", "tanh"],
        "families": {"tanh": {"features": "mine.py:Tanh", "log10_gamma": [-1, 0, 1]}},
        "sweep": {"n_features": [5], "train_rows": [600], "screen_each_size": False},
    }
    run("sweep", "report")
    assert finished.job_files().items() < run.job_files().items()
    screen, trials, sweep = map(run.table, ("screen.csv", "trials.csv", "sweep.csv"))
    assert set(screen.query("method == 'tanh'")["log10_gamma"]) == {-1, 0, 1}
    assert trials.query("method == 'tanh'")["accuracy"].min() > 0.85
    assert run.text("table1.csv").startswith("dataset,Fourier,ReLU,$my_tanh|\n")
    for text in (r"\$my\_tanh\| − ReLU", "Sensitivity to the bandwidth", "Accuracy against size"):
        assert text in run.text("report.md")
    assert list(sweep) == [*trials, "n_features", "train_rows"]
    sizes = sweep.groupby(["n_features", "train_rows"])["method"].nunique()
    assert dict(sizes) == {(5, 1350): 3, (20, 600): 3}
    assert len(sweep[["method", "log10_gamma", "log10_rate"]].drop_duplicates()) == 3

    (run.folder / "mine.py").write_text(source.replace("tf.tanh", "tf.sin"), encoding="utf-8")
    retrained = {path for path in run.planned() if path.endswith(".csv") and "/jobs/" in path}
    assert len(retrained) == 3
    assert all("/tanh/" in path for path in retrained)


def test_a_broken_family_is_named_before_any_training(tmp_path):
    source = (EXAMPLE / "mine.py").read_text(encoding="utf-8")
    (tmp_path / "mine.py").write_text(source.replace("tf.tanh(z)", "z.numpy()"), encoding="utf-8")
    run = Run(tmp_path, {"families": {"mine": "mine.py:Tanh"}, "methods": "relu,mine"})
    assert "cannot compile the activation of the family Tanh" in run(succeeds=False)
    assert not (tmp_path / "logs/screen").exists()


def test_idx_sets_and_arrays_need_config_only(tmp_path):
    rng = np.random.default_rng(0)
    labels = {"train": rng.integers(1, 4, 300), "t10k": rng.integers(1, 4, 60)}
    images = {
        k: 60 * y[:, None, None] + rng.integers(0, 30, (len(y), 4, 4)) for k, y in labels.items()
    }
    files = {f"{part}-labels-idx1-ubyte": idx(y) for part, y in labels.items()}
    files |= {f"{part}-images-idx3-ubyte": idx(x) for part, x in images.items()}
    (tmp_path / "copies").mkdir()
    for name, content in files.items():
        (tmp_path / "copies" / name).write_bytes(content)
    np.savez(tmp_path / "d.npz", x=images["train"], y=labels["train"])
    with mirror({f"/{name}.gz": [gzipped(content)] for name, content in files.items()}) as (
        host,
        _,
    ):
        checksums = {f"{name}.gz": sha256(content) for name, content in files.items()}
        datasets = {
            "local": {"idx": "copies"},
            "fetched": {"source": {"files": checksums, "mirrors": [host + "/{file}"]}},
            "arrays": {"file": "d.npz"},
        }
        overrides = {"only": list(datasets), "datasets": datasets, "methods": "relu"}
        run = Run(tmp_path, overrides, local_data=False)
        run("results/trials.csv")
    assert dict(
        run.table("trials.csv").groupby("dataset")["accuracy"].min() > 0.9
    ) == dict.fromkeys(datasets, True)
    assert set(run.table("screen.csv").groupby("dataset").size()) == {2 * 15 * 12}
    shutil.copy(
        tmp_path / "copies/t10k-labels-idx1-ubyte", tmp_path / "copies/train-labels-idx1-ubyte"
    )
    assert "differ in number or in size" in run("results/trials.csv", succeeds=False)
