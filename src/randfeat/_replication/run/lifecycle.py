"""The state of one `snakemake` command, with its set-up before the jobs and summary after them."""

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
    """One run of the Snakemake workflow, through which the rules find their jobs and files.

    Creating it loads and validates the config, with the user's `overrides`, and writes no file.
    `workflow` and `rules` are the Snakefile's globals of those names. `prefix` is put before every
    data and output path, for use when another workflow imports this one as a module.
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
                print(
                    f"Warning: `methods` leaves out {', '.join(unused)}, which the config lists "
                    "under `families`. To train them, add them to the config key `methods`.",
                    file=sys.stderr,
                )
        keys = Keys(library_versions(home.ENVIRONMENT if internals.uses_conda(workflow) else None))
        self.plan = Plan(config, Path(prefix), keys, self._asked_studies, memory)

    # ---- What the rules ask

    def require_current(self, job: Job) -> None:
        """Make Snakemake rerun `job` if its output files exist but are out of date.

        They are out of date if the job's settings, code or files have changed since it ran. Missing
        outputs need no action here, since Snakemake rebuilds those by itself.
        """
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
        """Return the names of the studies that the `snakemake` command line asks for.

        A study is asked for by its rule's name, by the path of one of its output files, or by the
        targets `everything` and `publish`.
        """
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
        """Print the summary that ends a successful run.

        It shows the test accuracies (Table 1), whether the paper's claims hold, and where the
        outputs are. It also warns of outdated files and of data sets that were unavailable.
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
            sys.exit(
                "Error: the config key require_all is set, but the data sets listed above were not "
                "run. Provide their files and run again, or set require_all to false."
            )

    def _end_display(self) -> None:
        if self._display:
            self._display.close()

    def _made_from_todays_keys(self) -> dict[str, bool]:
        """Map the path of each existing table, figure and report to whether it is up to date.

        A file is up to date if it was made with the present config and code, and is unchanged
        since.
        """
        plan, receipts, made = self.plan, Receipts(self.plan.root), {}
        for file in FIXED_FILES:
            if (plan.root / file).exists():
                made[file] = False
                with suppress(InputError):  # a study that today's config cannot run
                    made[file] = receipts.has_outputs(plan.keys.key(plan.maker_of(file)))
        return made

    def _tell_not_run(self) -> bool:
        """Warn of the data sets that were skipped for lack of their files, and return True if any.

        The warning lists each missing file, where to put it, and where to download it from.
        """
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
        """Return the paths of the downloadable data set `name`'s files that are not on disk."""
        if not (source := self.config.source(name)):
            return []
        folder = inputs.folder_of(self.config, name, Path(self._prefix, "data").absolute())
        return [folder / file for file in missing(folder, source.files)]


def _lock(path: Path) -> None:
    """Lock the file `path`, so that no second run can use the same working folder.

    Exits with an error if another run holds the lock. Unlike Snakemake's own lock, this one is
    released whenever the process ends, even in a crash.
    """
    try:
        fcntl.flock(os.open(path, os.O_RDWR | os.O_CREAT, 0o666), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        sys.exit(
            f"Error: Another run is using {Path.cwd()}. Wait for it to end, or give this one "
            "a folder of its own with --directory."
        )
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
            sys.exit(
                f"Error: The working folder {Path.cwd()} cannot be written. Choose a "
                "writable folder with --directory."
            )
        reason = f"this folder cannot be locked ({error.strerror})"
        print(f"Warning: {reason}, so start no second run in it.", file=sys.stderr)


def _remove_half_written_files(root: Path) -> None:
    """Delete the temporary files that killed jobs left in the run's folder, `root`.

    Outputs are first written under a temporary name that holds ".partial" and the writer's process
    ID. Such a file is deleted only if that process no longer exists.
    """
    for folder in ("data", "results", "figures"):
        for path in list((root / folder).rglob(".*.partial*")):
            pid = path.name.rpartition(".partial")[0].rpartition(".")[2]
            if pid.isdigit() and not psutil.pid_exists(int(pid)):
                path.unlink(missing_ok=True)
