# The functions by which a rule learns about its job.
#
# src/randfeat/_replication/run/plan.py lists the jobs. A rule finds its own by the wildcard {key} of its
# output or, if that has a fixed name, `of` that file. The key is a digest of all that decides the
# result, and src/randfeat/_replication/run/keys.py has the one rule for what is current.
#
# Outputs are `update`d: Snakemake then leaves the old file in place until the new one is whole. On a
# cluster that also takes `keep-incomplete`, which profiles/default sets.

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
def stopping():
    """End the run with one line. Snakemake may pass over an error if the file is there."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


@stopping()
def planned_run():
    prefix = str(rules.download.output[0]).rpartition("data/jobs/download/")[0]
    return Run(workflow, rules, config, prefix)


@stopping()
def job_of(wildcards, of=None):
    return RUN.plan.maker_of(of) if of else RUN.plan.with_key(wildcards.key)


def current(of=None):
    """It adds no input, but has the job run if its files are not current."""

    @stopping()
    def no_files(wildcards):
        RUN.require_current(job_of(wildcards, of))
        return []

    return no_files


def those(pattern, of=None):
    """Those files of that pattern which the job needs."""
    return stopping()(lambda wildcards: RUN.inputs(job_of(wildcards, of), pattern))


def order(of=None):
    """The job's function and arguments. Snakemake does not watch a param that takes `output`."""
    return lambda wildcards, output: RUN.plan.order(job_of(wildcards, of))


def threads_of(wildcards):
    return job_of(wildcards).threads


def needs(cpus=threads_of, start_seconds=4):
    """The resources of a job, from its estimated cost."""
    cost = lambda wildcards: job_of(wildcards).cost
    return {
        "seconds": lambda w: math.ceil(start_seconds + cost(w).seconds),
        # What to ask of a cluster, with room for a slow node. A job that is tried again gets more.
        "runtime": lambda w, attempt: attempt * (10 + math.ceil(6 * cost(w).seconds / 60)),
        "mem_mb": lambda w, attempt: attempt * cost(w).mem_mb,
        # These two limits hold on this machine alone, and so do not throttle a cluster.
        "local_mb": lambda w: cost(w).mem_mb,
        "local_cpus": cpus,
    }


#: The resources of a job that gathers or draws.
LIGHT = {"seconds": 2, "mem_mb": 450, "local_mb": 450, "local_cpus": 1}


def longest_first(plus=0):
    """A priority that leaves the short jobs to fill the last gaps."""
    return lambda wildcards: plus + math.ceil(job_of(wildcards).cost.seconds)


def kept(files, category=None):
    """Outputs. Snakemake's own report shows those that have a caption, in that category."""

    def flagged(file):
        caption = HOME / "workflow" / "report" / f"{Path(file).stem}.rst"
        if category and caption.exists() and file.endswith((".png", ".csv", ".html")):
            return report(update(file), caption=str(caption), category=category)
        return update(file)

    return [flagged(file) for file in files]


def files_of(*studies):
    """All that those studies make."""
    return [[table_files(name), STUDIES[name].drawn_files] for name in studies]
