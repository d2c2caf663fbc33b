"""What a run prints of its results as it ends."""

import sys
from pathlib import Path

import pandas as pd

from randfeat._progress import say
from randfeat._replication.studies.paper import tables
from randfeat._replication.studies.paper.results import Results
from randfeat._tidy import read_csv


def print_results(folder: Path, *, with_verdicts: bool) -> None:
    results = Results.load(folder)
    say("\nTable 1. Test accuracy, mean(standard deviation)\n")
    say(tables.with_paper(results).text())
    if with_verdicts and results.sets_as_in_the_paper:
        for row in read_csv(folder / "verdicts.csv").itertuples():
            verdict = f"{row.verdict}, {row.scope}" if pd.notna(row.scope) else row.verdict
            say(f"Claim {row.claim}: {verdict}. {row.statement}\n    {row.evidence}")
        say("")
    for warning in tables.warnings(results):
        print(f"Warning: {warning}", file=sys.stderr)
