"""Generate or parse a set, and standardise it."""

from pathlib import Path

import own_package  # noqa: F401

from randfeat._datasets.registry import load
from randfeat._run import job

for step in job.steps_to_make(snakemake):
    with job.unchanged(step["files"]):
        data = load(**step["recipe"], folder=step["folder"]).standardised()
    data.save(Path(step["output"]))
