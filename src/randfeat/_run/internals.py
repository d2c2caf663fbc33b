"""All that we use of Snakemake beyond its documented interface.

pyproject.toml holds Snakemake to one minor version for this file's sake. If a later one renames
any of this, the run stops with an error that says so.
"""

import functools
import logging
from collections.abc import Callable, Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent

from randfeat._run.progress import Display, PlannedJob

_P = ParamSpec("_P")
_R = TypeVar("_R")


def _checked(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Make a function that uses internals say so if they have changed."""

    @functools.wraps(function)
    def checked(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        try:
            return function(*args, **kwargs)
        except (AttributeError, LookupError, TypeError) as error:
            raise RuntimeError(
                f"Snakemake {version('snakemake')} no longer has what randfeat's "
                f"{function.__name__} relies on ({error!r}). Install the version that randfeat "
                "requires."
            ) from error

    return checked


@_checked
def root(workflow: Any) -> Path:
    """The folder of data/, results/ and figures/, which a `module` with a `prefix` moves."""
    return Path(workflow.modifier.path_modifier.modify("results", "output")).parent


@_checked
def is_main_process(workflow: Any) -> bool:
    """False in a job on a cluster, which reads the Snakefile too."""
    return bool(workflow.is_main_process)


@_checked
def is_dry_run(workflow: Any) -> bool:
    return bool(workflow.output_settings.dryrun)


@_checked
def is_touching(workflow: Any) -> bool:
    return bool(workflow.touch)


@_checked
def default_limit(workflow: Any, resource: str, amount: int) -> int:
    """Limit a resource to `amount` unless `--resources` has, and return the limit that holds."""
    if resource not in workflow.global_resources:
        workflow.register_resource(resource, amount)
    return int(workflow.global_resources[resource].value)


def locks() -> Iterator[Path]:
    """The files by which Snakemake locks its folder, and which outlive a `kill -9`."""
    return Path(".snakemake/locks").glob("*.lock")


@_checked
def requested_files(workflow: Any) -> set[Path]:
    """The files that this run asks for, directly or through the inputs that rules name.

    Inputs that a function supplies are not followed. Call this only from such a function.
    """
    rules, files = set(workflow.dag.targetrules), set(map(str, workflow.dag.targetfiles))
    known: set[str] = set()
    while True:
        files |= {str(f) for rule in rules for f in rule.input if not _is_function(f)}
        if files == known:
            return set(map(Path, files))
        rules = {rule for rule in workflow.rules if any(map(rule.is_producer, files - known))}
        known = set(files)


def _is_function(item: Any) -> bool:
    return callable(item) or getattr(item, "callable", None) is not None


@_checked
def force(workflow: Any, path: Path) -> None:
    """Have the job that makes `path` run, if any of its outputs is needed."""
    workflow.dag.forcefiles.add(str(path))


@_checked
def files_to_make(workflow: Any) -> list[Path]:
    return [Path(path) for job in workflow.dag.needrun_jobs() for path in job.output]


@_checked
def show_progress(workflow: Any) -> Display | None:
    """Put our display in place of the listing of jobs, unless the user asked for other output.

    The log file has a handler of its own, and so keeps everything.
    """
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
    shown = (value for name, value in (wildcards or {}).items() if name != "key")
    return " ".join([rule, *(value for value in shown if value != "1of1")])


@_checked
def _divert(display: Display, record: Any) -> bool:
    """Send the comings and goings of jobs to the display, and let all other messages through."""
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


_SELECTING = "Select jobs to execute..."
