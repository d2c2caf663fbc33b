"""The table of verdicts on the paper's claims, and the report's section with the evidence."""

from collections.abc import Iterator

from randfeat._presentation.table import TextTable
from randfeat._replication.studies.folder import Exhibit, RunFolder
from randfeat._replication.studies.verdicts.claims import Claim, judge

TITLE = "The evidence"


def claims(run: RunFolder) -> list[Claim]:
    """Judge the paper's four claims from the results stored in `run`."""
    return judge(run.paper, *map(run.table, ("more_trials.csv", "short_fits.csv", "seeds.csv")))


def table(run: RunFolder) -> TextTable:
    """The contents of verdicts.csv: one row for each of the paper's claims, with our verdict."""
    rows = []
    for number, claim in enumerate(claims(run), 1):
        if run.paper.sets_as_in_the_paper:
            rows.append([str(number), claim.verdict, claim.basis, claim.statement, claim.scope])
        else:
            reason = "No data set ran with both of the paper's methods and the paper's settings."
            rows.append([str(number), "not judged", reason, claim.statement, ""])
    return TextTable(["claim", "verdict", "evidence", "statement", "scope"], rows)


def exhibits(run: RunFolder) -> Iterator[Exhibit]:
    for claim in claims(run):
        yield claim.evidence
