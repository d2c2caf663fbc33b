"""A user's own feature classes and data files, run through the workflow's jobs."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_iris
from support import REPO, gzipped, idx, made, make, mirror, plan_of, sha256

from randfeat._errors import InputError
from randfeat._replication.protocol.job import Job
from randfeat._replication.run.keys import Keys

EXAMPLE = REPO / "examples/own-method"
READER = """
import ctypes, importlib, sys, tempfile, warnings
from pathlib import Path
import numpy as np
import tensorflow as tf
from randfeat import FeatureFamily

HERE = Path(__file__).parent

class Mine(FeatureFamily):
    def draw(self, rng, n_inputs, n_features):
        scale = {}
        return scale * rng.standard_normal((n_inputs, n_features)), rng.standard_normal(n_features)

    def activation(self, z):
        return tf.tanh(z)

def harmless():
    import pydoc, scipy.signal
    with tempfile.TemporaryDirectory(dir=HERE) as folder:
        np.save(Path(folder, "a.npy"), 1.0)
        return np.load(Path(folder, "a.npy"))
"""


def reading(folder, scale, **entry):
    """Write a feature class to `folder`, and return the config overrides that select it.

    `scale` is a Python expression, which may read files, by which the class scales its random
    weights. `entry` adds keys to the class's entry under `families`.
    """
    (folder / "mine.py").write_text(READER.format(scale))
    family = {"features": f"{folder}/mine.py:Mine", **entry}
    return {"families": {"mine": family}, "methods": "mine"}


def test_a_family_that_reads_a_file_must_list_it_and_then_follows_it(tmp_path):
    np.save(tmp_path / "scale.npy", 1.0)
    scale = "np.load(HERE / 'scale.npy')"
    with pytest.raises(InputError, match=r"reads \S*scale.npy.* List it under `files`"):
        make(plan_of(tmp_path, reading(tmp_path, scale)), "results/trials.csv")
    assert not (tmp_path / "results/jobs/screen").exists()
    listed = reading(tmp_path, scale, files=[f"{tmp_path}/scale.npy"])
    assert made(plan_of(tmp_path, listed), "trials.csv")["accuracy"].min() > 0.8
    np.save(tmp_path / "scale.npy", 0.0)
    assert made(plan_of(tmp_path, listed), "trials.csv")["accuracy"].max() < 0.65
    with pytest.raises(InputError, match=r"families.mine.files: there is no file"):
        plan_of(tmp_path, reading(tmp_path, scale, files=["absent.npy"]))


@pytest.mark.parametrize(
    ("scale", "refused"),
    [
        ("importlib.import_module('unseen').SCALE", "unseen.py"),
        ("float((HERE / 'w20.txt').read_text()) if n_features == 20 else 1", "w20.txt"),
        ("harmless()", None),
    ],
)
def test_only_reads_of_undeclared_files_are_refused(tmp_path, monkeypatch, scale, refused):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "unseen.py").write_text("SCALE = 1")
    (tmp_path / "w20.txt").write_text("1")
    plan = plan_of(tmp_path, reading(tmp_path, scale), {"pin": {"sine": {"mine": [0, 1]}}})
    if refused:
        with pytest.raises(InputError, match=f"reads .*{refused}"):
            make(plan, "results/trials.csv")
    else:
        assert len(made(plan, "trials.csv")) == 2


EXTENSION = """
#include <Python.h>
int scale(void);
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "fast"};
PyMODINIT_FUNC PyInit_fast(void) {
    PyObject *module = PyModule_Create(&definition);
    PyModule_AddIntConstant(module, "SCALE", scale());
    return module;
}
"""
FAST = "fast" + sysconfig.get_config_var("EXT_SUFFIX")
#: It runs in a process of its own, since Python cannot load an extension anew.
CHECK_FAMILY = """
import sys
from support import plan_of
from randfeat._replication.run.work import work
folder = sys.argv[1]
plan = plan_of(folder, {"families": {"mine": f"{folder}/mine.py:Mine"}, "methods": "mine"})
work(plan.order(plan.collect("paper").inputs["labels"][0]))
"""


def compile_library(path, source, *flags):
    headers = Path(sysconfig.get_path("include"))
    if sys.platform != "linux" or not (shutil.which("cc") and (headers / "Python.h").exists()):
        pytest.skip("This needs Linux, a C compiler and Python's headers")
    command = ["cc", "-shared", "-fPIC", f"-I{headers}", "-o", path, "-x", "c", "-", *flags]
    subprocess.run(command, input=source, text=True, check=True)


def scale_in_c(value):
    return f"int scale(void) {{ return {value}; }}"


def errors_of_checking(folder):
    paths = os.pathsep.join([str(REPO / "src"), str(REPO / "tests")])
    command = [sys.executable, "-c", CHECK_FAMILY, folder]
    environment = os.environ | {"PYTHONPATH": paths}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    return done.stderr if done.returncode else ""


@pytest.mark.parametrize(
    ("line", "module"),
    [("import fast", FAST), ("from laws import fast", f"laws/{FAST}"), ("import fast", "fast.so")],
)
def test_rebuilding_a_compiled_extension_changes_the_key(tmp_path, line, module):
    (tmp_path / "laws").mkdir()
    (tmp_path / "mine.py").write_text(line)
    job = Job("check_family", "randfeat._seeds:stream", users_code=[f"{tmp_path}/mine.py:Mine"])
    keys = []
    for build in (b"\x7fELF\0first", b"\x7fELF\0second", b"\x7fELF\0first"):
        (tmp_path / module).write_bytes(build)
        keys.append(Keys({}).key(job))
    assert keys[0] == keys[2] != keys[1]


@pytest.mark.slow
def test_undeclared_compiled_code_is_refused(tmp_path):
    """One library is linked to, one is loaded by ctypes, and one extension is imported by name."""
    (tmp_path / "lib").mkdir()
    compile_library(tmp_path / "libscale.so", scale_in_c(1))
    compile_library(tmp_path / FAST, EXTENSION, f"-L{tmp_path}", "-lscale", "-Wl,-rpath,$ORIGIN")
    compile_library(tmp_path / "lib/plain.so", scale_in_c(1))
    compile_library(tmp_path / "lib" / FAST, EXTENSION + scale_in_c(1))
    scale = "fast.SCALE * ctypes.CDLL(HERE / 'lib/plain.so').scale()"
    reading(tmp_path, f"{scale} * importlib.import_module('lib.fast').SCALE")
    (tmp_path / "mine.py").write_text("import fast" + (tmp_path / "mine.py").read_text())
    missed = [tmp_path / "lib" / FAST, tmp_path / "lib/plain.so", tmp_path / "libscale.so"]
    assert f"your code reads {', '.join(map(str, missed))}, which" in errors_of_checking(tmp_path)


@pytest.mark.parametrize("prefix", ["{}/cache", "./cache"])
def test_bytecode_under_a_cache_prefix_counts_as_its_source(tmp_path, monkeypatch, prefix):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "pycache_prefix", prefix.format(tmp_path))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    (tmp_path / "helper.py").write_text("SCALE = 1")
    overrides = reading(tmp_path, "helper.SCALE") | {"pin": {"sine": {"mine": [0, 1]}}}
    (tmp_path / "mine.py").write_text("import helper" + (tmp_path / "mine.py").read_text())
    try:
        assert len(made(plan_of(tmp_path, overrides), "trials.csv")) == 2
    finally:
        sys.modules.pop("helper", None)
    assert list(tmp_path.glob("cache/**/helper.*.pyc"))


def test_moving_a_file_within_a_listed_folder_changes_the_key(tmp_path):
    def key(*paths):
        files = [tmp_path / path for path in paths]
        for file in files:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("1")
        return Keys({}).key(Job("prepare", "randfeat._seeds:stream", {}, users_files=files))

    assert key("w/a/x", "w/y") == key("moved/a/x", "moved/y") != key("w/b/x", "w/y")


def test_a_family_and_sets_of_every_kind_need_config_only(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RANDFEAT_DATA")  # the only mirror is on loopback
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
            "families": {
                "tanh": {"features": f"{tmp_path}/mine.py:Tanh", "log10_gamma": [-2, -1, 0]}
            },
            "training": {"epochs": None},
        }
        make(plan := plan_of(tmp_path, overrides), "results/table1.md")
    accurate = made(plan, "trials.csv").groupby("dataset")["accuracy"].min() > 0.8
    assert dict(accurate) == dict.fromkeys(datasets, True)
    assert set(made(plan, "screen.csv").groupby("dataset").size()) == {2 * 3 * 12}
    assert (tmp_path / "results/table1.csv").read_text().startswith("dataset,$my_tanh|\n")
    assert "| my flowers |" in (tmp_path / "results/table1.md").read_text()
