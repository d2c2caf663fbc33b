"""Do a job's tasks: call each one's function with what it needs, and keep the rows."""

from pkgutil import resolve_name

import own_package  # noqa: F401

from randfeat._core import runtime
from randfeat._run import job, store
from randfeat._studies.paper.settings import SCREEN, TRIALS


def supplied(step: dict, need: str) -> object:
    places = step["inputs"][need]
    if need == "data":
        return job.read_data(places[0][0])
    if need == "folder":
        return step["folder"]
    return store.read_rows(places, SCREEN if need == "screen" else TRIALS)


for step in job.steps_to_make(snakemake):
    with job.unchanged(step["files"]):
        function = resolve_name(step["function"])
        runtime.start(snakemake.params.tensorflow_threads)
        needs = [need for need in step["inputs"] if need != "family"]
        rows = function(**{need: supplied(step, need) for need in needs}, **step["arguments"])
    store.write_rows(step["output"], step["key"], rows)
job.leave()
