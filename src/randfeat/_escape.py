"""Users' text stays text in what we write. HTML is escaped by the templates."""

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
    """Without line breaks, and without the control characters that a terminal would obey."""
    return _CONTROL.sub(" ", text)


def spreadsheet(text: str) -> str:
    """A CSV cell that cannot become a formula. Numbers such as -1 and +1 stay as they are."""
    risky = text.startswith(("\t", "\r")) or text.lstrip().startswith(tuple("=+-@＝＋－＠"))
    harmless = _NUMBER.fullmatch(text) or text in ("+", "-")
    return "'" + text if risky and not harmless else text


def markdown(text: str) -> str:
    """Literal text for a Markdown sentence, heading or table cell."""
    text = re.sub(r"[\\`*_\[\]<>|&~$#!]", r"\\\g<0>", one_line(text).strip())
    return re.sub(
        r"^(?:(\d+)(?=[.)](?: |$))|(?=[-+](?: |$)|[-= ]+$))", r"\1\\", text
    )  # lists and rules


def latex(text: str) -> str:
    """Literal text for a LaTeX paragraph or table cell."""
    return re.sub(r"-(?=-)", "-{}", one_line(text).translate(_LATEX))


def plot(text: str) -> str:
    """A matplotlib label in which dollar signs do not start mathematics."""
    return one_line(text).replace("$", r"\$")
