"""Gather the rows of the screen and the trials, and record where they came from."""

from pathlib import Path

import own_package  # noqa: F401

from randfeat._run import job, tidying
from randfeat._studies.paper.results import Results, provenance
from randfeat._studies.paper.settings import SCREEN, TRIALS

job.start(snakemake, needs_data=False)
screen = job.read_rows(snakemake.input.screen, SCREEN)
trials = job.read_rows(snakemake.input.trials, [*TRIALS, "boundary"])
labels = dict(job.read_rows(snakemake.input.families, ["method", "label"]).to_numpy().tolist())
record = provenance(**snakemake.params.record, labels=labels, trials=trials)
Results(screen, trials, record).save(Path(snakemake.output[0]).parent)
tidying.write_stamp(Path(snakemake.output[-1]))
