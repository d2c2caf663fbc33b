"""The verdicts as a table, and the evidence for them as a section of the report."""

from collections.abc import Iterator

from randfeat._presentation.table import TextTable
from randfeat._replication.studies.folder import Exhibit, RunFolder
from randfeat._replication.studies.verdicts.claims import Claim, judge

TITLE = "The evidence"


def claims(run: RunFolder) -> list[Claim]:
    return judge(run.paper, *map(run.table, ("more_trials.csv", "short_fits.csv", "seeds.csv")))


def table(run: RunFolder) -> TextTable:
    rows = []
    for number, claim in enumerate(claims(run), 1):
        if run.paper.sets_as_in_the_paper:
            rows.append([str(number), claim.verdict, claim.basis, claim.statement, claim.scope])
        else:
            reason = "No set ran with both of the paper's methods and the paper's settings."
            rows.append([str(number), "not judged", reason, claim.statement, ""])
    return TextTable(["claim", "verdict", "evidence", "statement", "scope"], rows)


def exhibits(run: RunFolder) -> Iterator[Exhibit]:
    for claim in claims(run):
        yield claim.evidence
