"""What importing the package does, and the examples of its documentation."""

import doctest
import subprocess
import sys
from pathlib import Path

import pytest

from randfeat._core import families
from randfeat._estimators import classifier, regressor, transformers

IMPORTS = """
import os, sys
import randfeat
assert randfeat.__version__[0].isdigit()
assert not {"numpy", "sklearn", "tensorflow", "keras"} & set(sys.modules)

# scikit-learn's own effects come first, so that what follows is ours alone.
import logging, warnings, numpy, sklearn.base, sklearn.utils.metaestimators

def state():
    random = numpy.random.get_state()
    return (dict(os.environ), list(warnings.filters), list(logging.root.handlers),
            numpy.geterr(), random[1].tolist(), random[2], sklearn.get_config())

before = state()
from randfeat import *
RandomReLUFeatures(random_state=0).fit([[0.0]])
assert "tensorflow" not in sys.modules
assert state() == before
"""


def test_importing_loads_no_tensorflow_and_changes_nothing():
    done = subprocess.run([sys.executable, "-c", IMPORTS], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("module", [families, transformers, classifier, regressor])
def test_the_docstrings_examples(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


def test_the_manuals_examples():
    page = Path(__file__).parents[2] / "docs" / "library.md"
    text = page.read_text(encoding="utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted and not failed
