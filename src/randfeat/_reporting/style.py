"""The look that all figures share: legible in print, in grey and to the colour-blind."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from randfeat._files import atomic

#: Okabe and Ito's palette. Series differ in marker and dash too, never in colour alone.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^Dv<P"
_DASHES = ("-", "--", "-.", ":")

_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "0.92",
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,
    "savefig.dpi": 150,
}


def series(index: int) -> dict[str, Any]:
    """`Axes.plot` arguments for a figure's nth series. Fourier is 0 and ReLU is 1."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _DASHES[index % len(_DASHES)],
    }


@contextmanager
def figure(stem: Path, width: float, height: float) -> Iterator[Figure]:
    """Yield a figure of that size in inches, then save it as `stem`.png and `stem`.pdf."""
    with mpl.rc_context(_STYLE):
        drawn = Figure(figsize=(width, height), layout="constrained")
        yield drawn
        for suffix, metadata in ((".png", {}), (".pdf", {"CreationDate": None})):
            with atomic(stem.with_suffix(suffix)) as partial:
                drawn.savefig(partial, metadata=metadata)
