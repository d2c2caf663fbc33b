"""The list of all studies, in the order in which the report shows them.

A study's name is also its Snakemake target and, if it has settings, its key in config.yaml.
"""

from pkgutil import resolve_name

from randfeat._replication.studies.paper.results import provenance_name
from randfeat._replication.studies.study import Study

_PLANS = {
    "paper": "paper.plan:STUDY",
    "verdicts": "verdicts.plan:STUDY",
    "seeds": "seeds.plan:STUDY",
    "explain": "explain.plan:STUDY",
    "authors_cells": "authors_cells.plan:STUDY",
    "comparison": "comparison.plan:STUDY",
    "sweep": "sweep.plan:STUDY",
    "ablations": "ablations.plan:STUDY",
    "tuned": "tuned.plan:STUDY",
    "tuned_wide": "tuned.plan:WIDE",
    "theory": "theory.plan:STUDY",
}

STUDIES: dict[str, Study] = {
    name: resolve_name(f"randfeat._replication.studies.{plan}") for name, plan in _PLANS.items()
}
#: The studies that are part of every run. The report shows any other study if the command line
#: asks for it, or if its stored results are up to date.
ALWAYS = ("paper", "verdicts")


def table_files(study: str) -> list[str]:
    """The paths of a study's result tables and provenance file, relative to the run's folder."""
    return [f"results/{name}" for name in (*STUDIES[study].tables, provenance_name(study))]
