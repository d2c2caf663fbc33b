"""Replace the published results with this run's."""

from pathlib import Path

import own_package  # noqa: F401

from randfeat._run import job, report
from randfeat._studies.folder import RunFolder
from randfeat._studies.registry import STUDIES

job.start(snakemake, needs_data=False)
root = Path(snakemake.params.root)
report.publish(RunFolder(root / "results", root / "figures", STUDIES))
