# The functions by which the rules name their inputs, params and resources.
#
# The wildcard {key} in a job's output is a digest of its settings, its code and its inputs' keys,
# so a file with today's key is up to date. src/randfeat/_run/plan.py works out the jobs and keys.
# Tables and figures have fixed names, so their rules take a key as a param instead.
#
# Every output is `update`d: Snakemake then leaves the old file in place until the new one is whole.

import math
import sys
from pathlib import Path

HOME = Path(str(workflow.current_basedir)).resolve().parents[1]
if (HOME / "src" / "randfeat").is_dir():  # a checkout runs its own code, installed or not
    sys.path.insert(0, str(HOME / "src"))

from randfeat._errors import InputError
from randfeat._run import digests
from randfeat._run.keys import REPORT
from randfeat._run.lifecycle import Run
from randfeat._studies.paper.costs import Cost
from randfeat._studies.registry import ALWAYS, STUDIES, table_files

ENVIRONMENT = str(HOME / "envs" / "environment.yaml")


resource_scopes:
    local_cpus="local",
    local_mb="local",


wildcard_constraints:
    dataset=r"[\w+-]+",
    methods=r"[\w+-]+",
    key="[0-9a-f]{12}",
    part=r"[\w-]+",


def planned_run():
    """Check the config and plan the jobs. A parent workflow may have given our folders a prefix."""
    root = Path(rules.download.output[0]).parents[4]
    try:
        return Run(workflow, rules, HOME / "config.yaml", config, root)
    except InputError as error:
        sys.exit(f"Error: {error}")


# ---- Jobs that have a key


def job_of(wildcards):
    try:
        return RUN.plan.job(wildcards.key)
    except InputError as error:
        sys.exit(f"Error: {error}")


def needed(*kinds):
    """A job's inputs of those kinds.

    They are not `ancient`, since Snakemake would then overlook all else that is due downstream of a
    job that it tries again. A job that runs only because an input is newer returns at once.
    """

    def paths(wildcards):
        steps = job_of(wildcards).steps
        inputs = [each for step in steps for kind in kinds for each in step.inputs.get(kind, ())]
        return RUN.plan.paths(inputs)

    return paths


# A param whose function takes `output` does not rerun its job when it changes.
JOB = {
    "steps": lambda wildcards, output: RUN.plan.orders(job_of(wildcards)),
    "root": lambda wildcards, output: str(RUN.plan.root),
    # A job that finds its data absent counts that, and so the next run tries it again.
    "absences": lambda wildcards: RUN.absences(job_of(wildcards)),
}


def cost_of(wildcards):
    return job_of(wildcards).cost


def threads_of(wildcards):
    return job_of(wildcards).steps[0].threads


def resources_for(cost, threads=1, start_seconds=4):
    """The resources of a job, given a function from its wildcards to its `Cost`."""
    return {
        "seconds": lambda w: math.ceil(start_seconds + cost(w).seconds),
        # What to ask of a cluster, with room for a slow node. A job that is tried again gets more.
        "runtime": lambda w, attempt: attempt * (10 + math.ceil(6 * cost(w).seconds / 60)),
        "mem_mb": lambda w, attempt: attempt * cost(w).mem_mb,
        # These two limits hold on this machine alone, and so do not throttle a cluster.
        "local_mb": lambda w: cost(w).mem_mb,
        "local_cpus": threads,
    }


def longest_first(plus=0):
    """A priority that leaves the short jobs to fill the last gaps."""
    return lambda wildcards: plus + math.ceil(cost_of(wildcards).seconds)


TRAINING = resources_for(cost_of, threads_of)
COLLECTING = resources_for(lambda wildcards: Cost(seconds=0, mem_mb=300), start_seconds=1)
DRAWING = resources_for(lambda wildcards: Cost(seconds=0, mem_mb=450), start_seconds=3)


# ---- Files with fixed names


def kept(files, category=None):
    """Outputs. Snakemake's own report shows those that have a caption, in that category."""

    def flagged(file):
        caption = HOME / "workflow" / "report" / f"{Path(file).stem}.rst"
        if category and caption.exists() and file.endswith((".png", ".csv", ".html")):
            return report(update(file), caption=str(caption), category=category)
        return update(file)

    return [flagged(file) for file in files]


def rows_of(study):
    """The outputs of a study's jobs."""
    return RUN.plan.paths([*RUN.plan.rows[study], *RUN.plan.families(study)])


def keys_of(files):
    return lambda wildcards: {file: RUN.keys.param(file) for file in files}


def collecting(study):
    """The params of the rule that gathers a study's rows."""
    return {
        "key": keys_of(table_files(study)),
        "code": lambda wildcards, output: digests.script_files("collect.py"),
        "study": lambda wildcards, output: RUN.plan.gathering(study),
        "root": str(RUN.plan.root),
    }


def drawing(files, studies):
    """The params of a rule that draws those files. `studies()` gives the studies that they show."""
    return {
        "key": keys_of(files),
        "code": lambda wildcards, output: digests.package_files(),
        "studies": lambda wildcards: studies(),
        "style": lambda wildcards, output: RUN.config.figures.model_dump(),
        "root": str(RUN.plan.root),
    }


def files_of(*studies):
    """All that those studies make."""
    return [
        [rows_of(name), table_files(name), STUDIES[name].figure_files, STUDIES[name].summary_files]
        for name in studies
    ]
