"""One of the experiments that illustrate the theorems."""

import own_package  # noqa: F401

from randfeat._run import job
from randfeat._studies.theory.compute import measure

job.start(snakemake)
rows = measure(snakemake.wildcards.theorem, snakemake.params.settings, snakemake.params.seed)
job.write_rows(snakemake.output[0], rows)
