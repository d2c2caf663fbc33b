"""The notebook runs with no data at hand, and still shows what its text says."""

import re

import nbformat
import pytest
from nbclient import NotebookClient
from support import REPO


def printed(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return "".join(output.get("text", "") for output in outputs if output.get("name") == "stdout")


@pytest.mark.slow
def test_the_tour(tmp_path, monkeypatch):
    monkeypatch.setenv("RANDFEAT_DATA", str(tmp_path))
    notebook = nbformat.read(REPO / "examples/tour.ipynb", as_version=4)
    stored = printed(notebook)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    (plain, whitened), kept = (
        [float(number) for number in re.findall(r"test accuracy (\S+)", text)]
        for text in (printed(notebook), stored)
    )
    assert whitened > plain + 0.05
    assert [plain, whitened] == pytest.approx(kept, abs=0.02)
