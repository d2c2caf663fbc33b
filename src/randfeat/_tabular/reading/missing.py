"""The ways in which people write that a value is missing."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from randfeat._tabular.reading.numbers import both_readings
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.table import Array, Column, mask

#: Missing wherever they occur. All spellings are in lower case.
CERTAIN = frozenset({"", "?", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"})
CERTAIN |= {"#spill!", "#calc!", "#field!", "#blocked!", "#connect!", "#busy!", "#getting_data"}
#: Missing in an input, but possibly a label: NA is also North America.
LIKELY = CERTAIN | {"na", "n/a", "n.a.", "nan", "null", "<na>", "nat", r"\n"}
#: Missing among numbers and dates, but a level like any other among words.
AMONG_FIGURES = LIKELY | {"none", "nil", "missing", "-", "--", "–", "—", ".", "..", "-nan"}
#: So is a spreadsheet's error in any language, such as #WERT!, #¡VALOR! or #N/D.
_ERROR = r"^#(?:[^\s#a-z]+[!?]|NV|N/[A-Z]|Н/Д)$"
#: Stands for a workbook's formula that has no stored value. That is an error, not a gap.
UNCALCULATED = "#UNCALCULATED!"


def is_usual_gap(cell: str) -> bool:
    text = cell.strip()
    return text.lower() in AMONG_FIGURES or bool(re.match(_ERROR, text))


def is_na_code(column: Column) -> Array:
    """Which values are an NA in the company of codes such as EU, where it is one of them."""
    texts = column.texts()
    is_na = mask(pc.equal(texts, "NA"))
    if not is_na.any():
        return is_na
    codes = mask(pc.match_substring_regex(texts, "^[A-Z]{2,5}$"))
    words = texts.filter(codes).to_pylist()
    return is_na & any(word.lower() not in AMONG_FIGURES | {"true", "false"} for word in words)


def is_missing(column: Column, spellings: frozenset[str], options: ReadOptions) -> Array:
    """Which of the column's distinct values are missing."""
    if not column.is_text and not options.missing:
        return mask(column.values.is_null(nan_is_null=True))
    lower = pc.utf8_lower(texts := column.texts())
    if spellings is AMONG_FIGURES:
        spellings |= set(lower.filter(pc.match_substring_regex(texts, _ERROR)).to_pylist())
    words = spellings - {text.strip().lower() for text in options.not_missing}
    words |= {"", *(text.strip().lower() for text in options.missing)}
    found = mask(pc.is_in(lower, pa.array(sorted(words))))
    if not options.missing:
        return found
    # A code that is a number matches each of its spellings: -200, -200.0 and -200,0.
    codes = _values(pa.array([text.strip() for text in options.missing]), options)
    texts = pc.if_else(found, "nan", texts)
    return found | np.isin(_values(texts, options if column.is_text else ReadOptions()), codes)


def _values(texts: pa.Array, options: ReadOptions) -> Array:
    """A text with two readings takes the decimal mark of the others, or else the one given."""
    point, comma = both_readings(texts)
    lead = np.isnan(point).sum() - np.isnan(comma).sum()
    if lead > 0 or (lead == 0 and options.decimal == "comma"):
        return np.where(np.isnan(comma), point, comma)
    return np.where(np.isnan(point), comma, point)
