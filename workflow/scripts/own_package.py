"""Importing this makes `randfeat` the copy that planned the run, whatever Python has installed."""

import importlib.util
import os
import sys
from pathlib import Path

home = Path(__file__).resolve().parents[2]
# The workflow lies beside src/ in a checkout, and inside the package in an installed wheel.
package = home / "src" / "randfeat" if (home / "src").is_dir() else home.parent
spec = importlib.util.spec_from_file_location("randfeat", package / "__init__.py")
sys.modules["randfeat"] = module = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)

# A job opens no window, and a notebook's setting may name a backend that is not installed here.
os.environ.pop("MPLBACKEND", None)
