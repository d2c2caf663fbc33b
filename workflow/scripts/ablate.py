"""Some whole experiments, each under a changed config."""

import own_package  # noqa: F401
import pandas as pd

from randfeat._run import job
from randfeat._studies.ablations.compute import run_variant

job.start(snakemake)
screened = job.read_rows(snakemake.input.screen) if snakemake.input.screen else None
folder = snakemake.params.locations["folder"]
rows = pd.concat(run_variant(run, folder, screened) for run in snakemake.params.runs)
job.write_rows(snakemake.output[0], rows)
