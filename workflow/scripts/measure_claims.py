"""One data set's further trials and short fits."""

import own_package  # noqa: F401

from randfeat._run import job
from randfeat._studies.paper.experiment import chosen_methods, with_defaults
from randfeat._studies.paper.settings import SCREEN
from randfeat._studies.verdicts.compute import more_trials, short_fits

job.start(snakemake)
data, sizes = job.read_data(snakemake.input.data), snakemake.params.sizes
experiment = with_defaults(snakemake.params.experiment, data)
methods = chosen_methods(experiment, job.read_rows(snakemake.input.screen, SCREEN))
timed = short_fits(data, experiment, methods, sizes["rounds"], sizes["rows"])
further = more_trials(data, experiment, methods, sizes["numbers"])
job.write_rows(snakemake.output.short_fits, timed)
job.write_rows(snakemake.output.more_trials, further)
