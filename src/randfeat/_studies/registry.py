"""Every study, in the order of the report. Its name is its target and its key in config.yaml."""

from randfeat._studies.study import Study

_THEOREMS = ("universality", "kernel", "maurey", "composition", "depth", "learning_rate")
_TABLE_FORMS = (".csv", ".md", ".tex", "_tabular.tex")
_COMPARISON_FORMS = ("_vs_paper.csv", "_vs_paper.md", "_vs_paper_tabular.tex")

STUDIES = {
    "verdicts": Study("verdicts", ("more_trials.csv", "short_fits.csv")),
    "paper": Study(
        "paper",
        tables=("screen.csv", "trials.csv", "boundaries.csv", "provenance.json"),
        figures=("figure1", "figure2", "heatmaps", "boundaries"),
        summaries=tuple(f"table{n}{end}" for n in "12" for end in _TABLE_FORMS + _COMPARISON_FORMS),
    ),
    "authors_cells": Study("authors_cells", ("authors_cells.csv",)),
    "sweep": Study("sweep", ("sweep.csv",), figures=("sweep",)),
    "ablations": Study("ablations", ("ablations.csv", "seeds.csv", "timing.csv")),
    "tuned": Study("tuned", ("tuned.csv",), figures=("tuned",)),
    "tuned_wide": Study("tuned", ("tuned_wide.csv",)),
    "theory": Study("theory", tuple(f"theory/{n}.csv" for n in _THEOREMS), figures=("theory",)),
}

#: These are part of every run. The report shows any other if it is asked for or up to date.
ALWAYS = ("verdicts", "paper")
