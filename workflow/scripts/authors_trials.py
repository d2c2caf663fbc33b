"""Some of a data set's trials at the authors' cells."""

import own_package  # noqa: F401

from randfeat._run import job
from randfeat._studies.authors_cells.compute import trials_at_pinned_cells
from randfeat._studies.paper.experiment import with_defaults

job.start(snakemake)
data, ours = job.read_data(snakemake.input.data), job.read_rows([snakemake.input.ours])
experiment = with_defaults(snakemake.params.experiment, data)
rows = trials_at_pinned_cells(data, experiment, snakemake.params.numbers, ours)
job.write_rows(snakemake.output[0], rows)
