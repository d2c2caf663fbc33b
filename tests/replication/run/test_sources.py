"""What a job's key depends on, and the layers of the package."""

import ast

import pytest
from support import REPO

from randfeat._replication.protocol.experiment import share
from randfeat._replication.run.sources import our_code, users_code

PACKAGE = REPO / "src" / "randfeat"
LAYERS = [
    {"_errors", "_files", "_home", "_seeds", "_machine", "_escape", "_progress"},
    {"_tidy", "_settings"},
    {"_core", "_datasets"},
    {"_solvers"},
    {"_validation"},
    {"_auto"},
    {"_estimators"},
    {"_presentation"},
    {"_comparison"},
    {"_tabular.reading"},
    {"_tabular.models"},
    {"_tabular"},
    {"_replication.protocol"},
    {"_replication.studies"},
    {"_replication.run"},
    {"_replication"},
    {"_cli"},
    {"__init__", "__main__", "theory", "layers"},
]


@pytest.mark.parametrize("count", [1, 3, 7, 10])
def test_parts_cover_the_work_once(count):
    parts = [share(range(10), number, count) for number in range(count)]
    assert [unit for part in parts for unit in part] == list(range(10))
    assert all(parts)


def test_training_depends_on_the_solver_and_on_no_drawing_planning_or_escaping():
    def names(module):
        return {path.relative_to(PACKAGE).as_posix() for path in our_code(f"randfeat.{module}")}

    files = names("_replication.protocol.experiment")
    assert {"_core/sgd.py", "_core/families.py", "_seeds.py"} <= files
    assert "_datasets/synthetic.py" in names("_datasets.registry")
    unwanted = ("_presentation", "_tabular", "_estimators", "_escape")
    unwanted += tuple(
        f"_replication/{part}"
        for part in ("studies", "run", "protocol/config", "protocol/costs", "protocol/planner")
    )
    assert not [file for file in files if file.startswith(unwanted)]
    assert "_tabular/reading/cells.py" in names("_tabular.interface")
    assert "_escape.py" not in names("_tabular.interface")


def test_a_family_s_code_is_its_file_and_the_uninstalled_modules_that_it_imports(
    tmp_path, monkeypatch
):
    files = {
        "here/mine.py": "import numpy, json, elsewhere.deep\nfrom laws import normal",
        "here/laws/__init__.py": "",
        "here/laws/normal.py": "def f():\n    from . import scale",
        "here/laws/scale.py": "from further import SCALE",
        "lib/elsewhere/deep.py": "",
        "lib/further.py": "import __main__",
    }
    for name, text in (files | {"here/unused.py": "", "lib/elsewhere/unused.py": ""}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path / "lib")
    assert users_code(f"{tmp_path}/here/mine.py:Mine") == {tmp_path / name for name in files}


@pytest.mark.parametrize(
    ("line", "covered"),
    [
        ("from randfeat import RandomReLUFeatures", True),
        ("import randfeat", True),
        ("from randfeat._estimators.transformers import RandomFeatures", True),
        ("from randfeat import FeatureFamily", False),
    ],
)
def test_a_user_s_code_includes_what_it_takes_from_us(tmp_path, line, covered):
    (tmp_path / "mine.py").write_text(line)
    files = {path.name for path in users_code(f"{tmp_path}/mine.py:Mine")}
    assert "families.py" in files
    assert ("transformers.py" in files) == covered


def imports():
    """Each of our modules with each of ours that it imports, as names within the package."""
    for path in PACKAGE.rglob("*.py"):
        own = ".".join(path.relative_to(PACKAGE).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("randfeat."):
                module = node.module.removeprefix("randfeat.")
                yield from ((own, f"{module}.{alias.name}") for alias in node.names)


def test_layers_import_only_downwards():
    heights = {name: i for i, layer in enumerate(LAYERS) for name in layer}

    def height(module):
        parts = module.split(".")
        return heights.get(".".join(parts[:2]), heights[parts[0]])

    assert [(own, other) for own, other in imports() if height(other) > height(own)] == []


def test_the_replication_reaches_the_tool_for_tables_through_its_interface_alone():
    reached = {
        other.split(".")[1]
        for own, other in imports()
        if own.startswith("_replication") and other.startswith("_tabular")
    }
    assert reached == {"interface"}
