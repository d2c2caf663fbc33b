"""Build results/published/article.pdf, and the README's picture."""

import sys

import typst

from article.build import HERE, build
from randfeat._home import PUBLISHED

try:
    build(PUBLISHED, PUBLISHED / "article.pdf", HERE / "overview.png")
except typst.TypstError as error:
    sys.exit(error.diagnostic)
