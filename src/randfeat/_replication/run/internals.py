"""Every use of Snakemake's undocumented internals, kept in one place because they may change.

Without `force` and `uses_conda`, outdated results could pass for current ones, so the run stops if
either fails. The other functions are conveniences: if they fail, they return a fallback value and
the run goes on. The argument `workflow` is always Snakemake's `Workflow` object.
"""

import functools
import logging
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ParamSpec, TypeVar

from randfeat._errors import InputError
from randfeat._home import SCRIPT
from randfeat._replication.run.progress import Display, PlannedJob

_P = ParamSpec("_P")
_R = TypeVar("_R")
#: A routine message of Snakemake's that has no event type, and so is recognised by its text.
_SELECTING = "Select jobs to execute..."


def force(workflow: Any, files: Iterable[str]) -> None:
    """Make Snakemake rebuild `files`, as `--forcerun` would.

    This must be called while Snakemake builds its graph of jobs, that is, from a rule's input
    function.
    """
    try:
        workflow.dag.forcefiles |= set(files)
    except Exception as error:
        raise _unsupported(error) from error


def uses_conda(workflow: Any) -> bool:
    """Tell whether Snakemake was asked to run the jobs in a conda environment."""
    try:
        from snakemake.settings.types import DeploymentMethod

        return DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
    except Exception as error:
        raise _unsupported(error) from error


def _unsupported(error: Exception) -> InputError:
    return InputError(
        "randfeat cannot keep its results current with this version of Snakemake, whose "
        f"internals have changed ({error}). Install the version listed in envs/pins.txt."
    )


def _or_else(fallback: Any) -> Callable[[Callable[_P, _R]], Callable[_P, _R]]:
    """Make a decorator that turns any exception of a function into the return value `fallback`."""

    def decorate(function: Callable[_P, _R]) -> Callable[_P, _R]:
        @functools.wraps(function)
        def tolerant(*args: _P.args, **kwargs: _P.kwargs) -> _R:
            try:
                return function(*args, **kwargs)
            except Exception:
                return fallback

        return tolerant

    return decorate


@_or_else(os.environ.get("PWD", "."))
def typed_in(workflow: Any) -> str:
    """Return the folder in which the user ran `snakemake`, before `--directory` changed it."""
    return str(workflow.rundir)


@_or_else(True)
def is_main_process(workflow: Any) -> bool:
    """Tell whether this is the Snakemake that the user started, and not a cluster job's.

    On a cluster every job starts another Snakemake process, which reads the Snakefile too.
    """
    return bool(workflow.is_main_process)


@_or_else(frozenset())
def targets(workflow: Any) -> frozenset[str]:
    """Return the rule names and files that the `snakemake` command line asks for."""
    return frozenset(map(str, workflow.dag_settings.targets))


@_or_else(None)
def rule_name(rules: Any, name: str) -> str | None:
    """Return the name under which Snakemake knows randfeat's rule `name`.

    The two differ if another workflow imports randfeat's as a module and renames its rules. `rules`
    is the Snakefile's global of that name.
    """
    return str(rules._rules[name].rule.name)


@_or_else(None)
def overlook_dates(workflow: Any, files: Iterable[str]) -> None:
    """Make Snakemake treat `files` as equally old, so that modification times cause no rerun.

    Otherwise merely copying a results folder could retrain everything. Snakemake's `ancient` flag
    is no substitute: with it, a job is skipped even when a job that it depends on runs again.
    """
    from snakemake.io import Mtime

    _overlook_date_of_script()
    workflow.iocache.mtime.update(dict.fromkeys(files, Mtime(local=1.0)))


@functools.cache
def _overlook_date_of_script() -> None:
    """Make Snakemake ignore the modification time of the script that runs every job.

    Otherwise a fresh clone or installation would retrain everything.
    """
    from snakemake import jobs

    date_of = jobs.get_script_mtime
    jobs.get_script_mtime = lambda path: 0 if SCRIPT.samefile(path) else date_of(path)


@_or_else(None)
def default_limit(workflow: Any, resource: str, amount: int) -> int | None:
    """Cap the Snakemake `resource` at `amount`, unless the user set it with `--resources`.

    Returns the limit that is then in force.
    """
    if resource not in workflow.global_resources:
        workflow.register_resource(resource, amount)
    limit = workflow.global_resources[resource]
    return int(getattr(limit, "value", limit))


@_or_else(None)
def show_progress(workflow: Any) -> Display | None:
    """Replace Snakemake's messages about each job with a progress display, and return it.

    Returns None and changes nothing if the user chose another kind of output, such as `--quiet` or
    `--verbose`. Snakemake's log file still receives every message.
    """
    from snakemake.logging import logger

    asked = workflow.output_settings
    if asked.quiet or asked.verbose or asked.printshellcmds or asked.log_handler_settings:
        return None
    terminal: Any = {handler.name: handler for handler in logger.handlers}["DefaultStreamHandler"]
    jobs = {
        workflow.dag.jobid(job): PlannedJob(_title(job.rule.name, job.wildcards_dict), seconds)
        for job in workflow.dag.needrun_jobs()
        if (seconds := job.resources.get("seconds"))
    }
    display = Display(jobs, terminal.stream)
    terminal.addFilter(functools.partial(_divert, display))
    return display


def _title(rule: str, wildcards: Mapping[str, str] | None) -> str:
    """Name a job for the progress display from its rule and wildcards, as in "trials sine relu"."""
    words = {"study": rule, **(wildcards or {})}
    shown = (value for name, value in words.items() if name != "key")
    return " ".join(word for word in shown if word not in ("1of1", "none", "several"))


@_or_else(True)
def _divert(display: Display, record: Any) -> bool:
    """Filter Snakemake's log, passing the starts and ends of jobs to the progress `display`.

    Returns whether the log `record` should still be printed, which is False for routine job
    messages.
    """
    from snakemake_interface_logger_plugins.common import LogEvent

    event = getattr(record, "event", None)
    if event == LogEvent.JOB_INFO:
        display.started(record.jobid)
    elif event == LogEvent.JOB_FINISHED:
        display.finished(record.job_id)
    elif event == LogEvent.JOB_ERROR:
        display.failed(record.jobid)
    routine = (LogEvent.JOB_INFO, LogEvent.JOB_STARTED, LogEvent.JOB_FINISHED, LogEvent.PROGRESS)
    if record.levelno <= logging.INFO and (event in routine or record.msg == _SELECTING):
        return False
    display.clear()
    return True
