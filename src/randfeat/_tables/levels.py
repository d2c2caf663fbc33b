"""Recognising a category or label that another program has spelt differently."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from randfeat._tables.table import Array

_TRUTH = {"true": "1", "false": "0", "yes": "1", "no": "0"}


def tidy(text: str) -> str:
    """One spelling for texts that look the same."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def loose(text: str) -> str:
    """What survives a spreadsheet: no case, leading zeros, ".0" or final full stop."""
    text = tidy(text).casefold().removesuffix(".")
    text = re.sub(r'^="(.*)"$|^\'(.*)$', r"\1\2", text)
    if re.fullmatch(r"[-+]?\d{1,25}([.,]\d{1,25})?", text):
        return f"{(Decimal(text.replace(',', '.')) + 0).normalize():f}"  # + 0 turns -0 into 0
    return _TRUTH.get(text, text)


def match_levels(texts: Sequence[str], levels: Sequence[str]) -> Array:
    """Each text's position among the levels: as spelt, else the only one like it, else -1."""
    exact = {level: position for position, level in enumerate(levels)}
    alike: dict[str, int] = {}
    for position, level in enumerate(levels):
        alike[loose(level)] = -1 if loose(level) in alike else position
    found = [exact[text] if text in exact else alike.get(loose(text), -1) for text in texts]
    return np.array(found, dtype=np.int64)
