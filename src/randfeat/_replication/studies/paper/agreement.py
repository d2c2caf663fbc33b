"""Whether a run agrees with a reference run, allowing for other hardware."""

from dataclasses import dataclass

from randfeat._presentation.table import TextTable
from randfeat._replication.studies.paper import printed
from randfeat._replication.studies.paper.closeness import distance, mean_curve
from randfeat._replication.studies.paper.results import Results, rows_of
from randfeat._replication.studies.paper.tables import NOT_RUN, summary

#: How far apart two runs' curves of Figure 1 may lie on average.
CURVE_TOLERANCE = 0.03


@dataclass(frozen=True)
class Agreement:
    table: TextTable
    agreeing: int

    @property
    def whole(self) -> bool:
        return 0 < self.agreeing == len(self.table.rows)


def compare(run: Results, reference: Results) -> Agreement:
    """One row for each set and method that the run asked for and the reference has."""
    rows = [
        [name, run.label(method), *_cell(run, reference, name, method)]
        for name in run.datasets
        for method in run.methods
        if len(rows_of(reference.trials, name, method))
    ]
    header = ["dataset", "method", "this run", "published", "difference", "allowed", "Figure 1", ""]
    agreeing = sum(row[-1] in ("identical", "agrees") for row in rows)
    return Agreement(TextTable(header, rows), agreeing)


def _cell(run: Results, reference: Results, name: str, method: str) -> list[str]:
    ours, theirs = (rows_of(r.trials, name, method)["accuracy"] for r in (run, reference))
    if ours.empty:
        return [NOT_RUN, summary(theirs), "", "", "", NOT_RUN]
    gap = ours.mean(skipna=False) - theirs.mean()
    allowed = printed.tolerance(theirs.std(ddof=0))
    apart = distance(*(mean_curve(r, name, method) for r in (run, reference)))
    if not (abs(gap) <= allowed and (apart or 0) <= CURVE_TOLERANCE):
        verdict = "DIFFERS"
    else:
        verdict = "identical" if list(ours) == list(theirs) and not apart else "agrees"
    curve = "" if apart is None else f"{apart:.4f}"
    return [summary(ours), summary(theirs), f"{gap:+.4f}", f"{allowed:.4f}", curve, verdict]
