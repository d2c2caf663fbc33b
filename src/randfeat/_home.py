"""The paths of the Snakefile, the default config and the other files that the workflow needs.

An installed wheel has them in `randfeat/_workflow`, and a checkout has them at its root.
"""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
HOME = PACKAGE / "_workflow" if (PACKAGE / "_workflow").is_dir() else PACKAGE.parents[1]

CAPTIONS = HOME / "workflow" / "report"
ENVIRONMENT = HOME / "envs" / "environment.yaml"
SCRIPT = HOME / "workflow" / "scripts" / "work.py"
SNAKEFILE = HOME / "Snakefile"
#: The default config, and the tiny settings that `--quick` lays over it.
DEFAULTS = HOME / "config.yaml"
QUICK = HOME / "workflow" / "quick.yaml"
#: The results of our full run, which `randfeat verify` and `randfeat redraw` read.
PUBLISHED = HOME / "results" / "published"
