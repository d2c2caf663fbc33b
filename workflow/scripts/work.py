"""The script of every rule. src/randfeat/_replication/run/work.py does the job."""

import importlib
import importlib.util
import os
import sys
from pathlib import Path

# Use the copy of `randfeat` that planned the run, whatever Python has installed.
package = Path(snakemake.params.job["package"])
spec = importlib.util.spec_from_file_location("randfeat", package / "__init__.py")
sys.modules["randfeat"] = module = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)

# A job opens no window, and a notebook's setting may name a backend that is not installed here.
os.environ.pop("MPLBACKEND", None)

importlib.import_module("randfeat._replication.run.work").main(
    snakemake.params.job, snakemake.log[0]
)
