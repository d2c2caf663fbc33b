"""One call of `snakemake`: what its rules ask, and what happens before and after its jobs."""

import errno
import fcntl
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import psutil

from randfeat import _home as home
from randfeat._datasets.local import missing
from randfeat._errors import InputError
from randfeat._files import START_VARIABLE
from randfeat._machine import usable_cpus, usable_memory
from randfeat._progress import say
from randfeat._replication.protocol import inputs
from randfeat._replication.protocol.job import Job
from randfeat._replication.run import config as configs
from randfeat._replication.run import internals
from randfeat._replication.run.keys import Keys, Receipts, is_absent, library_versions
from randfeat._replication.run.plan import FIXED_FILES, REPORT, Plan
from randfeat._replication.run.progress import Display
from randfeat._replication.studies.registry import STUDIES, table_files

#: The share of the memory that jobs may declare between them; the rest is the system's.
_MEMORY_SHARE = 0.85


class Run:
    """One run of the workflow. Creating it checks the config, and writes nothing.

    `workflow` and `rules` are Snakemake's. A parent workflow may put a `prefix` before our paths.
    """

    def __init__(
        self, workflow: Any, rules: Any, overrides: Mapping[str, Any], prefix: str
    ) -> None:
        self._workflow, self._rules, self._prefix = workflow, rules, prefix
        self._display: Display | None = None
        #: The jobs that the targets need, whether they are to run or not.
        self._needed: list[Job] = []
        # A job on a cluster reads the Snakefile too, but decides nothing.
        self._decides = internals.is_main_process(workflow)
        os.environ.setdefault(START_VARIABLE, internals.typed_in(workflow))
        self.config = config = configs.load(home.DEFAULTS, overrides)
        self.cpus, memory = usable_cpus(), None
        if self._decides:
            self.cpus = internals.default_limit(workflow, "local_cpus", self.cpus) or self.cpus
            share = int(_MEMORY_SHARE * usable_memory() / 1e6)
            megabytes = internals.default_limit(workflow, "local_mb", share) or share
            memory = max(usable_memory(), 10**6 * megabytes)
            for name in config.selected:  # a wrong file is an error even if no job needs it
                self._lacking_files(name)
            if unused := [name for name in config.families if name not in config.methods]:
                print(f"Warning: `methods` leaves out {', '.join(unused)}.", file=sys.stderr)
        keys = Keys(library_versions(home.ENVIRONMENT if internals.uses_conda(workflow) else None))
        self.plan = Plan(config, Path(prefix), keys, self._asked_studies, memory)

    # ---- What the rules ask

    def require_current(self, job: Job) -> None:
        """Force a job whose outputs exist but are out of date. Snakemake finds missing ones."""
        if not self._decides:
            return
        self._needed.append(job)
        outputs = [self._prefix + path for path in self.plan.keys.outputs(job)]
        there = [path for path in outputs if Path(path).exists()]
        if there and not self.plan.is_current(job):
            internals.force(self._workflow, outputs)
        if job.outputs is None:
            internals.overlook_dates(self._workflow, there)

    def inputs(self, job: Job, pattern: str) -> list[str]:
        return [path for path in self.plan.paths(job.upstream) if fnmatch(path, pattern)]

    def _asked_studies(self) -> set[str]:
        """The studies that the command line names, by a target or by one of their files."""
        given = internals.targets(self._workflow)
        paths = {Path(target).absolute() for target in given}

        def is_named(*rules: str) -> bool:
            return any(internals.rule_name(self._rules, rule) in given for rule in rules)

        asked = set()
        for name, study in STUDIES.items():
            files = (self.plan.root / file for file in (*table_files(name), *study.drawn_files))
            if is_named(name, "everything", "publish"):
                asked |= {name, study.extends or name}
            elif paths & {file.absolute() for file in files}:
                asked.add(name)
        return asked

    # ---- Before the first job, and after the last

    def start(self) -> None:
        """Lock the run's folder against other runs, and start the display of progress."""
        _lock(Path(".snakemake/randfeat.lock"))
        _remove_half_written_files(self.plan.root)
        # With huge pages, the screen fetches covtype's batches about a tenth faster.
        os.environ.setdefault("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")
        self._display = internals.show_progress(self._workflow)

    def fail(self) -> None:
        self._end_display()
        self._tell_not_run()

    def succeed(self) -> None:
        """Print Table 1, the verdicts and the outputs' paths, and warn of data sets that were
        missing.
        """
        self._end_display()
        root, made = self.plan.root.absolute(), self._made_from_todays_keys()
        if made.get("results/trials.csv"):
            from randfeat._replication.run.summary import print_results  # it loads SciPy

            print_results(root / "results", with_verdicts=made.get("results/verdicts.csv", False))
        say(f"Tables and CSVs are in {root / 'results'}")
        if any(is_todays for file, is_todays in made.items() if file.startswith("figures/")):
            say(f"Figures are in {root / 'figures'}")
        if made.get(REPORT[0]):
            say(f"The report is {root / REPORT[0]}")
        if stale := [file for file, is_todays in made.items() if not is_todays]:
            stems = (Path(file).with_suffix("").as_posix().split("_tabular")[0] for file in stale)
            listed = ", ".join(dict.fromkeys(stems))
            print(
                f"Not asked for, and from another seed, config or code: {listed}.", file=sys.stderr
            )
        if self._tell_not_run() and self.config.require_all:
            sys.exit("Error: require_all is set, and not every data set was run.")

    def _end_display(self) -> None:
        if self._display:
            self._display.close()

    def _made_from_todays_keys(self) -> dict[str, bool]:
        """For each table, figure and report in the folder, whether it fits this config and code."""
        plan, receipts, made = self.plan, Receipts(self.plan.root), {}
        for file in FIXED_FILES:
            if (plan.root / file).exists():
                made[file] = False
                with suppress(InputError):  # a study that today's config cannot run
                    made[file] = receipts.has_outputs(plan.keys.key(plan.maker_of(file)))
        return made

    def _tell_not_run(self) -> bool:
        """Say which sets could not be had, and return whether there are any."""
        plan = self.plan
        absent = {
            name
            for job in self._needed
            for name in job.sets
            if job.threads and is_absent(plan.root / plan.keys.outputs(job)[0])
        }
        every = self.config.datasets | self.config.benchmark_sources
        if not (names := [name for name in every if name in absent]):
            return False
        local = inputs.local_folder(self.config)
        why = "are not in the local folder" if local else "could not be downloaded"
        lines = [f"NOT RUN: {', '.join(names)}. Their files {why}.", ""]
        for name in names:
            source = self.config.source(name)
            for path in self._lacking_files(name):
                lines.append(f"  put    {path}")
                if source and source.mirrors:
                    lines.append(f"  from   {source.mirrors[0].replace('{file}', path.name)}")
        lines += ["", "Then run the same command again. It adds only what is missing."]
        print("\n".join(["", "!" * 79, *lines, "!" * 79]), file=sys.stderr)
        return True

    def _lacking_files(self, name: str) -> list[Path]:
        """The paths of those files of a real data set that are not there yet."""
        if not (source := self.config.source(name)):
            return []
        folder = inputs.folder_of(self.config, name, Path(self._prefix, "data").absolute())
        return [folder / file for file in missing(folder, source.files)]


def _lock(path: Path) -> None:
    """Lock the folder against a second run. Unlike Snakemake's lock, this ends with the process."""
    try:
        fcntl.flock(os.open(path, os.O_RDWR | os.O_CREAT, 0o666), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        sys.exit(
            f"Error: Another run is using {Path.cwd()}. Wait for it to end, or give this one "
            "a folder of its own with --directory."
        )
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
            sys.exit(f"Error: {Path.cwd()} cannot be written. Name another with --directory.")
        reason = f"this folder cannot be locked ({error.strerror})"
        print(f"Warning: {reason}, so start no second run in it.", file=sys.stderr)


def _remove_half_written_files(root: Path) -> None:
    """Delete the partial files of `_files.atomic` whose processes no longer exist."""
    for folder in ("data", "results", "figures"):
        for path in list((root / folder).rglob(".*.partial*")):
            pid = path.name.rpartition(".partial")[0].rpartition(".")[2]
            if pid.isdigit() and not psutil.pid_exists(int(pid)):
                path.unlink(missing_ok=True)
