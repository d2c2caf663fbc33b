"""Parsing numbers as people write them: 1,234.5, 1.234,5, 1 234, €12, 5% and (3).

Each text is parsed with both a decimal point and a decimal comma, and `cells` chooses one.
"""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from randfeat._tabular.reading.table import Array, mask

_CURRENCY = r"(?:(?:US|R|C|A)?\p{Sc}|USD|EUR|GBP|CHF)"
#: Replacements, applied in order, that strip currency and % signs, turn (3) and 3- into -3, and
#: turn spaces or apostrophes between thousands into underscores.
_TIDY = [
    (r'^="(.*)"$|^\'(.*)$', r"\1\2"),  # what keeps a spreadsheet from converting a cell
    ("[−–]", "-"),
    (rf"^([-+(]?){_CURRENCY} *| *(?:{_CURRENCY}|%)(\)?)$", r"\1\2"),
    (r"^\((.*)\)$|^([\d.,]+)-$", r"-\1\2"),
    (r"(\d)[ '’](\d{3})", r"\1_\2"),
    (r"(_\d{3})[ '’](\d{3})", r"\1_\2"),
]


def both_readings(texts: pa.Array) -> tuple[Array, Array]:
    """Parse the texts twice: with a decimal point, and with a decimal comma.

    A text that is not a number with that decimal mark is NaN in that array.
    """
    with suppress(pa.ArrowInvalid):
        return _plain(texts, ".")
    if not mask(pc.match_substring(texts, ".")).any():
        with suppress(pa.ArrowInvalid):
            return _plain(texts, ",")[::-1]
    texts = pc.utf8_normalize(texts, "NFKC")  # no-break spaces and full-width digits
    divisor = np.where(mask(pc.ends_with(texts, "%")), 100, 1)
    for pattern, replacement in _TIDY:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return _read(texts, ".", ",") / divisor, _read(texts, ",", ".") / divisor


def _plain(texts: pa.Array, mark: str) -> tuple[Array, Array]:
    """Parse `texts` as numbers in two ways, and return both arrays.

    The first takes the character `mark` ("." or ",") as the decimal mark. The second takes it as a
    thousands separator, with NaN where it cannot be one. This is a fast path for simple numbers:
    any other text, such as one with a currency sign or two separators, raises ArrowInvalid.
    """
    values = pc.replace_substring(texts, mark, ".").cast(pa.float64()).to_numpy()
    marked = mask(pc.match_substring(texts, mark))
    grouped = mask(pc.match_substring_regex(texts, rf"^[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$"))
    other = np.where(marked, np.nan, values)
    other[grouped] = np.round(values[grouped] * 1000)
    return values, other


def _read(texts: pa.Array, mark: str, grouping: str) -> Array:
    """Parse texts with the decimal `mark` and thousands separator `grouping`; NaN on failure."""
    lakhs = r"|(,\d\d)+,\d{3}" if grouping == "," else ""  # Indian grouping: 12,34,567
    whole = rf"(\d+|[1-9]\d{{0,2}}(([{grouping}_]\d{{3}})+{lakhs}))"
    pattern = rf"^[-+]?(({whole}([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?|inf|infinity|∞)$"
    texts = pc.if_else(pc.match_substring_regex(texts, pattern, ignore_case=True), texts, "nan")
    for old, new in ((grouping, ""), ("_", ""), (mark, "."), ("∞", "inf")):
        texts = pc.replace_substring(texts, old, new)
    return texts.cast(pa.float64()).to_numpy()
