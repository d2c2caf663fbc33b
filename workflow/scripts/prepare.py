"""Generate or parse a set, and standardise it."""

from pathlib import Path

import own_package  # noqa: F401

from randfeat._datasets.registry import load
from randfeat._run import job

job.start(snakemake)
data = load(**snakemake.params.recipe, folder=snakemake.params.locations["folder"])
job.require_same_files(snakemake.params.locations["files"], snakemake.params.checksums)
data.standardised().save(Path(snakemake.output[0]))
