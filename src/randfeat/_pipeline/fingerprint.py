"""Digests of settings and code: a result is current if its name holds today's digest."""

import ast
import functools
import hashlib
import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

from randfeat._pipeline.home import PACKAGE


def digest(*parts: Any) -> str:
    """Twelve hexadecimal digits for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@functools.cache
def code_digest(module: str) -> str:
    """Of a module and all that it imports from this package."""
    return digest({p.relative_to(PACKAGE).as_posix(): file_digest(p) for p in sources(module)})


@functools.cache
def library_versions(trains: bool) -> dict[str, str]:
    """Of the libraries that compute a job's numbers."""
    return {name: version(name) for name in ["numpy", "scikit-learn", *["tensorflow"] * trains]}


def sources(module: str) -> set[Path]:
    """The files that a module imports at any remove, each with the templates named after it."""
    found: set[Path] = set()
    waiting = [module]
    while waiting:
        if (path := _file(waiting.pop())) and path not in found:
            found.add(path)
            waiting += _imports(path)
    return found | {extra for path in found for extra in path.parent.glob(f"{path.stem}.*.j2")}


def _file(module: str) -> Path | None:
    top, *rest = module.split(".")
    base = PACKAGE.joinpath(*rest)
    candidates = (base / "__init__.py", base.with_suffix(".py")) if top == PACKAGE.name else ()
    return next((path for path in candidates if path.is_file()), None)


@functools.cache
def _imports(path: Path) -> list[str]:
    names = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            # A name is a submodule, or else something that the module itself defines.
            members = (f"{node.module}.{alias.name}" for alias in node.names)
            names += [member if _file(member) else node.module for member in members]
    return names
