"""Try a user's family of features, and note its label."""

import own_package  # noqa: F401
import pandas as pd

from randfeat._core import runtime
from randfeat._core.plugins import check_family, load_family
from randfeat._files import start_folder
from randfeat._run import job, store

for step in job.steps_to_make(snakemake):
    with job.unchanged(step["files"]):
        runtime.start(threads=1)
        family = load_family(step["features"], start_folder())
        check_family(family, xla=True)
    row = {"method": step["method"], "label": str(family.label)}
    store.write_rows(step["output"], step["key"], pd.DataFrame([row]))
job.leave()
