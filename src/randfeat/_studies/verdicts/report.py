"""The verdicts as a table, and the evidence for them as a section of the report."""

from collections.abc import Iterator

from randfeat._presentation.table import TextTable
from randfeat._studies.folder import Exhibit, RunFolder
from randfeat._studies.verdicts.claims import Claim, judge

TITLE = "The evidence"


def claims(run: RunFolder) -> list[Claim]:
    return judge(run.paper, *map(run.table, ("more_trials.csv", "short_fits.csv", "seeds.csv")))


def table(run: RunFolder) -> TextTable:
    rows = [[str(i), c.verdict, c.basis, c.statement] for i, c in enumerate(claims(run), 1)]
    return TextTable(["claim", "verdict", "evidence", "statement"], rows)


def exhibits(run: RunFolder) -> Iterator[Exhibit]:
    for claim in claims(run):
        yield claim.evidence
