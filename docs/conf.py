"""Sphinx's settings. The source folder is the repository's root, so the pages' links need no edit.

The pages are plain Markdown. What only the site has, such as its navigation and the generated
references, is added here as Sphinx reads them.
"""

import sys
from pathlib import Path
from typing import Any

from docutils import nodes
from latex2mathml.converter import convert
from pygments.lexers.special import TextLexer
from sphinx.application import Sphinx

import randfeat

sys.path.insert(0, str(Path(__file__).parents[1]))
from docs import reference

project, author = "randfeat", "The randfeat developers"
copyright = f"2026, {author}"
release = randfeat.__version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "numpydoc"]
root_doc = "docs/index"
include_patterns = [
    *("docs", "docs/*.md", "CHANGELOG.md", "CONTRIBUTING.md", "data", "data/README.md"),
    *("results", "results/published", "results/published/report.md"),
]
exclude_patterns = [".*", "runs", "site", "results/jobs", "data/jobs"]

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
smartquotes = False  # which would turn the two hyphens of a flag into a dash
# The docstrings mark code as Markdown does, with one pair of backticks.
default_role = "literal"
autodoc_typehints = "none"
autosummary_generate = False
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"randfeat {release}"
html_static_path, html_css_files = ["_static"], ["site.css"]
html_extra_path = ["_root"]
html_copy_source = False
html_math_renderer = "mathml"


def _complete_page(_app: Sphinx, name: str, source: list[str]) -> None:
    if name == root_doc:
        source[0] += reference.navigation(source[0])
    elif name in reference.GENERATED:
        source[0] = source[0].partition("<!-- On the site")[0] + reference.GENERATED[name]()


def _write_mathml(translator: Any, node: nodes.Element) -> None:
    """Write a formula as MathML, which browsers show without any script or network."""
    display = "block" if isinstance(node, nodes.math_block) else "inline"
    translator.body.append(convert(node.astext(), display=display))
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.connect("source-read", _complete_page)
    app.add_lexer("mermaid", TextLexer)  # drawing that graph would need a script from the network
    app.add_html_math_renderer("mathml", (_write_mathml, None), (_write_mathml, None))
