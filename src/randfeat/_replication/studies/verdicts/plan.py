"""The jobs of `verdicts`: more trials and short timed fits of ReLU and Fourier features."""

from dataclasses import replace
from typing import Any

from randfeat._replication.protocol.arms import Arm
from randfeat._replication.protocol.costs import Costs
from randfeat._replication.protocol.job import Cost
from randfeat._replication.protocol.planner import Planner, TableRows
from randfeat._replication.protocol.settings import PAPER_METHODS
from randfeat._replication.studies.paper.printed import TABLE_1
from randfeat._replication.studies.study import Study
from randfeat._replication.studies.verdicts.settings import (
    MORE_TRIALS,
    SHORT_FITS,
    VerdictsSettings,
)


def plan(config: Any, planner: Planner) -> dict[str, TableRows]:
    """Plan the extra trials and the short timed fits from which the paper's claims are judged."""
    settings, has_both = config.verdicts, set(PAPER_METHODS) <= set(config.methods)
    sets = [name for name in config.selected if name in TABLE_1 and has_both]
    paper = replace(planner.paper, sets=sets, methods=PAPER_METHODS)
    synthetic = [name for name in sets if config.datasets[name].points]
    numbers = range(config.trials, config.trials + settings.more_trials)
    more = replace(paper, name="more", sets=synthetic, trials=numbers, searched=False, timed=False)

    def cost(arm: Arm) -> Cost:
        """Estimate the time and memory of the short timed fits on one data set.

        They are repeated in rounds of three fits. With its predictions, a round takes about 2.5
        times as long as training both of the paper's methods once on the same rows.
        """
        rows = settings.synthetic_rows if arm.dataset in synthetic else settings.rows
        return Costs(arm).trials(2.5 * settings.rounds, rows)

    function = "randfeat._replication.studies.verdicts.compute:short_fits"
    sizes = settings.model_dump(exclude={"more_trials"})
    return {
        "more_trials.csv": planner.trials([more]),
        "short_fits.csv": planner.at_chosen_points("verdicts", function, [paper], cost, **sizes),
    }


STUDY = Study(
    plan, {"more_trials.csv": MORE_TRIALS, "short_fits.csv": SHORT_FITS}, settings=VerdictsSettings
)
