# The config, and the few functions that all rules use.
#
# The wildcard {key} in a job's output is a digest of the job's params and of its inputs' paths,
# which hold keys too. A file with today's key is therefore up to date whatever its date, any
# change asks for a new file, and going back to earlier settings finds the old one.

import functools
import math
import sys
from pathlib import Path
from types import SimpleNamespace

HOME = Path(str(workflow.current_basedir)).resolve().parents[1]
if (HOME / "src" / "randfeat").is_dir():  # a checkout runs its own code, installed or not
    sys.path.insert(0, str(HOME / "src"))

from randfeat._errors import InputError
from randfeat._run import digests, internals, tidying
from randfeat._run.config import users_files
from randfeat._run.digests import slug
from randfeat._run.job import share
from randfeat._run.lifecycle import Run
from randfeat._studies.paper.costs import Cost, Costs
from randfeat._studies.registry import ALWAYS, STUDIES

try:
    RUN = Run(workflow, HOME / "config.yaml", config)
except InputError as error:
    sys.exit(f"Error: {error}")

CONFIG = RUN.config
ENVIRONMENT = str(HOME / "envs" / "environment.yaml")
# The wildcard {dataset} → the set's name, which may hold any character.
DATASETS = {slug(name): name for name in CONFIG.selected}
# The values of the wildcard {methods}: "fourier+relu", and each further method alone.
METHODS = ["+".join(group) for group in CONFIG.method_groups]
# The wildcards of each experiment in this run.
EXPERIMENTS = [SimpleNamespace(dataset=d, methods=m) for d in DATASETS for m in METHODS]
# Study → table → the jobs' outputs that hold its rows. Each study's file fills in its own.
ROWS = {}
# The keys of this config and code.
KEYS = set()


resource_scopes:
    local_cpus="local",
    local_mb="local",


wildcard_constraints:
    dataset=r"[\w-]+",
    methods=r"[\w+-]+",
    key="[0-9a-f]{12}",
    part=r"\d+of\d+",


# ---- Naming a job's output


@functools.cache
def outputs_of(rule, **wildcards):
    """The outputs of `rule` for these wildcards, with {key} worked out."""
    known = SimpleNamespace(**wildcards)

    def value(item):
        return item(known) if callable(item) else item

    params = {name: value(item) for name, item in rule.params.items() if name != "locations"}
    inputs = [unprefixed(path) for path in flatten(map(value, rule.input))]
    key = digests.digest(params, inputs)
    KEYS.add(key)
    return [unprefixed(pattern).format(key=key, **wildcards) for pattern in rule.output]


def output_of(rule, **wildcards):
    return outputs_of(rule, **wildcards)[0]


def unprefixed(path):
    """Without the prefix that a parent workflow may have given, and will give again."""
    return str(Path(path).relative_to(RUN.root))


def parts(count):
    """The values of the wildcard {part}, for work that is divided among so many jobs."""
    return [f"{number}of{count}" for number in range(1, count + 1)]


# ---- A job's params and resources


def code(script):
    """The versions of a script, of what it imports, and of any user's family that it trains."""

    def versions(wildcards):
        if hasattr(wildcards, "key") and wildcards.key not in KEYS:
            sys.exit(f"Error: the key {wildcards.key} belongs to another config or code.")
        methods = getattr(wildcards, "methods", "").split("+")
        specs = [RUN.own_families[method] for method in methods if method in RUN.own_families]
        return {
            "scripts": {script: digests.script_digest(HOME / "workflow" / "scripts" / script)},
            "families": {spec: digests.family_digest(spec) for spec in specs},
            "libraries": digests.library_versions(),
        }

    return versions


def resources_for(cost, threads=1, start_seconds=4):
    """The resources of a job, given its `Cost` or a function from its wildcards to that."""

    def of(wildcards):
        return cost(wildcards) if callable(cost) else cost

    return {
        "seconds": lambda wildcards: math.ceil(start_seconds + of(wildcards).seconds),
        # Minutes to ask a cluster for, with room for a node several times as slow.
        "runtime": lambda wildcards: 10 + math.ceil(6 * of(wildcards).seconds / 60),
        "mem_mb": lambda wildcards: of(wildcards).mem_mb,
        # These two limits hold on this machine alone, and so do not throttle a cluster.
        "local_mb": lambda wildcards: of(wildcards).mem_mb,
        "local_cpus": threads,
    }


def longest_first(cost, plus=0):
    """A priority that leaves the short jobs to fill the last gaps."""
    return lambda wildcards: plus + math.ceil(cost(wildcards).seconds)


COLLECTING = resources_for(Cost(seconds=0, mem_mb=300), start_seconds=1)
DRAWING = resources_for(Cost(seconds=0, mem_mb=450), start_seconds=3)


# ---- A study's files


@functools.cache
def stamp_of(study):
    """A study's tables have fixed names, so this file's name tells which results they hold."""
    scripts = [code(script)(None) for script in ("collect.py", "collect_paper.py")]
    record = run_record() if study == "paper" else None
    return tidying.stamp_path(study, digests.digest(ROWS[study], scripts, record))


def tables_of(study):
    return [f"results/{name}" for name in STUDIES[study].tables] + [stamp_of(study)]


def rows_of(study):
    return [path for paths in ROWS[study].values() for path in paths]


def rows_to_collect(study):
    """The named inputs of a study's `collect` rule.

    Asked for a table that exists, Snakemake would not notice that its stamp does not. So one more
    input, which is empty, tells it when it works out the jobs.
    """

    def remake_if_outdated(wildcards):
        if not (RUN.root / stamp_of(study)).exists():
            internals.force(workflow, RUN.root / stamp_of(study))
        return []

    return ROWS[study] | {"nothing": remake_if_outdated}


def everything_of(*studies):
    """A target lists the jobs' outputs too, or absent data would not be tried again."""
    return [
        [rows_of(name), tables_of(name), STUDIES[name].figure_files, summaries_of(name)]
        for name in studies
    ]


def summaries_of(study):
    return [f"results/{name}" for name in STUDIES[study].summaries]


def is_collected(study):
    """Whether a study's tables match this config and code."""
    return all((RUN.root / path).exists() for path in tables_of(study))


@functools.cache
def is_available(study):
    """Whether a drawing may show a study without setting it running: it is done, or asked for."""
    done = is_collected(study) and all((RUN.root / path).exists() for path in rows_of(study))
    return done or any(RUN.root / path in requested_files() for path in tables_of(study))


def available_studies(wildcards):
    """The tables and figures of each further study that is asked for or up to date."""
    names = [name for name in STUDIES if name not in ALWAYS and is_available(name)]
    return [path for name in names for path in tables_of(name) + STUDIES[name].figure_files]


@functools.cache
def requested_files():
    return internals.requested_files(workflow)


def captioned(path, category):
    """An output, with its caption in Snakemake's own report."""
    caption = HOME / "workflow" / "report" / f"{Path(path).stem}.rst"
    return report(path, caption=str(caption) if caption.exists() else None, category=category)


def figure_files(name, category="Studies"):
    return [captioned(f"figures/{name}.png", category), f"figures/{name}.pdf"]
