"""The script that every rule runs. It hands the job to src/randfeat/_replication/run/work.py."""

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

# Jobs only save figures, and a Matplotlib backend inherited from a notebook may not be installed.
os.environ.pop("MPLBACKEND", None)

importlib.import_module("randfeat._replication.run.work").main(
    snakemake.params.job, snakemake.log[0]
)
