"""Replace the published results of some studies with this run's."""

from pathlib import Path

import own_package  # noqa: F401

from randfeat._run import job, report
from randfeat._studies.folder import RunFolder

job.start(snakemake)
root = Path(snakemake.params.root)
report.publish(RunFolder(root / "results", root / "figures", snakemake.params.studies))
