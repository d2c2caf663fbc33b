"""Recognising a category or label that another program has spelt differently."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal

import numpy as np

from randfeat._tabular.reading.table import ESCAPED_CONTROL, Array

_PLAIN_TRUTH = {"true": "1", "false": "0", "yes": "1", "no": "0"}
#: These mean true and false only where all the levels do: F is also female, and N north.
_TRUTH = dict.fromkeys(["1", "t", "y", "on", ".true", "wahr", "ja", "vrai", "oui"], "1")
_TRUTH |= dict.fromkeys(["0", "f", "n", "off", ".false", "falsch", "nein", "faux", "non"], "0")


def tidy(text: str) -> str:
    """One spelling for texts that look the same."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def loose(text: str) -> str:
    """What survives a spreadsheet: no case, leading zeros, ".0" or final full stop."""
    text = tidy(ESCAPED_CONTROL.sub(" ", text)).casefold().removesuffix(".")
    text = re.sub(r'^="(.*)"$|^\'(.*)$', r"\1\2", text)
    if re.fullmatch(r"[-+]?\d{1,25}([.,]\d{1,25})?", text):
        return f"{(Decimal(text.replace(',', '.')) + 0).normalize():f}"  # + 0 turns -0 into 0
    return _PLAIN_TRUTH.get(text, text)


def truth(text: str) -> str:
    """As `loose`, but "1" or "0" for every usual spelling of true or false."""
    return _TRUTH.get(text := loose(text), text)


def is_true_or_false(texts: Collection[str]) -> bool:
    """Whether the texts spell nothing else. Several letters alone may be any code."""
    letters = len(texts) > 2 and all(len(text) == 1 and text.isalpha() for text in texts)
    return (
        not letters
        and all(truth(text) in ("0", "1") for text in texts)
        and (len({truth(text) for text in texts}) == 2)
    )


def match_levels(texts: Sequence[str], levels: Sequence[str]) -> Array:
    """Each text's position among the levels: as spelt, else the only one like it, else -1."""
    key: Callable[[str], str] = truth if is_true_or_false({*levels} - {""}) else loose
    exact = {level: position for position, level in enumerate(levels)}
    alike: dict[str, int] = {}
    for position, level in enumerate(levels):
        alike[key(level)] = -1 if key(level) in alike else position
    found = [exact[text] if text in exact else alike.get(key(text), -1) for text in texts]
    return np.array(found, dtype=np.int64)
