# Helper functions that give each rule its inputs, arguments and resources.
#
# The jobs are planned in Python, by src/randfeat/_replication/run/plan.py. Each job has a key, a
# hash of everything that determines its result, and keys.py in that folder uses the key to decide
# whether the job's outputs are current (up to date). A rule finds its job by the wildcard {key} in
# its output's path. A rule whose output has a fixed name passes that name as `of` instead.
#
# Outputs are marked `update`, so that Snakemake leaves the old file in place until the new one is
# complete. On a cluster this also needs `keep-incomplete`, which profiles/default sets.

import math
import sys
from contextlib import contextmanager
from pathlib import Path

HOME = Path(str(workflow.current_basedir)).resolve().parents[1]
if (HOME / "src" / "randfeat").is_dir():  # a checkout runs its own code, installed or not
    sys.path.insert(0, str(HOME / "src"))

from randfeat._errors import InputError
from randfeat._replication.run.lifecycle import Run
from randfeat._replication.run.plan import REPORT
from randfeat._replication.studies.registry import ALWAYS, STUDIES, table_files

ENVIRONMENT = str(HOME / "envs" / "environment.yaml")


resource_scopes:
    local_cpus="local",
    local_mb="local",


wildcard_constraints:
    dataset=r"[\w+-]+",
    methods=r"[\w+-]+",
    key="[0-9a-f]{12}",
    part=r"[\w-]+",


@contextmanager
def exit_on_error():
    """Exit with a one-line message on bad input or a file error.

    Raising is not enough: Snakemake may ignore an input function's error if the output exists.
    """
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


@exit_on_error()
def planned_run():
    """Validate the config and plan the jobs, under any path prefix that a parent workflow sets."""
    prefix = str(rules.download.output[0]).rpartition("data/jobs/download/")[0]
    return Run(workflow, rules, config, prefix)


@exit_on_error()
def job_of(wildcards, of=None):
    """Return the planned job that writes the file `of`, or else the job named by {key}."""
    return RUN.plan.maker_of(of) if of else RUN.plan.with_key(wildcards.key)


def rerun_if_outdated(of=None):
    """Return an input function that adds no file, but reruns the job if its outputs are outdated.

    `of` is an output file of the job, for a rule whose outputs have no {key} wildcard.
    """

    @exit_on_error()
    def no_files(wildcards):
        RUN.require_current(job_of(wildcards, of))
        return []

    return no_files


def inputs_matching(pattern, of=None):
    """Return an input function that lists the job's input files which match the glob `pattern`.

    `of` is an output file of the job, for a rule whose outputs have no {key} wildcard.
    """
    return exit_on_error()(lambda wildcards: RUN.inputs(job_of(wildcards, of), pattern))


def work_order(of=None):
    """Return a params function that gives the job's function, arguments and files to work.py.

    `of` is an output file of the job, for a rule whose outputs have no {key} wildcard. The unused
    argument `output` stops Snakemake from rerunning a job merely because this param has changed.
    """
    return lambda wildcards, output: RUN.plan.order(job_of(wildcards, of))


def threads_of(wildcards):
    return job_of(wildcards).threads


def estimated_resources(cpus=threads_of, start_seconds=4):
    """Return a rule's Snakemake resources, computed from each job's estimated time and memory.

    `cpus` is the number of local CPUs to reserve, or a function of the wildcards that gives it.
    `start_seconds` is the time that the job's process takes to start.
    """
    cost = lambda wildcards: job_of(wildcards).cost
    return {
        "seconds": lambda w: math.ceil(start_seconds + cost(w).seconds),
        # Minutes and memory to ask of a cluster, with room for a slow node. A retry gets more.
        "runtime": lambda w, attempt: attempt * (10 + math.ceil(6 * cost(w).seconds / 60)),
        "mem_mb": lambda w, attempt: attempt * cost(w).mem_mb,
        # These two limits apply only to local jobs, and so do not throttle a cluster.
        "local_mb": lambda w: cost(w).mem_mb,
        "local_cpus": cpus,
    }


#: The resources of a job that only collects results or draws figures.
LIGHT = {"seconds": 2, "mem_mb": 450, "local_mb": 450, "local_cpus": 1}


def longest_first(plus=0):
    """Return a priority function: a job's estimated seconds, with the offset `plus` added.

    Long jobs then start first, and short ones keep the cores busy at the end of the run.
    """
    return lambda wildcards: plus + math.ceil(job_of(wildcards).cost.seconds)


def updated_outputs(files, category=None):
    """Mark `files` as outputs whose old versions stay in place until the job replaces them.

    With a `category`, files that have a caption in workflow/report/ also appear under that heading
    in the report of `snakemake --report`.
    """

    def flagged(file):
        caption = HOME / "workflow" / "report" / f"{Path(file).stem}.rst"
        if category and caption.exists() and file.endswith((".png", ".csv", ".html")):
            return report(update(file), caption=str(caption), category=category)
        return update(file)

    return [flagged(file) for file in files]


def files_of(*studies):
    """List the tables and figures that the named `studies` produce."""
    return [[table_files(name), STUDIES[name].drawn_files] for name in studies]


def publishing(studies):
    """Return a params function that describes the job which publishes the named `studies`."""
    return lambda wildcards, output: RUN.plan.order(RUN.plan.publish(studies))
