"""The examples of docs/command-line.md run, and print what the page says."""

import os
import re
import shlex
from pathlib import Path

import pytest

from randfeat._cli import main

PAGE = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", PAGE, re.M | re.S)
COMMANDS = [
    line
    for kind, block in BLOCKS
    if kind == "sh"
    for line in block.splitlines()
    if line.startswith(("randfeat fit", "randfeat predict", "randfeat score", "randfeat compare"))
]


def without_decimals(text):
    """Replace each decimal number in `text` with #, since its last digits depend on the CPU."""
    return " ".join(re.sub(r"-?\d+\.\d+(e-?\d+)?", "#", text).split())


@pytest.mark.slow
def test_the_first_examples(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(next(block for kind, block in BLOCKS if kind == "python"), {})
    for line in COMMANDS:
        if "adult" not in line:
            assert main(shlex.split(line, comments=True)[1:]) == 0
    printed = without_decimals("".join(capsys.readouterr()))
    for line in next(block for kind, block in BLOCKS if kind == "text").splitlines():
        assert without_decimals(line) in printed
    exec([block for kind, block in BLOCKS if kind == "python"][-1], names := {})
    assert len(names["cultivars"]) == 178
    assert len(Path("predictions.csv").read_text().splitlines()) == 1 + 178
    assert "noise" in Path("wine-study/verdict.txt").read_text()


@pytest.mark.slow
def test_the_adult_example(tmp_path, monkeypatch, capsys):
    folder = Path(os.environ.get("RANDFEAT_DATA", "")).resolve() / "adult"
    if not (folder / "adult.test").exists():
        pytest.skip("RANDFEAT_DATA does not hold adult")
    monkeypatch.chdir(tmp_path)
    for name in ("adult.data", "adult.test"):
        Path(name).symlink_to(folder / name)
    assert (
        main(shlex.split(next(line for line in COMMANDS if "adult" in line), comments=True)[1:])
        == 0
    )
    model, baseline = re.search(r"^accuracy +(\S+) +(\S+)", capsys.readouterr().out, re.M).groups()
    assert float(model) > 0.846  # the paper's best
    assert float(baseline) == pytest.approx(12435 / 16281, abs=1e-4)
