"""Escapes text from users, such as column names and labels, for each format that randfeat writes.

Such text must never act as a formula, markup or terminal code. HTML is escaped by the templates.
"""

import re

_NUMBER = re.compile(r"[+-]?[.,]?\d[\d.,]*([eE][+-]?\d+)?%?")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": "$-$",
        # At the start of a table row these would be arguments of the \\ before them.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)


def one_line(text: str) -> str:
    """Replace each run of line breaks and other control characters in `text` with one space."""
    return _CONTROL.sub(" ", text)


def spreadsheet(text: str) -> str:
    """Prefix `text` with an apostrophe if a spreadsheet would otherwise run it as a formula.

    Signed numbers such as -1 and +1 are left as they are.
    """
    risky = text.startswith(("\t", "\r")) or text.lstrip().startswith(tuple("=+-@＝＋－＠"))
    harmless = _NUMBER.fullmatch(text) or text in ("+", "-")
    return "'" + text if risky and not harmless else text


def markdown(text: str) -> str:
    """Escape `text` so that it appears literally in a Markdown sentence, heading or table cell."""
    text = re.sub(r"[\\`*_\[\]<>|&~$#!]", r"\\\g<0>", one_line(text).strip())
    # Escape a start that would make a list ("1. ", "- ") or a horizontal rule ("---").
    return re.sub(r"^(?:(\d+)(?=[.)](?: |$))|(?=[-+](?: |$)|[-= ]+$))", r"\1\\", text)


def latex(text: str) -> str:
    """Escape `text` so that it appears literally in a LaTeX paragraph or table cell."""
    return re.sub(r"-(?=-)", "-{}", one_line(text).translate(_LATEX))


def plot(text: str) -> str:
    """Escape `text` for a matplotlib label, so that dollar signs do not start a formula."""
    return one_line(text).replace("$", r"\$")
