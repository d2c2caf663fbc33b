"""The manual's examples print what it shows, and its generated tables are current."""

import doctest
import re
import shlex
import subprocess
import sys
from pkgutil import resolve_name

import pytest
from sklearn.datasets import load_wine
from support import REPO

from docs import published, reference
from randfeat._cli import main

PAGES = {path.name: path.read_text(encoding="utf-8") for path in (REPO / "docs").glob("*.md")}
NUMBER = re.compile(r"-?\d+\.\d+")


class Tolerant(doctest.OutputChecker):
    """Allows a decimal number to differ by one in its last digit, as it may on another CPU."""

    def check_output(self, want, got, flags):
        pairs = zip(NUMBER.findall(want), NUMBER.findall(got), strict=False)
        close = all(abs(float(a) - float(b)) < 1.5 * 0.1 ** len(a.split(".")[1]) for a, b in pairs)
        return close and super().check_output(NUMBER.sub("#", want), NUMBER.sub("#", got), flags)


def run_examples(text, name):
    examples = doctest.DocTestParser().get_doctest(text, {}, name, name, 0)
    runner = doctest.DocTestRunner(Tolerant(), optionflags=doctest.NORMALIZE_WHITESPACE)
    failed, attempted = runner.run(examples)
    assert attempted and not failed


@pytest.mark.parametrize("name", sorted(name for name in PAGES if "```pycon" in PAGES[name]))
def test_a_page_s_python_examples(name):
    run_examples(PAGES[name].replace("```", ""), name)


@pytest.mark.parametrize("name", reference.PUBLIC)
def test_every_public_name_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = resolve_name(name).__doc__
    if command := re.search(r"After `randfeat (.*)`", text):
        wine = load_wine(as_frame=True)
        wine.data.assign(cultivar=wine.target_names[wine.target]).to_csv("wine.csv", index=False)
        assert main([*command[1].split(), "--gamma", "0.1", "--n-components", "20"]) == 0
    run_examples(text, name)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["reproduce.md", "configuration.md"])
def test_a_guide_s_first_command(name, tmp_path):
    command, shown = re.search(r"```console\n\$ (.*?)\n(.*?)```", PAGES[name], re.S).groups()
    arguments = [sys.executable, "-m", *shlex.split(command)]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    printed = " ".join(NUMBER.sub("#", done.stdout + done.stderr).split())
    for line in shown.replace("…", "").splitlines():
        assert " ".join(NUMBER.sub("#", line).split()) in printed


def test_the_tables_of_results_are_the_published_ones():
    tables = published.published_tables()
    for page in published.PAGES:
        assert "<!-- begin" in PAGES[page.name]
        assert published.renewed(PAGES[page.name], tables) == PAGES[page.name], "run make docs"
