"""Aliases for three modules of `randfeat._auto`, under the names that released pickles use."""

import sys

from randfeat._auto import model, ranks, regions

for name, module in {"blend": model, "ranks": ranks, "regions": regions}.items():
    sys.modules[f"{__name__}.{name}"] = module
