"""Save and load the results of the paper's experiment, with a record of how they were made.

screen.csv holds the grid search, trials.csv the trials, boundaries.csv the decision boundaries on
two-dimensional data sets, and provenance.json the config, versions and machine.
"""

import json
import platform
import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import pandas as pd

from randfeat._core.families import FAMILIES
from randfeat._errors import InputError
from randfeat._files import write_text
from randfeat._home import PACKAGE
from randfeat._machine import cpu_name, usable_cpus, usable_memory
from randfeat._replication.protocol.settings import BOUNDARIES, PAPER_METHODS, SCREEN, TRIALS
from randfeat._replication.studies.paper import authors
from randfeat._replication.studies.paper.printed import TABLE_1
from randfeat._tidy import read_csv, write_csv

#: The version of the files' layout. Results with a higher version are refused.
FORMAT = 1
_LIBRARIES = ("randfeat", "tensorflow", "numpy", "scipy", "scikit-learn", "pandas", "snakemake")


def rows_of(table: pd.DataFrame, dataset: str, method: str) -> pd.DataFrame:
    """The rows of a results table that belong to one data set and method."""
    return table[(table["dataset"] == dataset) & (table["method"] == method)]


def label(method: str) -> str:
    """The display name of a built-in feature family, such as ReLU. Other names stay as they are."""
    return FAMILIES[method].label if method in FAMILIES else method


@dataclass(frozen=True)
class Results:
    """The results of the paper's experiment: its grid search, its trials and how it was run."""

    #: The grid search, with a row for each grid point and fold.
    screen: pd.DataFrame
    #: A row for each trial. The column `boundary` is stored separately, in boundaries.csv.
    trials: pd.DataFrame
    provenance: dict[str, Any]

    @property
    def datasets(self) -> list[str]:
        """The names of all data sets that the run was asked for, even those that did not run."""
        return self.provenance["datasets"]

    @property
    def methods(self) -> list[str]:
        return self.provenance["config"]["methods"]

    def is_as_in_the_paper(self, name: str, method: str) -> bool:
        """Whether the results of `method` on the data set `name` can be compared with the paper's.

        They can if the paper has that data set and method, and this run used the paper's settings
        for them. Skipping the grid search is allowed only if the hyperparameters were fixed at
        those that the authors chose.
        """
        config = self.provenance["config"]
        if method not in TABLE_1.get(name, {}) or authors.changes(config, name, method):
            return False
        pinned = (config["pin"] or {}).get(name, {}).get(method)
        return pinned is None or tuple(pinned) == authors.CELLS[name][method]

    @property
    def sets_as_in_the_paper(self) -> list[str]:
        """The data sets on which both ReLU and Fourier features ran with the paper's settings."""
        return [
            name
            for name in self.datasets
            if all(
                self.is_as_in_the_paper(name, method) and len(rows_of(self.trials, name, method))
                for method in PAPER_METHODS
            )
        ]

    def label(self, method: str) -> str:
        return self.provenance.get("labels", {}).get(method) or label(method)

    def save(self, folder: Path) -> None:
        rank = {name: i for i, name in enumerate(self.datasets)}
        trials = self.trials.assign(rank=self.trials["dataset"].map(rank))
        trials = trials.sort_values(["rank", "method", "trial"])
        write_csv(folder / "screen.csv", self.screen[SCREEN])
        write_csv(folder / "trials.csv", trials[TRIALS])
        write_csv(folder / "boundaries.csv", trials[BOUNDARIES].dropna())
        write_provenance(folder / "provenance.json", self.provenance)

    @classmethod
    def load(cls, folder: Path) -> "Results":
        try:
            record = json.loads((folder / "provenance.json").read_text(encoding="utf-8"))
            if record["format"] > FORMAT:
                raise InputError(
                    f"The results in {folder} were written by a later randfeat than this one: "
                    "upgrade randfeat to read them."
                )
            screen = read_csv(folder / "screen.csv")[SCREEN]
            trials = read_csv(folder / "trials.csv")[TRIALS]
            boundaries = read_csv(folder / "boundaries.csv")[BOUNDARIES]
        except InputError:
            raise
        except FileNotFoundError as error:
            raise InputError(
                f"{folder} holds no finished run: {error.filename} is missing. Check the path, or "
                "let the run finish."
            ) from None
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"The results in {folder} are damaged ({error}). Restore them from a copy, or run "
                "the experiment again."
            ) from None
        if boundaries.empty:
            return cls(screen, trials.assign(boundary=None), record)
        return cls(screen, trials.merge(boundaries, how="left"), record)


def provenance_name(study: str) -> str:
    """The path, relative to results/, of the file that records how a study was run."""
    return "provenance.json" if study == "paper" else f"provenance/{study}.json"


def provenance(
    config: dict[str, Any],
    checksums: dict[str, dict[str, str]],
    labels: dict[str, str],
    trials: pd.DataFrame,
) -> dict[str, Any]:
    """Build the record of a run that has just ended: its config, commit, versions and machine.

    `checksums` maps each requested data set to the SHA-256 of each of its files, and `labels` maps
    methods to their display names. A requested data set without rows in `trials` is recorded as not
    run.
    """
    ran = set(trials["dataset"])
    return {
        "format": FORMAT,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "seed": config["seed"],
        "datasets": list(checksums),
        "not_run": [name for name in checksums if name not in ran],
        "checksums": {name: files for name, files in checksums.items() if files and name in ran},
        "labels": labels,
        "commit": _commit(),
        "versions": {"python": platform.python_version()} | {n: _version(n) for n in _LIBRARIES},
        "cpu": cpu_name(),
        "cpus": usable_cpus(),
        "memory_gb": round(usable_memory() / 1e9, 1),
        "system": f"{platform.system()} {platform.machine()}",
        "threads": config["threads"],
        "config": config,
    }


def write_provenance(path: Path, record: dict[str, Any]) -> None:
    write_text(path, json.dumps(record, indent=1, ensure_ascii=False) + "\n")


def _version(name: str) -> str | None:
    try:
        return version(name)
    except PackageNotFoundError:
        return None


def _commit() -> str | None:
    """The git commit that this code runs from, or None if it does not run from a checkout.

    The suffix "-dirty" means that the package has uncommitted changes.
    """

    def git(*arguments: str) -> str:
        done = subprocess.run(["git", *arguments], cwd=PACKAGE, capture_output=True, check=True)
        return done.stdout.decode().strip()

    try:
        # This fails if the package is merely installed somewhere inside another project's checkout.
        git("ls-files", "--error-unmatch", "__init__.py")
        return git("rev-parse", "HEAD") + ("-dirty" if git("status", "--porcelain", ".") else "")
    except (OSError, subprocess.CalledProcessError):
        return None
