"""The jobs of `authors_cells`: the paper's trials at the hyperparameters in `presets.authors`."""

from randfeat._replication.protocol.arms import Arm
from randfeat._replication.protocol.config import ProtocolSettings
from randfeat._replication.protocol.planner import Planner, TableRows
from randfeat._replication.protocol.settings import TRIALS
from randfeat._replication.studies.study import Study


def plan(config: ProtocolSettings, planner: Planner) -> dict[str, TableRows]:
    """Plan trials at the authors' bandwidth and learning rate for each data set and method."""
    points = config.presets.get("authors", {})
    pinned = config.changed({"pin": None}).changed({"pin": points}, "presets.authors: ")
    arms = [
        Arm("authors", pinned, [name], [m for m in config.methods if m in points.get(name, {})])
        for name in config.selected
    ]
    return {"authors_cells.csv": planner.trials(arms)}


STUDY = Study(plan, {"authors_cells.csv": TRIALS})
