"""The summary of results that is printed at the end of a successful run."""

import sys
from pathlib import Path

import pandas as pd

from randfeat._progress import say
from randfeat._replication.studies.paper import tables
from randfeat._replication.studies.paper.results import Results
from randfeat._tidy import read_csv


def print_results(folder: Path, *, with_verdicts: bool) -> None:
    """Print Table 1 (test accuracies) and any warnings, from the results in `folder`.

    If `with_verdicts` is true and some data set ran with the paper's settings, also print whether
    each of the paper's claims holds.
    """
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
