"""Make a figure, the tables or the report, from the studies whose tables are the inputs."""

from pathlib import Path

import own_package  # noqa: F401

from randfeat._presentation.style import FigureStyle
from randfeat._run import job, report, tidying
from randfeat._studies.folder import RunFolder

job.start(snakemake, needs_data=False)
first = Path(snakemake.output[0])
studies = [tidying.study_of(Path(path)) for path in snakemake.input if path.endswith(".stamp")]
root, style = first.parents[1], FigureStyle(**snakemake.params.get("style", {}))
report.draw(RunFolder(root / "results", root / "figures", studies, style=style), first.stem)
