"""Matching a category or class label with its other spellings.

A file that has passed through a spreadsheet or pandas may have 7 for 007, 1.0 for 1, or TRUE for
True. A *level* is one value of a categorical column in the training file.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal

import numpy as np

from randfeat._tabular.reading.table import ESCAPED_CONTROL, Array

_PLAIN_TRUTH = {"true": "1", "false": "0", "yes": "1", "no": "0"}
#: These mean true and false only in a column of nothing else, since F is also female, and N north.
_TRUTH = dict.fromkeys(["1", "t", "y", "on", ".true", "wahr", "ja", "vrai", "oui"], "1")
_TRUTH |= dict.fromkeys(["0", "f", "n", "off", ".false", "falsch", "nein", "faux", "non"], "0")


def tidy(text: str) -> str:
    """Normalise a text's Unicode form and whitespace, so that texts that look alike are equal."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def loose_key(text: str) -> str:
    """Normalise a category or label so that spellings such as "007", "7" and "7.0" become equal.

    This undoes the changes that a spreadsheet may make. The result ignores case, leading zeros, a
    trailing ".0" and a final full stop. "True" and "yes" become "1", and "false" and "no" become
    "0".
    """
    text = tidy(ESCAPED_CONTROL.sub(" ", text)).casefold().removesuffix(".")
    text = re.sub(r'^="(.*)"$|^\'(.*)$', r"\1\2", text)
    if re.fullmatch(r"[-+]?\d{1,25}([.,]\d{1,25})?", text):
        return f"{(Decimal(text.replace(',', '.')) + 0).normalize():f}"  # + 0 turns -0 into 0
    return _PLAIN_TRUTH.get(text, text)


def truth_key(text: str) -> str:
    """Return "1" or "0" for any usual spelling of true or false, or else the normalised text."""
    return _TRUTH.get(text := loose_key(text), text)


def is_true_or_false(texts: Collection[str]) -> bool:
    """Return whether every text is a spelling of true or of false, and both occur.

    Three or more single letters, such as T, F and N, do not count, since they may be any code.
    """
    letters = len(texts) > 2 and all(len(text) == 1 and text.isalpha() for text in texts)
    return (
        not letters
        and all(truth_key(text) in ("0", "1") for text in texts)
        and (len({truth_key(text) for text in texts}) == 2)
    )


def match_levels(texts: Sequence[str], levels: Sequence[str]) -> Array:
    """Return the index of each of `texts` in the list of known categories `levels`, or else -1.

    An exact match is preferred. Otherwise a text matches a category that differs only in spelling
    (7 and 007, TRUE and true), provided that exactly one category does.
    """
    key: Callable[[str], str] = truth_key if is_true_or_false({*levels} - {""}) else loose_key
    exact = {level: position for position, level in enumerate(levels)}
    alike: dict[str, int] = {}
    for position, level in enumerate(levels):
        alike[key(level)] = -1 if key(level) in alike else position
    found = [exact[text] if text in exact else alike.get(key(text), -1) for text in texts]
    return np.array(found, dtype=np.int64)
