"""Read and encode a user's file."""

from pathlib import Path

import own_package  # noqa: F401

from randfeat._run import job
from randfeat._studies.paper.own_data import own_dataset
from randfeat._tables.options import ReadOptions
from randfeat._tables.split import load_split

for step in job.steps_to_make(snakemake):
    paths = {key: Path(path) for key, path in step["paths"].items()}
    with job.unchanged(step["files"]):
        split = load_split(
            paths["file"],
            step["target"],
            test=paths.get("test"),
            seed=step["seed"],
            options=ReadOptions(**step["read"] or {}),
            task=step["task"],
        )
    for note in split.notes:
        job.say(note)
    own_dataset(split).save(Path(step["output"]))
