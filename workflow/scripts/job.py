"""Run a job with the very copy of the package that planned it, whatever Python has installed."""

import importlib
import importlib.util
import sys
from pathlib import Path

package, *arguments = sys.argv[1:]
spec = importlib.util.spec_from_file_location("randfeat", Path(package, "__init__.py"))
sys.modules["randfeat"] = module = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
importlib.import_module("randfeat._pipeline.runner").main(arguments)
