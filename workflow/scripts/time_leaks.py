"""One data set's full fits with ReLU and with activations that have no zeros."""

import own_package  # noqa: F401

from randfeat._run import job
from randfeat._studies.ablations.compute import time_leaks
from randfeat._studies.paper.experiment import with_defaults
from randfeat._studies.paper.settings import SCREEN

job.start(snakemake)
data, timing = job.read_data(snakemake.input.data), snakemake.params.timing
experiment = with_defaults(snakemake.params.experiment, data)
screened = job.read_rows(snakemake.input.screen, SCREEN)
rows = time_leaks(data, experiment, screened, timing["leaks"], timing["trials"])
job.write_rows(snakemake.output[0], rows)
