"""Recognising missing values, which people write as a blank, ?, NA, #N/A and in many other ways.

Whether a text means a missing value depends on its column: "none" does among numbers, but is an
ordinary category among words. So there are three sets of spellings, each within the next.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from randfeat._tabular.reading.numbers import both_readings
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.table import Array, Column, mask

#: These mean a missing value wherever they occur. All spellings are in lower case.
CERTAIN = frozenset({"", "?", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"})
CERTAIN |= {"#spill!", "#calc!", "#field!", "#blocked!", "#connect!", "#busy!", "#getting_data"}
#: These mean a missing value in an input, but may be a class label: NA is also North America.
LIKELY = CERTAIN | {"na", "n/a", "n.a.", "nan", "null", "<na>", "nat", r"\n"}
#: These mean a missing value among numbers and dates. Among words, the added ones are categories.
AMONG_NUMBERS = LIKELY | {"none", "nil", "missing", "-", "--", "–", "—", ".", "..", "-nan"}
#: A spreadsheet's error in any language (#WERT!, #¡VALOR!, #N/D) is missing among numbers too.
_ERROR = r"^#(?:[^\s#a-z]+[!?]|NV|N/[A-Z]|Н/Д)$"
#: Stands for a workbook's formula that has no stored result. Using it raises an error.
UNCALCULATED = "#UNCALCULATED!"


def means_missing(cell: str) -> bool:
    """Return whether a cell would mean a missing value in a column of numbers, as "" or NA do."""
    text = cell.strip()
    return text.lower() in AMONG_NUMBERS or bool(re.match(_ERROR, text))


def is_na_code(column: Column) -> Array:
    """Return a mask of the column's distinct values that marks "NA" if it is a real category.

    "NA" usually means a missing value. It is taken for a category, such as North America, if the
    column has other abbreviations of two to five capital letters, such as "EU".
    """
    texts = column.texts()
    is_na = mask(pc.equal(texts, "NA"))
    if not is_na.any():
        return is_na
    codes = mask(pc.match_substring_regex(texts, "^[A-Z]{2,5}$"))
    words = texts.filter(codes).to_pylist()
    return is_na & any(word.lower() not in AMONG_NUMBERS | {"true", "false"} for word in words)


def missing_mask(column: Column, spellings: frozenset[str], options: ReadOptions) -> Array:
    """Return a mask of the column's distinct values that stand for a missing value.

    These are blanks, the lower-case `spellings` except those in `options.not_missing`, and the
    values in `options.missing`.
    """
    if not column.is_text and not options.missing:
        return mask(column.values.is_null(nan_is_null=True))
    lower = pc.utf8_lower(texts := column.texts())
    if spellings is AMONG_NUMBERS:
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
    """Parse texts as numbers without raising an error, with NaN for those that are not numbers.

    An ambiguous text such as 1,234 takes the decimal mark that parses more of the texts. In a tie
    it takes `options.decimal`, or else the point.
    """
    point, comma = both_readings(texts)
    lead = np.isnan(point).sum() - np.isnan(comma).sum()
    if lead > 0 or (lead == 0 and options.decimal == "comma"):
        return np.where(np.isnan(comma), point, comma)
    return np.where(np.isnan(point), comma, point)
