"""What happens before the first job of a run, and after its last."""

import atexit
import errno
import fcntl
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import psutil

from randfeat._datasets.local import missing
from randfeat._files import START_VARIABLE
from randfeat._machine import usable_cpus, usable_memory
from randfeat._run import config as configs
from randfeat._run import internals, store
from randfeat._run.job import FORCED_VARIABLE, say
from randfeat._run.keys import Keys
from randfeat._run.plan import Job, Plan
from randfeat._run.progress import Display
from randfeat._studies.paper.results import Results
from randfeat._studies.registry import STUDIES, table_files
from randfeat._tidy import read_csv

#: The share of the memory that jobs may declare between them; the rest is the system's.
_MEMORY_SHARE = 0.85


class Run:
    """One call of `snakemake`. Making it checks the config and plans the jobs, and writes nothing.

    `workflow` and `rules` are Snakemake's, and `root` holds data/, results/ and figures/.
    """

    def __init__(
        self, workflow: Any, rules: Any, defaults: Path, overrides: Mapping[str, Any], root: Path
    ) -> None:
        self._workflow, self._rules, self._folder = workflow, rules, Path.cwd()
        self._display: Display | None = None
        os.environ.setdefault(START_VARIABLE, internals.typed_in(workflow))
        self.config = config = configs.load(defaults, overrides)
        self.plan = Plan(config, root)
        self.keys = Keys(self.plan, self._asked_studies)
        self.cpus = usable_cpus()
        #: For each set to be downloaded, where the files that it lacks belong.
        self._lacking: dict[str, list[Path]] = {}
        if internals.is_main_process(workflow):
            # A wrong file is an error even if no job needs it.
            self._lacking = self._lacking_files()
            self.cpus = internals.default_limit(workflow, "local_cpus", self.cpus) or self.cpus
            share = int(_MEMORY_SHARE * usable_memory() / 1e6)
            megabytes = internals.default_limit(workflow, "local_mb", share) or share
            configs.require_room(config, max(usable_memory(), 10**6 * megabytes))
            if unused := [name for name in config.families if name not in config.methods]:
                print(f"Warning: `methods` leaves out {', '.join(unused)}.", file=sys.stderr)
            # Snakemake has no handler for a dry run, or for a run with nothing to do.
            atexit.register(self._tell_out_of_date)

    def absences(self, job: Job) -> int:
        """How often a job has found its data absent. Files that have gone since count once more."""
        step, root = job.steps[0], self.plan.root
        was_there = step.rule == "download" and store.is_finished(root / step.path)
        is_gone = was_there and step.dataset in self._unfinished_sets() & set(self._lacking)
        return store.absences(root, job.key) + is_gone

    def start(self) -> None:
        """Claim the folder, and show progress from here on."""
        _lock(Path(".snakemake/randfeat.lock"))
        _remove_half_written_files(self.plan.root)
        os.environ[FORCED_VARIABLE] = "\n".join(internals.forced(self._workflow))
        # With huge pages, the screen fetches covtype's batches about a tenth faster.
        os.environ.setdefault("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")
        self._display = internals.show_progress(self._workflow)

    def fail(self) -> None:
        self._end_display()
        self._tell_not_run()

    def succeed(self) -> None:
        """Print Table 1, the verdicts and the outputs' paths, and loudly whatever was not run."""
        self._end_display()
        root = self.plan.root.absolute()
        if self.keys.is_collected("paper"):
            self._print_results(root / "results")
        say(f"Tables, CSVs and the report are in {root / 'results'}")
        say(f"Figures are in {root / 'figures'}")
        if self._tell_not_run() and self.config.require_all:
            sys.exit("Error: require_all is set, and not every data set was run.")

    def _end_display(self) -> None:
        if self._display:
            self._display.close()

    def _tell_not_run(self) -> bool:
        """Say which sets could not be had, and return whether there are any."""
        root = self.plan.root.absolute()
        absent = {
            name
            for name, download in self.plan.downloads.items()
            if (root / download.path).exists() and not store.is_finished(root / download.path)
        }
        if absent := absent & self._unfinished_sets():
            lacking = {
                name: files for name, files in self._lacking_files().items() if name in absent
            }
            print(self._not_run(lacking), file=sys.stderr)
        return bool(absent)

    def _unfinished_sets(self) -> set[str | None]:
        steps = (step for study in self.keys.wanted for step in self.plan.rows[study])
        return {s.dataset for s in steps if not store.is_finished(self.plan.root / s.path)}

    def _asked_studies(self) -> set[str]:
        """The studies that the command line names, by one of their rules or files."""
        given = internals.targets(self._workflow)
        paths = {self._folder / target for target in given}

        def is_named(*rules: str) -> bool:
            return any(internals.rule_name(self._rules, rule) in given for rule in rules)

        asked = {
            study.extends for name, study in STUDIES.items() if study.extends and is_named(name)
        }
        for name, study in STUDIES.items():
            files = (*table_files(name), *study.figure_files, *study.summary_files)
            rules = (name, f"collect_{name}", f"{name}_figure", f"publish_{name}")
            by_file = any(self._folder / self.plan.root / file in paths for file in files)
            if by_file or is_named(*rules, "everything", "publish"):
                asked.add(name)
        return asked

    def _print_results(self, folder: Path) -> None:
        from randfeat._studies.paper import tables  # it loads SciPy, which planning does without

        results = Results.load(folder)
        say("\nTable 1. Test accuracy, mean(standard deviation)\n")
        say(tables.with_paper(results).text())
        verdicts = folder / "verdicts.csv"
        if verdicts.exists() and "results/verdicts.csv" not in self.keys.out_of_date():
            for row in read_csv(verdicts).itertuples():
                say(f"Claim {row.claim}: {row.verdict}. {row.statement}\n    {row.evidence}")
            say("")
        for warning in tables.warnings(results):
            print(f"Warning: {warning}", file=sys.stderr)

    def _tell_out_of_date(self) -> None:
        if files := self.keys.out_of_date():
            stems = (Path(file).with_suffix("").as_posix().split("_tabular")[0] for file in files)
            print(
                f"Out of date for this seed, config and code: {', '.join(dict.fromkeys(stems))}.\n"
                "Ask for one to have it made anew; in a copy without .snakemake/, add --forcerun.",
                file=sys.stderr,
            )

    def _lacking_files(self) -> dict[str, list[Path]]:
        lacking = {}
        for name in self.plan.downloads:
            folder = self.plan.folder_of(name) or Path()
            lacking[name] = [folder / file for file in missing(folder, self.plan.checksums[name])]
        return {name: files for name, files in lacking.items() if files}

    def _not_run(self, lacking: Mapping[str, list[Path]]) -> str:
        why = "are not in the local folder" if self.plan.local else "could not be downloaded"
        lines = [f"NOT RUN: {', '.join(lacking)}. Their files {why}.", ""]
        for name, paths in lacking.items():
            source = self.config.datasets[name].source
            for path in paths:
                lines.append(f"  put    {path}")
                if source and source.mirrors:
                    lines.append(f"  from   {source.mirrors[0].replace('{file}', path.name)}")
        lines += ["", "Then run the same command again. It adds only what is missing."]
        return "\n".join(["", "!" * 79, *lines, "!" * 79])


def _lock(path: Path) -> None:
    """Unlike Snakemake's own lock, the system's ends with the process, however that ends."""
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
    """Those of `_files.atomic`, whose processes no longer exist."""
    for folder in ("data", "results", "figures"):
        for path in list((root / folder).rglob(".*.partial*")):
            pid = path.name.rpartition(".partial")[0].rpartition(".")[2]
            if pid.isdigit() and not psutil.pid_exists(int(pid)):
                path.unlink(missing_ok=True)
