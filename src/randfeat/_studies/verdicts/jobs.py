"""What the job of one data set measures, and what that costs."""

from collections.abc import Sequence
from typing import Any

from randfeat._studies.paper.costs import Cost, Costs


def sizes(config: Any, name: str) -> dict[str, Any]:
    """The numbers of the further trials, which follow Table 1's, and the size of the short fits."""
    own, synthetic = config.verdicts, bool(config.datasets[name].points)
    further = range(config.trials, config.trials + own.more_trials)
    return {
        "numbers": list(further) if synthetic else [],
        "rounds": own.rounds,
        "rows": own.synthetic_rows if synthetic else own.rows,
    }


def cost(config: Any, name: str, methods: Sequence[str]) -> Cost:
    costs, wanted = Costs(config, name, methods), sizes(config, name)
    # A round has three fits, each with its own draw, and predicts as many rows as it trains on.
    short = costs.trials(2.5 * wanted["rounds"], wanted["rows"])
    return short._replace(seconds=short.seconds + costs.trials(len(wanted["numbers"])).seconds)
