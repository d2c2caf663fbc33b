"""All that we use of Snakemake beyond its documented interface.

No result can be trusted without `force` and `uses_conda`, so if a later Snakemake has changed what
they use, the run stops. The rest are conveniences, which give their fallback and let the run go on.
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
_SELECTING = "Select jobs to execute..."


def force(workflow: Any, files: Iterable[str]) -> None:
    """Have those files made anew, as `--forcerun` would. An input function calls it."""
    try:
        workflow.dag.forcefiles |= set(files)
    except Exception as error:
        raise _unsupported(error) from error


def uses_conda(workflow: Any) -> bool:
    try:
        from snakemake.settings.types import DeploymentMethod

        return DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
    except Exception as error:
        raise _unsupported(error) from error


def _unsupported(error: Exception) -> InputError:
    return InputError(
        f"with this version of Snakemake, randfeat cannot keep its results current ({error}). "
        "Install the one in envs/pins.txt."
    )


def _or_else(fallback: Any) -> Callable[[Callable[_P, _R]], Callable[_P, _R]]:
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
    """The folder where the command was typed, which `--directory` has left."""
    return str(workflow.rundir)


@_or_else(True)
def is_main_process(workflow: Any) -> bool:
    """False in a job on a cluster, which reads the Snakefile too."""
    return bool(workflow.is_main_process)


@_or_else(frozenset())
def targets(workflow: Any) -> frozenset[str]:
    """The rules and files on the command line."""
    return frozenset(map(str, workflow.dag_settings.targets))


@_or_else(None)
def rule_name(rules: Any, name: str) -> str | None:
    """What one of our rules is called, which a parent workflow may have changed."""
    return str(rules._rules[name].rule.name)


@_or_else(None)
def overlook_dates(workflow: Any, files: Iterable[str]) -> None:
    """Have those files count as equally old, so that a copy with other dates trains nothing.

    `ancient` would not do: Snakemake then skips a job that is due downstream of one that runs.
    """
    from snakemake.io import Mtime

    _overlook_date_of_script()
    workflow.iocache.mtime.update(dict.fromkeys(files, Mtime(local=1.0)))


@functools.cache
def _overlook_date_of_script() -> None:
    """Or a new clone or installation would train everything anew."""
    from snakemake import jobs

    date_of = jobs.get_script_mtime
    jobs.get_script_mtime = lambda path: 0 if SCRIPT.samefile(path) else date_of(path)


@_or_else(None)
def default_limit(workflow: Any, resource: str, amount: int) -> int | None:
    """Limit a resource to `amount` unless `--resources` has, and return the limit that holds."""
    if resource not in workflow.global_resources:
        workflow.register_resource(resource, amount)
    limit = workflow.global_resources[resource]
    return int(getattr(limit, "value", limit))


@_or_else(None)
def show_progress(workflow: Any) -> Display | None:
    """Put our display in place of the listing of jobs, unless the user asked for other output.

    The log file has a handler of its own, and so keeps everything.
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
    words = {"study": rule, **(wildcards or {})}
    shown = (value for name, value in words.items() if name != "key")
    return " ".join(word for word in shown if word not in ("1of1", "none", "several"))


@_or_else(True)
def _divert(display: Display, record: Any) -> bool:
    """Send the comings and goings of jobs to the display, and let all other messages through."""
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
