"""Detecting files that a user's code reads without declaring them.

A job runs again when a file that it is known to depend on changes (see `keys`). If a user's class
read some other file, editing that file would leave outdated results in place. So `work` runs such a
job inside `only_reading`.
"""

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

#: Folders of the operating system, whose files a user's code may read without declaring them.
_SYSTEM = ("/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share", "/System")


@contextmanager
def only_reading(files: Collection[str]) -> Iterator[None]:
    """Raise `InputError` if user code in the `with` block reads a file that is not in `files`.

    `files` are the job's declared dependencies, and the Python files among them that are not
    randfeat's count as user code. Files of the system and of installed libraries may always be
    read, as may files that the user code wrote itself.

    Python's audit hooks report each file that Python opens and each compiled module that it loads,
    and Linux also lists linked libraries. Any other file that C code opens goes undetected.
    """
    declared = {Path(file).resolve() for file in files}
    users_code = {path for path in declared if path.suffix == ".py" and PACKAGE not in path.parents}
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
    if others := sorted(filter(_is_the_users, read - written - declared)):
        raise InputError(
            f"your code reads {', '.join(map(str, others))}, which the config does not list, so "
            "results would not be recomputed after an edit there. List it under `files` in the "
            "config's entry for your feature class or transformer, as in "
            f'{{features: "mine.py:Mine", files: ["{others[0]}"]}}.'
        )


@functools.cache
def _listeners() -> list[Callable[[Any, int], None]]:
    """Return the list of callbacks that are told of each file that Python opens or loads.

    Append a function to receive each file's name and its `os.open` flags. The first call installs
    the audit hook behind this.
    """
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
    """Tell whether one of the source files in `code` is on the call stack that ends at `frame`.

    The search stops at an import of any other module, and at `linecache`, which reads source lines
    for warnings. Files that are opened for those purposes are not attributed to `code`.
    """
    while frame:
        path = Path(frame.f_code.co_filename)
        if not path.name.startswith("<") and path.resolve() in code:
            return True
        if frame.f_code.co_name == "<module>" or path.name == "linecache.py":
            return False
        frame = frame.f_back
    return False


def _source_of(name: str) -> str:
    """Return the path of the .py file if `name` is cached bytecode (.pyc), and otherwise `name`."""
    if name.endswith(".pyc"):
        with suppress(ValueError):
            return importlib.util.source_from_cache(name)
    return name


def _libraries_loaded_from(folders: Collection[Path]) -> set[Path]:
    """Return the shared libraries (.so) in `folders` that this process has loaded.

    The set is empty on systems other than Linux.
    """
    if not psutil.LINUX:
        return set()
    mapped = (Path(region.path) for region in psutil.Process().memory_maps())
    return {path for path in mapped if ".so" in path.suffixes and path.parent in folders}


def _is_the_users(path: Path) -> bool:
    """Tell whether `path` is a file that is not part of the system, a library or randfeat."""
    elsewhere = any(path.is_relative_to(str(folder)) for folder in (*_SYSTEM, PACKAGE))
    return path.is_file() and not (elsewhere or is_installed(path))
