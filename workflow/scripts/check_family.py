"""Try a user's family of features, and note its label."""

import own_package  # noqa: F401
import pandas as pd

from randfeat._core.plugins import check_family, load_family
from randfeat._files import start_folder
from randfeat._run import job

job.start(snakemake)
family = load_family(snakemake.params.features, start_folder())
check_family(family, xla=True)
row = {"method": snakemake.wildcards.methods, "label": str(family.label)}
job.write_rows(snakemake.output[0], pd.DataFrame([row]))
