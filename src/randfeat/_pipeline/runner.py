"""Running one task in a process of its own. Standard error is the job's log."""

import importlib
import json
import sys
import time
import traceback
from collections.abc import Sequence
from pathlib import Path

from randfeat._core import runtime
from randfeat._errors import InputError
from randfeat._files import write_text
from randfeat._machine import peak_memory
from randfeat._pipeline.fingerprint import code_digest
from randfeat._pipeline.job import TASKS


def main(arguments: Sequence[str]) -> None:
    """Run `TASK DIGEST THREADS JSON INPUT... -- OUTPUT...`; 0 threads means no TensorFlow.

    An empty file marks a data set that could not be had. A task that needs it is not even
    imported, and passes the mark on; a collector gathers what there is.
    """
    task, planned_code, threads, keywords, *paths = arguments
    divide = paths.index("--")
    inputs, outputs = [Path(p) for p in paths[:divide]], [Path(p) for p in paths[divide + 1 :]]
    present = [path for path in inputs if path.stat().st_size]
    stamp = outputs.pop(0) if outputs and outputs[0].suffix == ".stamp" else None
    try:
        if stamp:
            for earlier in stamp.parent.glob(f"{stamp.name.partition('.')[0]}.*.stamp"):
                earlier.unlink()
        elif len(present) < len(inputs):
            write_text(outputs[0], "")
            return
        if int(threads):
            runtime.start(int(threads))
        module = importlib.import_module(f"{TASKS}.{task}")
        if code_digest(module.__name__) != planned_code:  # or it would pass for the old code's work
            raise InputError("the code has changed since this run began. Start it again.")
        module.run(present, outputs, **json.loads(keywords))
        if stamp:
            write_text(stamp, "".join(f"{path.name}\n" for path in present) or "nothing\n")
    except (InputError, OSError, MemoryError) as error:
        # First to the terminal: on a full disk the log may take nothing.
        print(f"Error in making {outputs[0] if outputs else task}: {error}", flush=True)
        traceback.print_exc()
        sys.exit(1)
    print(f"{time.process_time():.1f} CPU seconds, {peak_memory() / 1e6:.0f} MB", file=sys.stderr)
