"""Numbers as people write them: 1,234.5, 1.234,5, 1 234, €12, 5% and (3)."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from randfeat._tabular.reading.table import Array, mask

_CURRENCY = r"(?:(?:US|R|C|A)?\p{Sc}|USD|EUR|GBP|CHF)"
_TIDY = [
    (r'^="(.*)"$|^\'(.*)$', r"\1\2"),  # what keeps a spreadsheet from converting a cell
    ("[−–]", "-"),
    (rf"^([-+(]?){_CURRENCY} *| *(?:{_CURRENCY}|%)(\)?)$", r"\1\2"),
    (r"^\((.*)\)$|^([\d.,]+)-$", r"-\1\2"),
    (r"(\d)[ '’](\d{3})", r"\1_\2"),
    (r"(_\d{3})[ '’](\d{3})", r"\1_\2"),
]


def both_readings(texts: pa.Array) -> tuple[Array, Array]:
    """Each text's value with a decimal point, and with a decimal comma; NaN where it has none."""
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
    """Bare numbers, by far the commonest case: with `mark` as decimal mark, and as grouping."""
    values = pc.replace_substring(texts, mark, ".").cast(pa.float64()).to_numpy()
    marked = mask(pc.match_substring(texts, mark))
    grouped = mask(pc.match_substring_regex(texts, rf"^[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$"))
    other = np.where(marked, np.nan, values)
    other[grouped] = np.round(values[grouped] * 1000)
    return values, other


def _read(texts: pa.Array, mark: str, grouping: str) -> Array:
    lakhs = r"|(,\d\d)+,\d{3}" if grouping == "," else ""
    whole = rf"(\d+|[1-9]\d{{0,2}}(([{grouping}_]\d{{3}})+{lakhs}))"
    pattern = rf"^[-+]?(({whole}([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?|inf|infinity|∞)$"
    texts = pc.if_else(pc.match_substring_regex(texts, pattern, ignore_case=True), texts, "nan")
    for old, new in ((grouping, ""), ("_", ""), (mark, "."), ("∞", "inf")):
        texts = pc.replace_substring(texts, old, new)
    return texts.cast(pa.float64()).to_numpy()
