"""Check a run against a reference run, as `randfeat verify` does with the published results.

Other hardware rounds differently, so the accuracies need only agree within a tolerance.
"""

from dataclasses import dataclass

from randfeat._presentation.table import TextTable
from randfeat._replication.studies.paper import printed
from randfeat._replication.studies.paper.closeness import distance, mean_curve
from randfeat._replication.studies.paper.results import Results, rows_of
from randfeat._replication.studies.paper.tables import NOT_RUN, summary

#: The largest mean absolute difference in accuracy at which two runs' curves of Figure 1 agree.
CURVE_TOLERANCE = 0.03


@dataclass(frozen=True)
class Agreement:
    """The comparison of a run with a reference run.

    `table` has a row for each data set and method, and `agreeing` is the number of rows that agree.
    """

    table: TextTable
    agreeing: int

    @property
    def whole(self) -> bool:
        """Whether the run reproduces the reference run for every data set and method compared.

        It is False if the two runs have nothing to compare.
        """
        return 0 < self.agreeing == len(self.table.rows)


def compare(run: Results, reference: Results) -> Agreement:
    """Compare the accuracies of each data set and method that `run` and `reference` both list."""
    rows = [
        [name, run.label(method), *_compare_one(run, reference, name, method)]
        for name in run.datasets
        for method in run.methods
        if len(rows_of(reference.trials, name, method))
    ]
    header = ["dataset", "method", "this run", "published", "difference", "allowed", "Figure 1", ""]
    agreeing = sum(row[-1] in ("identical", "agrees") for row in rows)
    return Agreement(TextTable(header, rows), agreeing)


def _compare_one(run: Results, reference: Results, name: str, method: str) -> list[str]:
    """Compare one data set and method between two runs, as the texts of a table row.

    The texts are both accuracies, their difference, the tolerance, the distance between the curves
    of accuracy against bandwidth, and the verdict.
    """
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
