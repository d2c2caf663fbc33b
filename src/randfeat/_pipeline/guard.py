"""What happens before a run and after it. All use of Snakemake's internals is in this file."""

import gc
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock, Timeout

from randfeat._datasets.local import missing
from randfeat._errors import InputError
from randfeat._machine import usable_cpus, usable_memory
from randfeat._pipeline.plan import Plan

#: The share of the memory that jobs may declare between them; the rest is the system's.
_MEMORY_SHARE = 0.85
#: Passes the folder where the command was typed on to a cluster's jobs.
_TYPED_IN = "RANDFEAT_TYPED_IN"
_STATE = Path(".snakemake")
#: Held until the process ends, however it ends.
_locks: dict[Path, FileLock] = {}


def typed_in(workflow: Any) -> Path:
    """The folder where the command was typed, which `--directory` has left."""
    if workflow.is_main_process:
        # Only the object that changed folder remembers, and the workflow has no link to it.
        movers = (each for each in gc.get_objects() if type(each).__name__ == "WorkdirHandler")
        left = [m.olddir for m in movers if m.olddir and m is not workflow._workdir_handler]
        os.environ[_TYPED_IN] = str(left[0] if left else workflow.workdir_init)
    return Path(os.environ.get(_TYPED_IN, workflow.workdir_init))


def root(workflow: Any) -> Path:
    """The folder of data/, results/ and figures/, which a `module` with a `prefix` moves."""
    return Path(workflow.modifier.path_modifier.modify("results", "output")).parent


def targets(workflow: Any) -> set[str]:
    """The targets on the command line. Known only once the Snakefile has been read."""
    return set(map(str, workflow.dag_settings.targets))


def python(workflow: Any) -> str:
    """The interpreter for jobs: the conda environment's under `--sdm conda`, and else ours."""
    methods = {method.name for method in workflow.deployment_settings.deployment_method}
    return "python" if "CONDA" in methods else sys.executable


def begin(workflow: Any, plan: Plan, root: Path) -> None:
    """Fit the run to the machine, claim its folder, and clear what a crash left there."""
    if not workflow.is_main_process:  # a job on a cluster reads the Snakefile too
        return
    machine = {"local_cpus": usable_cpus(), "local_mb": int(_MEMORY_SHARE * usable_memory() / 1e6)}
    for name, amount in machine.items():
        if name not in workflow.global_resources:  # `--resources` has the last word
            workflow.register_resource(name, amount)
    lacking = lacking_files(plan, root)
    if workflow.output_settings.dryrun:
        return
    _claim()
    remove_absence_marks(root)
    for name in lacking:
        (root / plan.sets[name].download[0].output).unlink(missing_ok=True)
    for folder in ("data", "results", "figures"):
        _remove(path for path in (root / folder).rglob(".*.partial*") if _is_abandoned(path))


def lacking_files(plan: Plan, root: Path) -> dict[str, list[Path]]:
    """For each real set that lacks any, where its files belong. A wrong file is an error."""
    lacking = {}
    for name, jobs in plan.sets.items():
        folder = (plan.places.local or (root / "data").absolute()) / name
        if jobs.download and (files := missing(folder, jobs.checksums)):
            lacking[name] = [folder / file for file in files]
    return lacking


def remove_absence_marks(root: Path) -> None:
    """Remove the empty files that stand for absent data, so that the next run tries again."""
    marks = [*root.glob("data/*.verified"), *root.glob("data/*.npz")]
    _remove(
        path for path in [*marks, *root.glob("results/jobs/*/*.csv")] if not path.stat().st_size
    )


def remove_outdated(workflow: Any) -> None:
    """Remove now all that this run will replace: if it fails, no old table passes for new."""
    _remove(Path(path) for job in workflow.dag.needrun_jobs() for path in job.output)


def _claim() -> None:
    path = (_STATE / "randfeat.lock").absolute()
    if path in _locks:  # imported as a module more than once
        return
    _STATE.mkdir(exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another run is using {Path.cwd()}. Wait for it to end, or give this one "
            "a folder of its own with --directory."
        ) from None
    _locks[path] = lock
    # The system releases our lock when its holder dies, so any lock of Snakemake's is stale.
    _remove((_STATE / "locks").glob("*.lock"))


def _is_abandoned(partial: Path) -> bool:
    pid = partial.name.rpartition(".partial")[0].rpartition(".")[2]
    return pid.isdigit() and not psutil.pid_exists(int(pid))


def _remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        path.unlink(missing_ok=True)
