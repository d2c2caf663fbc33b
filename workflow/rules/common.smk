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


resource_scopes:
    local_cpus="local",
    local_mb="local",


wildcard_constraints:
    job=r"[\w.-]+",


def command(task, keywords, inputs, outputs, threads=0):
    launch = [guard.python(workflow), HOME / "workflow" / "scripts" / "job.py", PACKAGE]
    words = [task, code_digest(f"{TASKS}.{task}"), threads, json.dumps(keywords)]
    return shlex.join(map(str, [*launch, *words, *inputs, "--", *outputs]))


def planned(field):
    """That field of the job that the wildcard names."""
    return lambda wildcards: getattr(PLAN.job(wildcards.job), field)


def job_inputs(wildcards):
    return [ancient(job.output) for job in PLAN.job(wildcards.job).needs]


def job_command(wildcards, input, output):
    job = PLAN.job(Path(output[0]).stem)
    threads = job.threads if job.trains else 0
    return command(job.task, job.arguments | job.context, input, output, threads)


def everything_of(*studies):
    """A target lists a study's jobs beside its tables, or absent data would not be tried again."""
    return [path for study in studies for path in PLAN.rows(study) + PLAN.tables(study)]


def is_asked_for(study):
    """By its ending, since a module's rules may have a prefix."""
    return any(name.endswith((study, "everything", "publish")) for name in guard.targets(workflow))


@functools.cache
def is_shown(study):
    return is_asked_for(study) or PLAN.is_current(study, ROOT)


def shown(needed, optional):
    return [*needed, *filter(is_shown, optional)]


def drawing_inputs(needed, optional=()):
    """Only the studies asked for: showing another must never set it running."""
    return lambda wildcards: [
        path for study in [*needed, *filter(is_asked_for, optional)] for path in PLAN.tables(study)
    ]


def drawing_command(drawing, needed, optional=()):
    def params(wildcards, output):
        return command("draw", {"drawing": drawing, "studies": shown(needed, optional)}, [], output)

    return params


def drawn_from(optional=()):
    """As a parameter, this makes a drawing follow its code and the studies that it shows."""
    return lambda wildcards: [
        code_digest(f"{TASKS}.draw"),
        *(PLAN.collectors[study].key for study in shown([], optional)),
    ]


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
    if is_shown("theory"):
        figures += rules.theory_figure.output
    if shown([], TUNED):
        figures += rules.tuned_figure.output
    return figures
