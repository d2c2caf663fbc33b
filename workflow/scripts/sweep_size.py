"""One data set's experiment with one size changed."""

import own_package  # noqa: F401

from randfeat._run import job
from randfeat._studies.sweep.compute import run_size

job.start(snakemake)
rows = run_size(
    job.read_data(snakemake.input.data),
    snakemake.params.experiment,
    snakemake.wildcards.varied,
    int(snakemake.wildcards.value),
    snakemake.params.trials,
    job.read_rows(snakemake.input.screen) if snakemake.input.screen else None,
)
job.write_rows(snakemake.output[0], rows)
