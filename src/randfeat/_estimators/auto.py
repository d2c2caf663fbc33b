"""Pickled estimators name modules of `randfeat._auto` as they were called below this one."""

import sys

from randfeat._auto import model, ranks, regions

for name, module in {"blend": model, "ranks": ranks, "regions": regions}.items():
    sys.modules[f"{__name__}.{name}"] = module
