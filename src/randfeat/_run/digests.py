"""Digests of settings and code. A job's result is up to date if its path holds today's digest."""

import ast
import functools
import hashlib
import json
import re
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from randfeat._core.plugins import locate
from randfeat._files import file_digest, start_folder
from randfeat._run.home import PACKAGE, SCRIPTS


def digest(*parts: Any) -> str:
    """Twelve hexadecimal digits for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def files_digest(checksums: Mapping[str, str]) -> str:
    """The digest of some files' names and contents, wherever they lie."""
    return digest(sorted((Path(path).name, checksum) for path, checksum in checksums.items()))


def slug(name: str) -> str:
    """A name as part of a path. If that changes it, a digest keeps it unique."""
    safe = re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")[:40]
    return name if safe == name else f"{safe}-{digest(name)[:4]}".lstrip("-")


@functools.cache
def script_files(script: str, module: str | None = None) -> dict[str, str]:
    """The checksums of a workflow's script and of a module, with all of ours that they import."""
    first = sources(SCRIPTS / script, SCRIPTS)
    if module:
        first.add(PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py"))
    return _checksums(
        {file for path in first for file in sources(path, PACKAGE.parent, "randfeat")}
    )


@functools.cache
def users_code_files(spec: str) -> dict[str, str]:
    """The checksums of the file of a user's class, with the user's code that it imports."""
    file, folder = locate(spec, start_folder())
    # An installed package lies among other people's, which are not followed.
    installed = folder.name in ("site-packages", "dist-packages")
    only = file.relative_to(folder).parts[0] if installed else None
    modules = sources(file, folder, only)
    # Importing a module also runs the __init__.py of each package that holds it.
    packages = {p / "__init__.py" for m in modules for p in m.parents if folder in p.parents}
    modules |= {f for init in packages if init.is_file() for f in sources(init, folder, only)}
    return _checksums(modules - set(PACKAGE.rglob("*.py")))


@functools.cache
def package_files() -> dict[str, str]:
    """The checksums of the whole package. Drawing is so cheap that any change may repeat it."""
    return _checksums({*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.j2")})


@functools.cache
def library_versions() -> dict[str, str]:
    """The versions of the libraries that compute a job's numbers."""
    return {name: version(name) for name in ("numpy", "scikit-learn", "tensorflow")}


def sources(file: Path, folder: Path, only: str | None = None) -> set[Path]:
    """A file and the modules under `folder` that it imports, directly or not.

    With `only`, just the modules of that package count.
    """
    found: set[Path] = set()
    waiting = [file]
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += _imports(path, folder, only)
    return found


def _checksums(files: set[Path]) -> dict[str, str]:
    return {str(path): file_digest(path) for path in files}


@functools.cache
def _imports(path: Path, folder: Path, only: str | None) -> list[Path]:
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError:  # which the job that imports the file will report
        return []
    found = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            found += [_module(folder.joinpath(*alias.name.split("."))) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = path.parents[node.level - 1] if node.level else folder
            base = start.joinpath(*(node.module or "").split("."))
            # A name is a submodule, or else something that the module itself defines.
            found += [_module(base / alias.name) or _module(base) for alias in node.names]
    return [file for file in found if file and file.is_relative_to(folder / (only or ""))]


def _module(stem: Path) -> Path | None:
    return next((p for p in (stem / "__init__.py", stem.with_suffix(".py")) if p.is_file()), None)
