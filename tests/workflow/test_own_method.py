"""A user's own family and data, through the real `snakemake`."""

import numpy as np
import pytest
from sklearn.datasets import load_iris
from support import REPO, Run, gzipped, idx, mirror, sha256

pytestmark = pytest.mark.slow
EXAMPLE = REPO / "examples/own-method"


def test_a_broken_family_is_named_before_any_training(tmp_path):
    source = (EXAMPLE / "mine.py").read_text(encoding="utf-8")
    (tmp_path / "mine.py").write_text(source.replace("tf.tanh(z)", "z.numpy()"), encoding="utf-8")
    run = Run(tmp_path, {"families": {"mine": "mine.py:Tanh"}, "methods": "relu,mine"})
    assert "cannot compile the activation of the family Tanh" in run(succeeds=False)
    assert not (tmp_path / "logs/screen").exists()


def test_a_family_and_sets_of_every_kind_need_config_only(tmp_path):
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
    load_iris(as_frame=True).frame.to_csv(tmp_path / "my iris.csv", index=False, sep=";")
    source = (EXAMPLE / "mine.py").read_text(encoding="utf-8")
    (tmp_path / "mine.py").write_text(source.replace('"tanh"', '"$my_tanh|"'), encoding="utf-8")
    answers = {f"/{name}.gz": [gzipped(content)] for name, content in files.items()}
    with mirror(answers) as (host, _):
        checksums = {f"{name}.gz": sha256(content) for name, content in files.items()}
        datasets = {
            "local": {"idx": "copies"},
            "fetched": {"source": {"files": checksums, "mirrors": [host + "/{file}"]}},
            "arrays": {"file": "d.npz"},
            "my flowers": {"file": "my iris.csv", "target": "target"},
        }
        overrides = {
            "only": list(datasets),
            "datasets": datasets,
            "methods": "tanh",
            "families": {"tanh": {"features": "mine.py:Tanh", "log10_gamma": [-2, -1, 0]}},
            "job_seconds": 1e6,
        }
        run = Run(tmp_path, overrides, local_data=False)
        run("tables")
    accurate = run.table("trials.csv").groupby("dataset")["accuracy"].min() > 0.8
    assert dict(accurate) == dict.fromkeys(datasets, True)
    assert set(run.table("screen.csv").groupby("dataset").size()) == {2 * 3 * 12}
    assert run.text("table1.csv").startswith("dataset,$my_tanh|\n")
    assert "| my flowers |" in run.text("table1.md")
