"""Make figures, tables or the report, from the tables of the studies that they show."""

from pathlib import Path

import own_package  # noqa: F401

from randfeat._presentation.style import FigureStyle
from randfeat._run import job, report
from randfeat._studies.folder import RunFolder

with job.noting_keys(snakemake):
    params, root = snakemake.params, Path(snakemake.params.root)
    style = FigureStyle(**params.style)
    run = RunFolder(root / "results", root / "figures", params.studies, style=style)
    report.draw(run, [Path(path).stem for path in snakemake.output])
