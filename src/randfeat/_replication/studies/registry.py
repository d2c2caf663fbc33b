"""Every study, in the order of the report. Its name is its target and its key in config.yaml."""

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
#: These are part of every run. The report shows any other if it is asked for or current.
ALWAYS = ("paper", "verdicts")


def table_files(study: str) -> list[str]:
    """All that collecting a study's rows writes."""
    return [f"results/{name}" for name in (*STUDIES[study].tables, provenance_name(study))]
