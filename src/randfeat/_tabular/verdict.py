"""The verdict of `randfeat compare`: which family of features suits a user's table best.

The paper's study searches once, so its trials cannot rank the methods. The verdict comes from a comparison
in which every repeat has its own search.
"""

import itertools
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from randfeat._comparison import drawing
from randfeat._comparison.compare import compare
from randfeat._comparison.inputs import as_method
from randfeat._comparison.methods import settings_text
from randfeat._comparison.resampling import Resampling
from randfeat._comparison.result import Comparison
from randfeat._comparison.rows import ComparedRows
from randfeat._core.families import FeatureFamily
from randfeat._files import write_text
from randfeat._presentation.figures import FigureFile
from randfeat._tabular.reading.coded import CodedRows
from randfeat._tabular.reading.labelled import LabelledTable
from randfeat._tidy import write_csv
from randfeat._validation.intervals import Interval

#: The verdict takes 90 fits of each method, so each has at most so many rows and, unless the user
#: asks for more, features.
_MOST_ROWS, _MOST_FEATURES = 10_000, 500


def judge(
    table: LabelledTable,
    rows: CodedRows,
    families: Mapping[str, FeatureFamily],
    size: int | None,
    usual_size: Callable[[int], int],
    repeats: int,
    margin: float | None,
    seed: int,
) -> Comparison:
    """Compare each family with each that is listed before it, on all of a table's `rows`.

    Without a `size`, the number of features is `usual_size` of the number of training rows.
    With groups or times, the rows of a test file have no part in it.
    """
    (x, y, encoder), held = rows, table.groups if table.times is None else table.times
    n_classes = int(y.max()) + 1 if table.schema.classes else 0
    if held is not None:
        x, y = x[: len(held)], y[: len(held)]
    resampling = Resampling(repeats, seed, max_rows=_MOST_ROWS, scaler=encoder)
    repeated = resampling.of(ComparedRows(x, y, n_classes, held, table.times is not None))
    result, _ = compare(
        [as_method(name, family) for name, family in families.items()],
        [repeated],
        [size or min(usual_size(round(0.8 * len(repeated.data))), _MOST_FEATURES)],
        [(later, earlier) for earlier, later in itertools.combinations(families, 2)],
        margin=margin,
        labels={name: str(family.label) for name, family in families.items()},
    )
    return result


def verdict_text(result: Comparison) -> str:
    """A line for each pair of methods, and then how they were compared."""
    metric, labels, lines = result.metric, result.labels, []
    for gap in result.overall.itertuples():
        first, second = labels[gap.method], labels[gap.against]
        interval = Interval(gap.difference, gap.low, gap.high).text("+.4f")
        measured = f"{first}'s {metric} less {second}'s is {interval}."
        winner = first if gap.verdict == "better" else second
        if np.isnan(gap.low):
            lines.append(f"Too few repeats have a defined {metric} to judge: {measured}")
        elif gap.verdict == "equivalent":
            lines.append(f"The difference lies within the margin: {measured}")
        elif gap.verdict == "undecided":
            power = f"One of {gap.detectable:.4f} would probably have shown."
            lines.append(f"The difference does not exceed the noise: {measured} {power}")
        else:
            lines.append(
                f"{winner} is more accurate, and the difference exceeds the noise: {measured}"
            )
    means = result.scores.groupby("method")["score"].mean()
    listed = ", ".join(f"{label} {means[name]:.4f}" for name, label in labels.items())
    repeats = result.scores["repeat"].nunique()
    tuned = f"That is with ridge regression, tuned anew on each of {repeats} splits."
    return "\n".join([*lines, f"{tuned} Mean {metric}: {listed}.", result.scope])


def write_verdict(result: Comparison, folder: Path) -> None:
    settings = result.scores["settings"].map(settings_text)
    write_text(folder / "verdict.txt", verdict_text(result) + "\n")
    write_csv(folder / "comparison.csv", result.scores.assign(settings=settings))
    write_csv(folder / "comparison_differences.csv", result.differences)
    write_csv(folder / "comparison_overall.csv", result.overall)
    drawing.in_file(drawing.verdicts(result), FigureFile(folder / "comparison"))
