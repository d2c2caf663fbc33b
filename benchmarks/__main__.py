"""Run the benchmarks and print their tables as Markdown."""

import argparse

from threadpoolctl import threadpool_limits

from benchmarks import compare, fit, panel, scaling, screen, uncertainty, workflow
from randfeat._core import runtime
from randfeat._machine import cpu_name, usable_cpus

PARTS = {"workflow": workflow, "screen": screen, "fit": fit, "scaling": scaling}
PARTS |= {"compare": compare, "panel": panel, "uncertainty": uncertainty}

parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; default: all")
parser.add_argument("--repeats", type=int, default=3)
options = parser.parse_args()
if unknown := set(options.parts) - set(PARTS):
    parser.error(f"no such part: {', '.join(unknown)}")

runtime.start(threads=1)
print(f"{cpu_name()}, {usable_cpus()} CPUs. One thread a side, medians of {options.repeats}.\n")
for name in options.parts or PARTS:
    with threadpool_limits(1):
        print(PARTS[name].run(options.repeats).markdown(), flush=True)
