"""The ways in which people write that a value is missing."""

import pyarrow as pa
import pyarrow.compute as pc

from randfeat._tables.options import ReadOptions
from randfeat._tables.table import Array, Column, mask

#: Missing wherever they occur. All spellings are in lower case.
CERTAIN = frozenset({"", "?", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"})
#: Missing in an input, but possibly a label: NA is also North America.
LIKELY = CERTAIN | {"na", "n/a", "n.a.", "nan", "null", "<na>", "nat", r"\n"}
#: Missing among numbers and dates, but a level like any other among words.
AMONG_FIGURES = LIKELY | {"none", "nil", "missing", "-", "--", "–", "—", ".", "..", "-nan"}


def is_usual_gap(cell: str) -> bool:
    return cell.strip().lower() in AMONG_FIGURES


def gaps(column: Column, spellings: frozenset[str], options: ReadOptions) -> Array:
    """Which of the column's distinct values are missing."""
    if not column.is_text and not options.missing:
        return mask(column.values.is_null(nan_is_null=True))
    words = spellings - {text.strip().lower() for text in options.not_missing}
    words |= {"", *(text.strip().lower() for text in options.missing)}
    return mask(pc.is_in(pc.utf8_lower(column.texts()), pa.array(sorted(words))))
