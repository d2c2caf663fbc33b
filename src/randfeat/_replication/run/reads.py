"""Refusing a user's code that reads a file which its key does not cover."""

import functools
import importlib.util
import os
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType
from typing import Any

import psutil

from randfeat._errors import InputError
from randfeat._home import PACKAGE
from randfeat._replication.run.sources import is_installed

_SYSTEM = ("/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share", "/System")


@contextmanager
def only_reading(files: Collection[str]) -> Iterator[None]:
    """Fail if the user's code among `files` opens, imports or loads any other file of the user's.

    Python reports each file that it opens, and each compiled module or library that it loads. Linux
    also lists the libraries that those link to. Any other file that is opened in C goes unseen.
    """
    covered = {Path(file).resolve() for file in files}
    users_code = {path for path in covered if path.suffix == ".py" and PACKAGE not in path.parents}
    read: set[Path] = set()
    written: set[Path] = set()

    def note(name: Any, flags: int) -> None:
        if not isinstance(name, int) and _is_asked_by(users_code, sys._getframe()):
            is_new = flags & (os.O_TRUNC | os.O_EXCL | os.O_WRONLY)
            if is_new:
                written.add(Path(os.fsdecode(name)).resolve())
            else:
                read.add(Path(_source_of(os.fsdecode(name))).resolve())

    _listeners().append(note)
    try:
        yield
    finally:
        _listeners().remove(note)
    read |= _libraries_loaded_from({path.parent for path in users_code})
    if others := sorted(filter(_is_the_users, read - written - covered)):
        raise InputError(
            f"your code reads {', '.join(map(str, others))}, where a change would go unnoticed. "
            "List it under `files` in the family's or transformer's entry of the config, as in "
            f'{{features: "mine.py:Mine", files: ["{others[0]}"]}}.'
        )


@functools.cache
def _listeners() -> list[Callable[[Any, int], None]]:
    """Functions that get the name and flags of each file that Python opens or loads."""
    listeners: list[Callable[[Any, int], None]] = []

    def hook(event: str, details: tuple[Any, ...]) -> None:
        if event == "open":
            name, flags = details[0], details[2]
        elif event == "import":  # it names a file only for a compiled extension
            name, flags = details[1], os.O_RDONLY
        elif event == "ctypes.dlopen":
            name, flags = details[0], os.O_RDONLY
        else:
            return
        if name is not None:
            for listener in listeners:
                listener(name, flags)

    sys.addaudithook(hook)  # once, since it cannot be removed
    return listeners


def _is_asked_by(code: Collection[Path], frame: FrameType | None) -> bool:
    """Whether that code is among the callers, other than by importing a library or by a warning."""
    while frame:
        path = Path(frame.f_code.co_filename)
        if not path.name.startswith("<") and path.resolve() in code:
            return True
        if frame.f_code.co_name == "<module>" or path.name == "linecache.py":
            return False
        frame = frame.f_back
    return False


def _source_of(name: str) -> str:
    """The source of bytecode in __pycache__ or under PYTHONPYCACHEPREFIX, or else `name`."""
    if name.endswith(".pyc"):
        with suppress(ValueError):
            return importlib.util.source_from_cache(name)
    return name


def _libraries_loaded_from(folders: Collection[Path]) -> set[Path]:
    """The shared libraries in those folders that this process has loaded, if the system says."""
    if not psutil.LINUX:
        return set()
    mapped = (Path(region.path) for region in psutil.Process().memory_maps())
    return {path for path in mapped if ".so" in path.suffixes and path.parent in folders}


def _is_the_users(path: Path) -> bool:
    elsewhere = any(path.is_relative_to(str(folder)) for folder in (*_SYSTEM, PACKAGE))
    return path.is_file() and not (elsewhere or is_installed(path))
