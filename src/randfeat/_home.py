"""Where the workflow's own files are: in the checkout, or inside an installed wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
HOME = PACKAGE / "_workflow" if (PACKAGE / "_workflow").is_dir() else PACKAGE.parents[1]

CAPTIONS = HOME / "workflow" / "report"
ENVIRONMENT = HOME / "envs" / "environment.yaml"
SCRIPT = HOME / "workflow" / "scripts" / "work.py"
SNAKEFILE = HOME / "Snakefile"
DEFAULTS = HOME / "config.yaml"
QUICK = HOME / "workflow" / "quick.yaml"
PUBLISHED = HOME / "results" / "published"
