"""The report's closing discussion. Each sentence is printed only if this run supports it."""

from collections.abc import Iterator

from randfeat._presentation.prose import listed
from randfeat._studies.authors_cells import report as authors_cells
from randfeat._studies.comparison import report as comparison
from randfeat._studies.folder import RunFolder
from randfeat._studies.paper.closeness import TableCell, table_cells
from randfeat._studies.verdicts import report as verdicts


def discussion(run: RunFolder) -> dict[str, list[str]]:
    """Each heading's sentences. A run that changed the protocol says nothing of the paper."""
    if run.paper.changes:
        return {}
    cells = [cell for cell in table_cells(run.paper) if len(cell.ours)]
    accuracy, sensitivity, speed, zeros = (claim.verdict for claim in verdicts.claims(run))
    misses = [cell for cell in cells if not cell.agrees]
    supported = {
        "What replicates": {
            f"Table 1 does, in {len(cells) - len(misses)} of {len(cells)} cells.": (
                len(misses) < len(cells) / 2
            ),
            "At the chosen cells, the two methods rank as the paper says.": accuracy == "holds",
            "Fourier features need the more careful search for a bandwidth.": sensitivity
            == "holds",
            "ReLU features are the quicker to train and to predict with.": speed == "holds",
            "They owe that to their zeros.": speed == zeros == "holds",
        },
        "What does not": {
            **dict.fromkeys(_misses(run, misses), True),
            "The ranking of the two methods is not the paper's on every set.": (
                accuracy == "does not hold"
            ),
            "Fourier features are not the more sensitive to the bandwidth.": (
                sensitivity == "does not hold"
            ),
            "ReLU features are not always quicker.": speed == "does not hold",
            "Zeros are not the main cause of ReLU's speed: dense products gain nothing from them, "
            "and the same code with no zeros is nearer to ReLU's time than to Fourier's.": (
                zeros == "does not hold" and speed != "does not hold"
            ),
        },
        "Why": dict.fromkeys(_reasons(run, misses), True),
        "What to choose": {
            **dict.fromkeys(_choices(run), True),
            "If you cannot search the bandwidth, ReLU features forgive a wider range of it.": (
                sensitivity == "holds"
            ),
        },
    }
    said = {heading: [s for s, holds in own.items() if holds] for heading, own in supported.items()}
    return {heading: sentences for heading, sentences in said.items() if sentences}


def _misses(run: RunFolder, misses: list[TableCell]) -> Iterator[str]:
    for cell in misses:
        yield (
            f"On {cell.dataset}, {run.label(cell.method)} features score {cell.ours.mean():.3f} "
            f"where the paper has {cell.mean:.3f}."
        )


def _reasons(run: RunFolder, misses: list[TableCell]) -> Iterator[str]:
    if "authors_cells" in run.studies:
        agreeing = {cell[:2] for cell in table_cells(authors_cells.results_of(run)) if cell.agrees}
        if names := [f"{run.label(c.method)} on {c.dataset}" for c in misses if c[:2] in agreeing]:
            yield (
                f"For {listed(names)} the cause is the search and not the training, since at the "
                "authors' cell the same code agrees."
            )


def _choices(run: RunFolder) -> Iterator[str]:
    if "comparison" in run.studies:
        yield from comparison.on_the_choice(run)
