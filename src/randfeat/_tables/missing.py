"""The ways in which people write that a value is missing."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from randfeat._tables.numbers import both_readings
from randfeat._tables.options import ReadOptions
from randfeat._tables.table import Array, Column, mask

#: Missing wherever they occur. All spellings are in lower case.
CERTAIN = frozenset({"", "?", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"})
#: Missing in an input, but possibly a label: NA is also North America.
LIKELY = CERTAIN | {"na", "n/a", "n.a.", "nan", "null", "<na>", "nat", r"\n"}
#: Missing among numbers and dates, but a level like any other among words.
AMONG_FIGURES = LIKELY | {"none", "nil", "missing", "-", "--", "–", "—", ".", "..", "-nan"}
#: Stands for a workbook's formula that has no stored value. That is an error, not a gap.
UNCALCULATED = "#UNCALCULATED!"


def is_usual_gap(cell: str) -> bool:
    return cell.strip().lower() in AMONG_FIGURES or cell == UNCALCULATED


def gaps(column: Column, spellings: frozenset[str], options: ReadOptions) -> Array:
    """Which of the column's distinct values are missing."""
    if not column.is_text and not options.missing:
        return mask(column.values.is_null(nan_is_null=True))
    words = spellings - {text.strip().lower() for text in options.not_missing}
    words |= {"", *(text.strip().lower() for text in options.missing)}
    found = mask(pc.is_in(pc.utf8_lower(column.texts()), pa.array(sorted(words))))
    if not options.missing:
        return found
    # A code that is a number matches each of its spellings: -200, -200.0 and -200,0.
    codes = _values(pa.array([text.strip() for text in options.missing]), options)
    texts = pc.if_else(found, "nan", column.texts())
    return found | np.isin(_values(texts, options if column.is_text else ReadOptions()), codes)


def _values(texts: pa.Array, options: ReadOptions) -> Array:
    """A text with two readings takes the decimal mark of the others, or else the one given."""
    point, comma = both_readings(texts)
    lead = np.isnan(point).sum() - np.isnan(comma).sum()
    if lead > 0 or (lead == 0 and options.decimal == "comma"):
        return np.where(np.isnan(comma), point, comma)
    return np.where(np.isnan(point), comma, point)
