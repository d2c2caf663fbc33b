"""One part of a data set's screen."""

import own_package  # noqa: F401

from randfeat._run import job
from randfeat._studies.paper.experiment import with_defaults
from randfeat._studies.paper.screen import screen, units

job.start(snakemake)
data = job.read_data(snakemake.input.data)
experiment = with_defaults(snakemake.params.experiment, data)
work = job.share(units(experiment), snakemake.wildcards.part)
job.write_rows(snakemake.output[0], screen(data, experiment, work))
