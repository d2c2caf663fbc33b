"""Read and encode a user's file."""

from pathlib import Path

import own_package  # noqa: F401

from randfeat._run import job
from randfeat._studies.paper.own_data import own_dataset
from randfeat._tables.options import ReadOptions
from randfeat._tables.split import load_split

job.start(snakemake)
files, reading = snakemake.params.locations["files"], snakemake.params.reading
split = load_split(
    Path(files["file"]),
    reading["target"],
    test=Path(files["test"]) if "test" in files else None,
    seed=snakemake.params.seed,
    options=ReadOptions(**reading["read"] or {}),
    task=reading["task"],
)
job.require_same_files(files, snakemake.params.checksums)
for note in split.notes:
    job.say(note)
own_dataset(split).save(Path(snakemake.output[0]))
