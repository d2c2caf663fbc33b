"""The jobs of the paper's experiment: the grid search and the trials, as config.yaml sets them."""

from randfeat._replication.protocol.config import ProtocolSettings
from randfeat._replication.protocol.planner import Planner, TableRows
from randfeat._replication.protocol.settings import BOUNDARIES, SCREEN, TRIALS
from randfeat._replication.studies.study import Study

#: The endings of the files in which each of Tables 1 and 2 is written.
_FORMS = [".csv", ".md", ".tex", "_tabular.tex"]
_FORMS += ["_vs_paper.csv", "_vs_paper.md", "_vs_paper_tabular.tex"]


def plan(config: ProtocolSettings, planner: Planner) -> dict[str, TableRows]:
    trials = planner.trials([planner.paper])
    return {"screen.csv": planner.screen(), "trials.csv": trials, "boundaries.csv": trials}


STUDY = Study(
    plan,
    {"screen.csv": SCREEN, "trials.csv": TRIALS, "boundaries.csv": BOUNDARIES},
    figures=("figure1", "figure1_vs_paper", "figure2", "heatmaps", "boundaries"),
    summaries={"tables": [f"table{number}{form}" for number in "12" for form in _FORMS]},
)
