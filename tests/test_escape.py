"""Text from users is written literally: it never becomes a formula, markup or a terminal code."""

import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from matplotlib.cbook import is_math_text

from randfeat import _escape


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "\t1", "-1e"])
def test_a_formula_is_defused(text):
    assert _escape.spreadsheet(text) == "'" + text


@pytest.mark.parametrize("text", ["-1", "+1", "-1.5e-3", "-0,5", "-5%", "-", "<=50K", "a=b", ""])
def test_numbers_and_words_stay(text):
    assert _escape.spreadsheet(text) == text


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.text("\\`*_[]()<>|&~#!-+=.1a; ", min_size=1, max_size=10).map(str.strip).filter(bool))
def test_markdown_renders_as_the_text(text):
    parser = MarkdownIt().enable(["table", "strikethrough"])
    literal = html.escape(text)
    assert parser.render(_escape.markdown(text)) == f"<p>{literal}</p>\n"
    assert f"<td>{literal}</td>" in parser.render(f"| a |\n|---|\n| {_escape.markdown(text)} |")


def test_latex():
    assert _escape.latex("\\input{a}_5% & $\n[x]--") == (
        r"\textbackslash{}input\{a\}\_5\% \& \$ {[}x{]}-{}-"
    )


@pytest.mark.parametrize("text", ["$a$", "from $5 to $6", r"\$a$ $"])
def test_plots_see_no_mathematics(text):
    assert not is_math_text(_escape.plot(text))


def test_terminals_see_no_control_codes():
    assert _escape.one_line("a\x1b[2J\r\nb") == "a [2J b"
