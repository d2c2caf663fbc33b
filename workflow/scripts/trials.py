"""Some of a data set's trials, at the cells that its screen chose."""

import own_package  # noqa: F401

from randfeat._run import job
from randfeat._studies.paper.experiment import run_experiment, with_defaults
from randfeat._studies.paper.settings import SCREEN

job.start(snakemake)
data = job.read_data(snakemake.input.data)
experiment = with_defaults(snakemake.params.experiment, data)
screened = job.read_rows(snakemake.input.screen, SCREEN)
_, rows = run_experiment(data, experiment, snakemake.params.numbers, screened)
job.write_rows(snakemake.output[0], rows.drop(columns="correct"))
