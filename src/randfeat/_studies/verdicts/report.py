"""The verdicts as a table, and the evidence for them as a section of the report."""

from randfeat._presentation.prose import listed
from randfeat._presentation.table import TextTable
from randfeat._studies.folder import RunFolder
from randfeat._studies.verdicts.claims import Claim, judge


def claims(run: RunFolder) -> list[Claim]:
    return judge(run.paper, run.table("more_trials.csv"), run.table("short_fits.csv"))


def table(run: RunFolder) -> TextTable:
    rows = [[str(i), c.verdict, c.basis, c.statement] for i, c in enumerate(claims(run), 1)]
    return TextTable(["claim", "verdict", "evidence", "statement"], rows)


def findings(run: RunFolder) -> list[str]:
    judged, said = claims(run), []
    for verdict, words in (("holds", "bears out"), ("does not hold", "contradicts")):
        if topics := [claim.topic for claim in judged if claim.verdict == verdict]:
            said.append(f"{words} the paper on {listed(topics)}")
    return [f"This run {'. It '.join(said)}."] if said and not run.paper.changes else []


def section(run: RunFolder) -> str:
    parts = [
        f"### Claim {number}: {claim.topic}\n\n*{claim.statement}*\n\n{claim.method}\n\n"
        + claim.evidence.markdown()
        for number, claim in enumerate(claims(run), 1)
    ]
    return "\n".join(["## The evidence\n", *parts])
