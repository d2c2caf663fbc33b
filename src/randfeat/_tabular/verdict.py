"""The verdict of `randfeat compare`: which family of features suits a user's table best.

The paper's experiment runs one grid search for each method, so its trials leave out the noise of
tuning and cannot rank the methods. The verdict comes instead from `_comparison`, which splits the
rows repeatedly and tunes every method anew on each split.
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

#: Round numbers that bound the time, since the verdict takes 90 fits of each method by default.
#: They are the most rows in a fit, and the most features unless the user asks for more.
_MOST_ROWS, _MOST_FEATURES = 10_000, 500


def compare_families(
    table: LabelledTable,
    rows: CodedRows,
    families: Mapping[str, FeatureFamily],
    size: int | None,
    usual_size: Callable[[int], int],
    repeats: int,
    margin: float | None,
    seed: int,
) -> Comparison:
    """Compare every pair of feature `families` on a user's table, over `repeats` train/test splits.

    `rows` holds all of the table's rows as numbers, followed by those of a test file, if any.
    `table` supplies the task and each row's group or time. If it has groups or times, the test
    file's rows are left out.

    `size` is the number of features. If it is None, `usual_size(number of training rows)` is used,
    up to 500. `margin` is the largest difference in score that counts as negligible, and `seed`
    fixes the splits and the features. Each difference is the score of the family that is listed
    later minus that of the earlier one.
    """
    x, y, encoder = rows
    split_by = table.groups if table.times is None else table.times
    n_classes = int(y.max()) + 1 if table.schema.classes else 0
    if split_by is not None:
        x, y = x[: len(split_by)], y[: len(split_by)]
    resampling = Resampling(repeats, seed, max_rows=_MOST_ROWS, scaler=encoder)
    repeated = resampling.of(ComparedRows(x, y, n_classes, split_by, table.times is not None))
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
    """Describe `result` in words: a line for each pair of methods, then how they were compared."""
    metric, labels, lines = result.metric, result.labels, []
    for gap in result.overall.itertuples():
        first, second = labels[gap.method], labels[gap.against]
        interval = Interval(gap.difference, gap.low, gap.high).text("+.4f")
        measured = f"{first}'s {metric} minus {second}'s is {interval}."
        winner = first if gap.verdict == "better" else second
        if np.isnan(gap.low):
            lines.append(f"Too few repeats have a defined {metric} to judge: {measured}")
        elif gap.verdict == "equivalent":
            lines.append(f"The difference lies within the margin: {measured}")
        elif gap.verdict == "undecided":
            power = f"A difference of {gap.detectable:.4f} would probably have been found."
            lines.append(f"The difference does not exceed the noise: {measured} {power}")
        else:
            lines.append(
                f"{winner} is more accurate, and the difference exceeds the noise: {measured}"
            )
    means = result.scores.groupby("method")["score"].mean()
    listed = ", ".join(f"{label} {means[name]:.4f}" for name, label in labels.items())
    repeats = result.scores["repeat"].nunique()
    tuned = f"Each method was fitted by ridge regression, tuned anew on each of {repeats} splits."
    return "\n".join([*lines, f"{tuned} Mean {metric}: {listed}.", result.scope])


def write_verdict(result: Comparison, folder: Path) -> None:
    """Write the comparison of feature families `result` into `folder`.

    The files are a summary in words (verdict.txt), three CSV tables of the scores and their
    differences, and a figure.
    """
    settings = result.scores["settings"].map(settings_text)
    write_text(folder / "verdict.txt", verdict_text(result) + "\n")
    write_csv(folder / "comparison.csv", result.scores.assign(settings=settings))
    write_csv(folder / "comparison_differences.csv", result.differences)
    write_csv(folder / "comparison_overall.csv", result.overall)
    drawing.in_file(drawing.verdicts(result), FigureFile(folder / "comparison"))
