"""Gather the rows of the tuned track, or of its wide models."""

from pathlib import Path

from randfeat._experiments.formats import TUNED
from randfeat._tidy import read_all, write_csv


def run(inputs: list[Path], outputs: list[Path]) -> None:
    write_csv(outputs[0], read_all(inputs, TUNED))
