"""ReLU against Fourier on a user's data, in a sentence."""

import numpy as np
import pandas as pd

from randfeat._reporting import intervals


def sentence(trials: pd.DataFrame) -> str:
    """From trials with the column `correct`, which tells for each held-out row if it was."""
    relu, fourier = (trials[trials["method"] == method] for method in ("relu", "fourier"))
    if trials["accuracy"].isna().any():
        return "Some trials diverged, so the methods cannot be compared."
    # With few held-out rows, which ones they happen to be matters more than the features drawn.
    by_row = np.mean(list(relu["correct"]), axis=0) - np.mean(list(fourier["correct"]), axis=0)
    gap = intervals.difference(relu["accuracy"], fourier["accuracy"], also=by_row)
    measured = (
        f"ReLU's accuracy less Fourier's is {gap.text('+.4f')}, with a 95% interval over "
        f"{len(relu)} trials and {len(by_row):,} held-out rows"
    )
    if gap.low > 0 or gap.high < 0:
        winner = "ReLU" if gap.estimate > 0 else "Fourier"
        return f"{winner} is more accurate, and the difference exceeds the noise: {measured}."
    return f"The difference does not exceed the noise: {measured}."
