"""What happens before the first job of a run, and after its last."""

import os
import sys
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from randfeat._datasets.local import missing
from randfeat._errors import InputError
from randfeat._files import START_VARIABLE, users_path
from randfeat._machine import usable_cpus, usable_memory
from randfeat._run import config as configs
from randfeat._run import internals, tidying
from randfeat._run.digests import slug
from randfeat._run.job import is_absence_mark
from randfeat._run.progress import Display
from randfeat._studies.paper import tables
from randfeat._studies.paper.results import Results
from randfeat._studies.registry import ALWAYS, STUDIES
from randfeat._tidy import read_csv

#: The share of the memory that jobs may declare between them; the rest is the system's.
_MEMORY_SHARE = 0.85
#: Held until the process ends, however it ends.
_locks: dict[Path, FileLock] = {}


class Run:
    """One call of `snakemake`. Making it checks the config, and fits the run to the machine."""

    def __init__(self, workflow: Any, defaults: Path, overrides: Mapping[str, Any]) -> None:
        self._workflow = workflow
        self._display: Display | None = None
        is_main = internals.is_main_process(workflow)
        if is_main:
            os.environ[START_VARIABLE] = str(workflow.rundir)
        self.root = internals.root(workflow)
        self.config = config = configs.load(defaults, overrides)
        self.checksums = {name: configs.checksums(config, name) for name in config.selected}
        self.own_families = configs.own_families(config)
        given = config.data_dir or os.environ.get("RANDFEAT_DATA")
        #: The user's folder of real sets, if any. Otherwise they are downloaded to data/.
        self.local = users_path(given) if given else None
        if self.local and not self.local.is_dir():
            key = "data_dir" if config.data_dir else "RANDFEAT_DATA"
            raise InputError(f"{key}: there is no folder {self.local}")
        self.cpus = usable_cpus()
        if is_main:
            lacking = self._lacking_files()  # a wrong file is an error even if no job needs it
            self.cpus = internals.default_limit(workflow, "local_cpus", self.cpus)
            share = int(_MEMORY_SHARE * usable_memory() / 1e6)
            megabytes = internals.default_limit(workflow, "local_mb", share)
            configs.require_room(config, max(usable_memory(), 10**6 * megabytes))
            self._tidy(lacking)
            if unused := [name for name in config.families if name not in config.methods]:
                print(f"Warning: `methods` leaves out {', '.join(unused)}.", file=sys.stderr)

    def folder_of(self, name: str) -> Path | None:
        """Where a set's files are, unless it is generated or is one file of the user's."""
        own = self.config.datasets[name]
        if own.source:
            return (self.local or (self.root / "data").absolute()) / name
        return users_path(own.idx) if own.idx else None

    def start(self) -> None:
        """Remove the tables and figures of other results, so that a failure leaves none of them."""
        if not internals.is_touching(self._workflow):
            for path in internals.files_to_make(self._workflow):
                if path.suffix == ".stamp":
                    tidying.clear_other_results(path)
                elif path.match("*.csv") and "jobs" in path.parts and path.exists():
                    tidying.keep_copy(path)
            self._display = internals.show_progress(self._workflow)

    def end(self) -> None:
        """Stop showing progress, and leave the folder ready for the next run."""
        if self._display:
            self._display.close()
        tidying.leave_ready(self.root)

    def succeed(self, collected: Collection[str]) -> None:
        """Print Table 1, the verdicts and the outputs' paths, and loudly whatever was not run.

        `collected` names the studies whose tables match this config and code.
        """
        any_absent = any(map(is_absence_mark, tidying.downloads(self.root)))
        self.end()
        results = self.root / "results"
        if "paper" in collected:
            self._print_results(results, with_verdicts=set(ALWAYS) <= set(collected))
        for folder, what in (("results", "Tables, CSVs and the report"), ("figures", "Figures")):
            print(f"{what} are in {(self.root / folder).absolute()}", flush=True)
        there = [name for name, study in STUDIES.items() if (results / study.tables[0]).exists()]
        if outdated := [name for name in there if name not in collected]:
            print(f"Out of date there, from another seed, config or code: {', '.join(outdated)}.")
        if any_absent and (lacking := self._lacking_files()):
            print(self._not_run(lacking), file=sys.stderr)
            if self.config.require_all:
                sys.exit("Error: require_all is set, and not every data set was run.")

    def _print_results(self, folder: Path, with_verdicts: bool) -> None:
        results = Results.load(folder)
        print("\nTable 1. Test accuracy, mean(standard deviation)\n")
        print(tables.with_paper(results).text())
        if with_verdicts and (folder / "verdicts.csv").exists():
            for row in read_csv(folder / "verdicts.csv").itertuples():
                print(f"Claim {row.claim}: {row.verdict}. {row.statement}\n    {row.evidence}")
            print(flush=True)
        for warning in tables.warnings(results):
            print(f"Warning: {warning}", file=sys.stderr)

    def _tidy(self, lacking: Collection[str]) -> None:
        """Claim the folder, and clear what a crash or an accident left there."""
        is_dry_run = internals.is_dry_run(self._workflow)
        if not is_dry_run:
            _claim_folder()
        for path in list(tidying.damaged_files(self.root)):
            print(f"Warning: {path} is damaged or edited, and will be made anew.", file=sys.stderr)
            if not is_dry_run:
                tidying.set_aside(path)
        if not is_dry_run:
            tidying.leave_ready(self.root)  # the last run may never have got there
            tidying.remove_abandoned_files(self.root)
            for name in lacking:
                tidying.remove(tidying.downloads(self.root, slug(name)))

    def _lacking_files(self) -> dict[str, list[Path]]:
        """For each set to be downloaded that lacks any, where its files belong."""
        lacking = {}
        for name, checksums in self.checksums.items():
            if self.config.datasets[name].source and (folder := self.folder_of(name)):
                lacking[name] = [folder / file for file in missing(folder, checksums)]
        return {name: files for name, files in lacking.items() if files}

    def _not_run(self, lacking: Mapping[str, list[Path]]) -> str:
        why = "are not in the local folder" if self.local else "could not be downloaded"
        lines = [f"NOT RUN: {', '.join(lacking)}. Their files {why}.", ""]
        for name, paths in lacking.items():
            source = self.config.datasets[name].source
            for path in paths:
                lines.append(f"  put    {path}")
                if source and source.mirrors:
                    lines.append(f"  from   {source.mirrors[0].replace('{file}', path.name)}")
        lines += ["", "Then run the same command again. It adds only what is missing."]
        return "\n".join(["", "!" * 79, *lines, "!" * 79])


def _claim_folder() -> None:
    path = Path(".snakemake/randfeat.lock").absolute()
    if path in _locks:  # imported as a module more than once
        return
    path.parent.mkdir(exist_ok=True)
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
    tidying.remove(internals.locks())
