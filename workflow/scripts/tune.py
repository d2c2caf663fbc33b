"""One method of the tuned track on one set: its tuning, then its trials."""

import own_package  # noqa: F401

from randfeat._datasets.registry import load
from randfeat._run import job
from randfeat._studies.tuned.compute import run_method
from randfeat._studies.tuned.settings import Model, Protocol

job.start(snakemake)
params, recipe = snakemake.params, snakemake.params.recipe
data = load(**recipe, folder=params.locations["folder"])
settings = Protocol(**params.protocol), Model(**params.model)
rows = run_method(*settings, recipe["name"], snakemake.wildcards.method, data, recipe["seed"])
job.write_rows(snakemake.output[0], rows)
