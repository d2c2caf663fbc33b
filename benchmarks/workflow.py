"""Times the whole workflow against the bound of `benchmarks.floor`, and some short commands."""

import os
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

from benchmarks import floor, replay
from benchmarks.common import race, real_folder
from randfeat._machine import usable_cpus
from randfeat._presentation.table import TextTable

_FOLDER = Path("runs/bench")


def run(repeats: int) -> TextTable:
    """Time the full workflow once and each short command `repeats` times, and tabulate the results.

    One full run is enough, because its time is already a sum over dozens of jobs.
    """
    flops, rate = floor.necessary_flops(), floor.best_rate()
    cores = min(8, usable_cpus())
    least = sum(flops.values()) / (rate * cores)
    full = race({"full": partial(_snakemake, "full", clean=True)}, 1)["full"][0]
    logs = "".join(log.read_text() for log in (_FOLDER / "full/logs").rglob("*.log"))
    only = ("--config", "only=sine,strips,square,checkboard")
    short = {
        "The four synthetic data sets": partial(_snakemake, "synthetic", *only, clean=True),
        "A run with nothing to do": partial(_snakemake, "full"),
        "randfeat --help": partial(_call, "randfeat", "--help"),
    }
    rows = [[f"Products, {name}", f"{count / 1e12:.1f} TFLOP"] for name, count in flops.items()]
    rows += [
        ["Best product rate of one core", f"{rate / 1e9:.0f} GFLOP/s"],
        [f"The floor on {cores} cores", f"{least:.0f} s"],
        ["A clean run", f"{full:.0f} s, {full / least:.2f} × the floor"],
        ["A simulation of it on 8 cores", replay.summary(_FOLDER / "full")],
        ["Its largest job", f"{max(map(int, re.findall(r'seconds, ([0-9]+) MB', logs)))} MB"],
        *([name, f"{seconds:.2f} s"] for name, (seconds, _) in race(short, repeats).items()),
    ]
    return TextTable(["measure", "value"], rows, "`snakemake --cores 8`, with all data local.")


def _snakemake(name: str, *arguments: str, clean: bool = False) -> None:
    """Run the workflow with `arguments` in runs/bench/`name`, which is deleted first if `clean`."""
    if clean:
        shutil.rmtree(_FOLDER / name, ignore_errors=True)
    _call("snakemake", "--cores", "8", "--directory", str(_FOLDER / name), *arguments)


def _call(module: str, *arguments: str) -> None:
    environment = os.environ | {"RANDFEAT_DATA": str(real_folder())}
    command = [sys.executable, "-m", module, *arguments]
    subprocess.run(command, env=environment, check=True, capture_output=True)
