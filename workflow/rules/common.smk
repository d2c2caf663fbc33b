# The plan of the run, and the functions through which rules read it.
#
# A job's output is named by a digest of its settings, its code and its inputs' digests. A file
# with that name is therefore current whatever its date, and any change asks for a new one.

import functools
import json
import shlex
import sys
from pathlib import Path

HOME = Path(str(workflow.current_basedir)).resolve().parents[1]
if (HOME / "src" / "randfeat").is_dir():  # a checkout runs its own code, installed or not
    sys.path.insert(0, str(HOME / "src"))

from randfeat._errors import InputError
from randfeat._pipeline import closing, guard
from randfeat._pipeline.config import load
from randfeat._pipeline.fingerprint import code_digest
from randfeat._pipeline.home import PACKAGE
from randfeat._pipeline.job import OUTPUTS, TASKS
from randfeat._pipeline.plan import Plan

ROOT = guard.root(workflow)
try:
    PLAN = Plan(load(HOME / "config.yaml", config), guard.typed_in(workflow))
    guard.begin(workflow, PLAN, ROOT)
except InputError as error:
    sys.exit(f"Error: {error}")

ENVIRONMENT = str(HOME / "envs" / "environment.yaml")
TUNED = ["tuned", "tuned_wide"]
STUDIES = ["ablations", *TUNED, "theory"]
# Targets list the downloads themselves, or a set that was absent would never be tried again.
DOWNLOADS = [job.output for job in PLAN.downloads]


resource_scopes:
    local_cpus="local",
    local_mb="local",


wildcard_constraints:
    job=r"[\w.-]+",


def command(task, keywords, inputs, outputs, threads=0):
    script = HOME / "workflow" / "scripts" / "job.py"
    words = [guard.python(workflow), script, PACKAGE, task, threads, json.dumps(keywords)]
    return shlex.join(map(str, [*words, *inputs, "--", *outputs]))


def planned(field):
    """For a rule with the wildcard {job}: that field of the job."""
    return lambda wildcards: getattr(PLAN.job(wildcards.job), field)


def job_inputs(wildcards):
    return [ancient(job.output) for job in PLAN.job(wildcards.job).needs]


def job_command(wildcards, input, output):
    job = PLAN.job(Path(output[0]).stem)
    threads = job.threads if job.trains else 0
    return command(job.task, job.arguments | job.context, input, output, threads)


def collector_inputs(study):
    return [job.output for job in PLAN.collectors[study].needs]


@functools.cache
def current_studies():
    """The studies that a drawing may show: those up to date, and those that this run makes."""
    targets = guard.targets(workflow)

    def is_asked_for(study):  # a module's rules may have a prefix
        return any(target.endswith((study, "everything", "publish")) for target in targets)

    return PLAN.current(ROOT, list(filter(is_asked_for, STUDIES)))


def studies_for(needed, optional=()):
    return [*needed, *(study for study in optional if study in current_studies())]


def drawing_inputs(needed, optional=()):
    return lambda wildcards: [
        path for study in studies_for(needed, optional) for path in PLAN.tables(study)
    ]


def drawing_command(drawing, needed, optional=()):
    def params(wildcards, output):
        return command(
            "draw", {"drawing": drawing, "studies": studies_for(needed, optional)}, [], output
        )

    return params


def drawing_code(wildcards):
    """As a parameter, this makes a drawing follow the code that draws it."""
    return code_digest(f"{TASKS}.draw")


def captioned(path, category):
    caption = HOME / "workflow" / "report" / f"{Path(path).stem}.rst"
    return report(path, caption=str(caption), category=category)


def figure_files(name, category):
    return [captioned(f"figures/{name}.png", category), f"figures/{name}.pdf"]


def report_figures(wildcards):
    figures = [
        *rules.figure1.output,
        *rules.figure2.output,
        *rules.heatmaps.output,
        *rules.boundaries.output,
    ]
    studies = current_studies()
    if "theory" in studies:
        figures += rules.theory_figure.output
    if set(TUNED) & set(studies):
        figures += rules.tuned_figure.output
    return figures
