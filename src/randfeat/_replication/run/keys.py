"""The one rule for what is current.

A job's key is a digest of all that decides its result. A job that ends writes a receipt under its
key, with the checksums of its outputs and inputs. Its files are current if there is a receipt for
today's key and they still match it. Otherwise they are made anew.

A job that trains has its key in its output's path too, so going back to a seed finds the old rows.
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

#: The libraries whose versions decide the numbers.
LIBRARIES = ("numpy", "scipy", "scikit-learn", "tensorflow")
#: The outputs of the rules that do not train, and of those that do.
_PATHS = {
    "generate": "data/{dataset}/{part}.{key}.npz",
    "download": "data/jobs/download/{dataset}/{key}.sha256",
    "prepare": "data/jobs/prepare/{dataset}/{key}.npz",
    "check_family": "results/jobs/check_family/{methods}/{key}.csv",
}
_ROWS = "results/jobs/{rule}/{dataset}/{methods}/{key}/{part}.csv"


class Keys:
    """Today's keys. Each is worked out when it is first asked for."""

    def __init__(self, versions: Mapping[str, str]) -> None:
        self._versions = versions
        self._keys: dict[Job, str] = {}
        self._checksums: dict[Path, str] = {}

    def key(self, job: Job) -> str:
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
        """The checksums of a job's code and of the user's files that it reads."""
        modules = [job.function.partition(":")[0], *["randfeat._core.runtime"] * bool(job.threads)]
        paths = sorted({path for module in modules for path in sources.our_code(module)})
        paths += sorted({path for spec in job.users_code for path in sources.users_code(spec)})
        paths += job.users_files
        self._checksums |= {path: file_digest(path) for path in set(paths) - set(self._checksums)}
        return {str(path): self._checksums[path] for path in paths}

    def outputs(self, job: Job) -> list[str]:
        if job.outputs is not None:
            return list(job.outputs)
        sets, methods = ("+".join(map(slug, names)) or "none" for names in (job.sets, job.methods))
        names = {"dataset": sets, "methods": methods, "part": slug(job.part)}
        return [_PATHS.get(job.rule, _ROWS).format(rule=job.rule, key=self.key(job), **names)]


class Receipts:
    """The receipts of the run in the folder `root`. Paths start there, and each is read once."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._checksums: dict[str, str | None] = {}

    def write(self, key: str, outputs: Iterable[str], inputs: Iterable[str]) -> None:
        files = {"outputs": outputs, "inputs": inputs}
        receipt = {
            role: {path: file_digest(self._root / path) for path in paths}
            for role, paths in files.items()
        }
        write_text(self._path(key), json.dumps(receipt, indent=1) + "\n")

    def has_outputs(self, key: str) -> bool:
        """Whether the outputs are those that the job with this key made."""
        outputs = self._read(key, "outputs")
        return bool(outputs) and all(self._checksum(p) == noted for p, noted in outputs.items())

    def is_current(self, key: str) -> bool:
        """An input may have been deleted since. An empty one stood for data that was absent."""
        inputs = self._read(key, "inputs")
        noted = [*inputs.values(), *self._read(key, "outputs").values()]
        return (
            self.has_outputs(key)
            and hashlib.sha256().hexdigest() not in noted
            and all(self._checksum(path) in (inputs[path], None) for path in inputs)
        )

    def _read(self, key: str, role: str) -> dict[str, str]:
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
    """Where files lie within the folder that holds them all, which may itself be moved."""
    return [os.path.relpath(file, os.path.commonpath(files)) for file in files]


def is_absent(path: Path) -> bool:
    """Whether a job's output stands for data that could not be had."""
    return path.exists() and path.stat().st_size == 0


def library_versions(environment: Path | None = None) -> dict[str, str]:
    """Those that a conda environment's file asks for, or else those that are installed here."""
    if environment is None:
        return {name: version(name) for name in LIBRARIES}
    text = environment.read_text(encoding="utf-8")
    asked = re.findall(r"^\s*-\s*['\"]?(?:\S+::)?([\w-]+)\s*=*([^#\n]*)", text, re.MULTILINE)
    return {
        name.lower(): rest.strip() for name, rest in asked if name.lower().startswith(LIBRARIES)
    }


def digest(*parts: Any) -> str:
    """Twelve hexadecimal digits for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def slug(name: str) -> str:
    """A name as part of a path. The key beside it keeps the path unique."""
    return re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")[:40] or "-"
