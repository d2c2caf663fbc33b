"""What a job's key depends on, and the layers of the package."""

import ast
from pathlib import Path

import pytest
from support import REPO

from randfeat._run.digests import files_digest, script_files, slug, users_code_files
from randfeat._studies.parts import share

PACKAGE = REPO / "src" / "randfeat"
LAYERS = [
    {"_errors", "_files", "_seeds", "_machine", "_escape", "_tidy", "_settings", "_progress"},
    {"_copies", "_extremes"},
    {"_core", "_datasets", "_tables", "_presentation"},
    {"_solvers"},
    {"_auto"},
    {"_comparison"},
    {"_estimators"},
    {"_models", "_studies"},
    {"_run"},
    {"_cli"},
    {"__init__", "__main__", "theory", "layers"},
]


@pytest.mark.parametrize("count", [1, 3, 7, 10])
def test_parts_cover_the_work_once(count):
    parts = [share(range(10), f"{number}of{count}") for number in range(1, count + 1)]
    assert [unit for part in parts for unit in part] == list(range(10))
    assert all(parts)


def test_names_that_differ_get_paths_that_differ():
    names = ["sine", "a b", "a-b", "a/b", "é", "è", "..", "x" * 300]
    assert len({slug(name) for name in names}) == len(names)
    assert slug("sine") == "sine"
    assert all(slug(name).replace("-", "").isalnum() and len(slug(name)) < 50 for name in names)


def test_training_depends_on_the_solver_and_on_no_drawing():
    found = map(Path, script_files("compute.py", "randfeat._studies.paper.compute"))
    files = {f"{path.parent.name}/{path.name}" for path in found}
    assert {"_core/sgd.py", "_core/families.py", "_core/losses.py"} <= files
    unwanted = ("_presentation", "_tables", "_estimators", "paper/figures", "paper/config")
    unwanted += ("paper/costs", "paper/plan", "_run/plan")
    assert not [file for file in files if file.startswith(unwanted)]


def test_a_family_s_digest_follows_the_files_that_it_imports(tmp_path):
    def digest_with(name, text, package=""):
        folder = tmp_path / name
        (folder / "laws").mkdir(parents=True)
        (folder / "mine.py").write_text("import numpy\nfrom laws import normal")
        (folder / "laws/normal.py").write_text("from . import scale")
        (folder / "laws/scale.py").write_text(text)
        (folder / "laws/__init__.py").write_text(package)
        (folder / "unused.py").write_text(f"# {name}")
        return files_digest(users_code_files(f"{folder}/mine.py:Mine"))

    assert digest_with("a", "x = 1") == digest_with("b", "x = 1") != digest_with("c", "x = 2")
    assert digest_with("d", "x = 1", "y = 1") != digest_with("e", "x = 1")


def test_layers_import_only_downwards():
    height = {name: i for i, layer in enumerate(LAYERS) for name in layer}
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).with_suffix("").parts[0]
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("randfeat."):
                assert height[node.module.split(".")[1]] <= height[own], (path, node.module)
