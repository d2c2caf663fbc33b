"""Deciding which results are up to date, by content and never by modification time.

A job's key is a hash of everything that determines its result: its arguments, its code, the
versions of the libraries, and the keys of the jobs that it depends on. A job that succeeds writes a
receipt, a JSON file named after its key, with the checksums of its outputs and inputs. The outputs
are current (up to date) if there is a receipt for the job's present key and the files still match
it. Otherwise the job runs again.

A training job also has its key in its output's path, so returning to an earlier seed or setting
finds the earlier results.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from randfeat._files import file_digest, write_text
from randfeat._replication.protocol.job import Job
from randfeat._replication.run import sources

#: The libraries whose versions can affect the numerical results.
LIBRARIES = ("numpy", "scipy", "scikit-learn", "tensorflow")
#: The output path of each rule that does not train. These must match workflow/rules/.
_PATHS = {
    "generate": "data/{dataset}/{part}.{key}.npz",
    "download": "data/jobs/download/{dataset}/{key}.sha256",
    "prepare": "data/jobs/prepare/{dataset}/{key}.npz",
    "check_family": "results/jobs/check_family/{methods}/{key}.csv",
}
#: The output path of every rule that trains.
_ROWS = "results/jobs/{rule}/{dataset}/{methods}/{key}/{part}.csv"


class Keys:
    """Computes and caches each job's key, a hash of everything that determines the job's result.

    `versions` maps the numerical libraries to their versions, which are part of every key.
    """

    def __init__(self, versions: Mapping[str, str]) -> None:
        self._versions = versions
        self._keys: dict[Job, str] = {}
        self._checksums: dict[Path, str] = {}

    def key(self, job: Job) -> str:
        """Return the hash that identifies `job`, and changes whenever its result could change.

        It covers the job's arguments, its source code, the user's files that it reads, the library
        versions, and the hashes of the jobs that it depends on.
        """
        if job not in self._keys:
            self._keys[job] = digest(
                [job.rule, job.function, job.sets, job.methods, job.part, job.threads],
                job.arguments,
                [self.key(other) for other in job.upstream],
                [(Path(path).name, checksum) for path, checksum in self.files(job).items()],
                _layout(job.users_files),
                self._versions,
            )
        return self._keys[job]

    def files(self, job: Job) -> dict[str, str]:
        """Map the path of each source file and user file that `job` depends on to its checksum."""
        modules = [job.function.partition(":")[0]]
        if job.threads:  # `work` starts TensorFlow for such a job
            modules.append("randfeat._core.runtime")
        paths = sorted({path for module in modules for path in sources.our_code(module)})
        paths += sorted({path for spec in job.users_code for path in sources.users_code(spec)})
        paths += job.users_files
        self._checksums |= {path: file_digest(path) for path in set(paths) - set(self._checksums)}
        return {str(path): self._checksums[path] for path in paths}

    def outputs(self, job: Job) -> list[str]:
        """Return the paths of the files that `job` writes, relative to the run's folder."""
        if job.outputs is not None:
            return list(job.outputs)
        sets, methods = ("+".join(map(slug, names)) or "none" for names in (job.sets, job.methods))
        names = {"dataset": sets, "methods": methods, "part": slug(job.part)}
        return [_PATHS.get(job.rule, _ROWS).format(rule=job.rule, key=self.key(job), **names)]


class Receipts:
    """Reads and writes receipts: records of the checksums of a finished job's inputs and outputs.

    A receipt is filed under the job's key, a hash of everything that determines the job's result.
    All paths are relative to `root`, the run's folder. Checksums are cached, so create a new
    instance to see later changes to the files.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._checksums: dict[str, str | None] = {}

    def write(self, key: str, outputs: Iterable[str], inputs: Iterable[str]) -> None:
        """Record the checksums of the files of the finished job whose hash is `key`."""
        files = {"outputs": outputs, "inputs": inputs}
        receipt = {
            role: {path: file_digest(self._root / path) for path in paths}
            for role, paths in files.items()
        }
        write_text(self._path(key), json.dumps(receipt, indent=1) + "\n")

    def has_outputs(self, key: str) -> bool:
        """Tell whether the job whose hash is `key` has finished, and its outputs are unchanged."""
        outputs = self._read(key, "outputs")
        return bool(outputs) and all(self._checksum(p) == noted for p, noted in outputs.items())

    def is_current(self, key: str) -> bool:
        """Tell whether the job whose hash is `key` is up to date, and so need not run again.

        Its outputs must match their recorded checksums, and so must any of its inputs that still
        exist. A job that read or wrote an empty file is never up to date: such a file marks a data
        set that was unavailable, and the next run should try again.
        """
        inputs = self._read(key, "inputs")
        recorded = [*inputs.values(), *self._read(key, "outputs").values()]
        of_empty_file = hashlib.sha256().hexdigest()
        return (
            self.has_outputs(key)
            and of_empty_file not in recorded
            and all(self._checksum(path) in (inputs[path], None) for path in inputs)
        )

    def _read(self, key: str, role: str) -> dict[str, str]:
        """Return the checksums recorded for the job `key`, by path, or {} if there is no record.

        `role` is "inputs" or "outputs".
        """
        try:
            return json.loads(self._path(key).read_bytes())[role]
        except (FileNotFoundError, ValueError):
            return {}

    def _checksum(self, name: str) -> str | None:
        if name not in self._checksums:
            path = self._root / name
            self._checksums[name] = file_digest(path) if path.is_file() else None
        return self._checksums[name]

    def _path(self, key: str) -> Path:
        return self._root / "results" / "jobs" / "receipts" / f"{key}.json"


def _layout(files: Sequence[Path]) -> list[str]:
    """Return the paths of `files` relative to their deepest common folder.

    Hashing these paths detects a file that moves within the folder, but lets the whole folder move.
    """
    return [os.path.relpath(file, os.path.commonpath(files)) for file in files]


def is_absent(path: Path) -> bool:
    """Tell whether `path` is an empty file, which a job writes when its data set is unavailable."""
    return path.exists() and path.stat().st_size == 0


def library_versions(environment: Path | None = None) -> dict[str, str]:
    """Return the versions of the numerical libraries, which can affect the results.

    They are read from the conda file `environment` if one is given, and are otherwise those
    installed.
    """
    if environment is None:
        return {name: version(name) for name in LIBRARIES}
    text = environment.read_text(encoding="utf-8")
    # Matches list entries such as "- numpy==2.1" and "- conda-forge::scipy>=1.14  # comment".
    asked = re.findall(r"^\s*-\s*['\"]?(?:\S+::)?([\w-]+)\s*=*([^#\n]*)", text, re.MULTILINE)
    return {
        name.lower(): rest.strip() for name, rest in asked if name.lower().startswith(LIBRARIES)
    }


def digest(*parts: Any) -> str:
    """Hash JSON-serialisable values to twelve hexadecimal digits."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def slug(name: str) -> str:
    """Make `name` safe for use in a file path, by replacing special characters and shortening it.

    Different names may give the same text. Paths stay unique because they also contain the job's
    hash.
    """
    return re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")[:40] or "-"
