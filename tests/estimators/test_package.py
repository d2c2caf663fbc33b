"""What importing the package does."""

import subprocess
import sys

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
