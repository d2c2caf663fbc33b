"""Finding the source files on which a job's results depend, by parsing import statements.

`keys` hashes these files, so that editing code reruns exactly the jobs that use it. None of the
files is executed here.
"""

import ast
import functools
import importlib.util
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from importlib.machinery import all_suffixes
from pathlib import Path

from randfeat import _HOMES as _PUBLIC
from randfeat._core.plugins import locate
from randfeat._files import start_folder
from randfeat._home import CAPTIONS, PACKAGE

#: Modules that only download, check or report. They affect no result, so editing them retrains
#: nothing.
_PLUMBING = {
    PACKAGE / f"{name}.py"
    for name in ("_errors", "_escape", "_files", "_machine", "_progress", "_datasets/download")
}
#: Takes the name of a top-level module, and returns the folders in which to look for it.
_Homes = Callable[[str], Iterable[Path]]


@functools.cache
def our_code(module: str) -> frozenset[Path]:
    """Return the file of randfeat's `module`, and of all randfeat modules that it imports.

    Indirect imports count too. Modules that cannot affect a result, such as error handling, are
    left out.
    """
    if module == "randfeat._replication.run.report":
        # Drawing is cheap, so the figures are redrawn after any change to the package.
        return frozenset([*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.j2"), *CAPTIONS.glob("*.rst")])

    def homes(top: str) -> list[Path]:
        return [PACKAGE.parent] if top == "randfeat" else []

    *_, file = _modules(PACKAGE.parent, module.split("."))
    return frozenset(_follow({file}, homes) - _PLUMBING)


@functools.cache
def users_code(spec: str) -> frozenset[Path]:
    """Return the source files that a user's class depends on, given a `spec` like "mine.py:Tanh".

    These are the class's file and all modules that it imports, directly or not, including
    randfeat's. Other installed libraries are left out.
    """
    file, folder = locate(spec, start_folder())
    package = file.relative_to(folder).parts[0]

    def homes(top: str) -> list[Path]:
        if top == "randfeat":
            return []
        folders = [home for home in _on_the_path(top) if not is_installed(home)]
        if top == package or not is_installed(folder):
            folders.insert(0, folder)
        return folders

    # Importing a module also runs the __init__.py of each package that holds it.
    modules = _modules(folder, file.relative_to(folder).with_suffix("").parts)
    files = _follow({file, *modules}, homes, with_packages=True)
    imported = [names for path in files for level, names in _imports(path) if not level]
    return frozenset(files).union(*(_behind(names) for names in imported if names[0] == "randfeat"))


def _behind(names: list[str]) -> frozenset[Path]:
    """Return randfeat's source files that an import of a name from randfeat depends on.

    `names` is the dotted name split into parts, such as ["randfeat", "RandomFeatures"].
    """
    parts = list(names)
    if len(parts) > 1:  # replace a public name by the module that defines it
        parts[1] = _PUBLIC.get(parts[1], parts[1])
    return our_code(".".join(parts))


def is_installed(path: Path) -> bool:
    """Tell whether `path` lies in Python's standard library or in an installed package."""
    in_python = path.resolve().is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())
    return in_python or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def _on_the_path(top: str) -> list[Path]:
    """Return the folders from which Python would import the top-level module named `top`."""
    try:
        found = importlib.util.find_spec(top)
    except ValueError:  # __main__ has no spec
        return []
    if found is None:
        return []
    places = list(found.submodule_search_locations or [])
    if not places and found.has_location:  # a single module, not a package
        places = [str(found.origin)]
    return [Path(place).absolute().parent for place in places]


def _follow(files: set[Path], homes: _Homes, *, with_packages: bool = False) -> set[Path]:
    """Return `files` together with the files of all modules that they import, directly or not.

    `homes` maps the name of a top-level module to the folders in which to look for it. If
    `with_packages` is true, the __init__.py of each enclosing package is included too.
    """
    found: set[Path] = set()
    waiting = list(files)
    while waiting:
        if (path := waiting.pop()) in found:
            continue
        found.add(path)
        for level, names in _imports(path):
            folders = [path.parents[level - 1]] if level else homes(names[0])
            for folder in folders:
                modules = list(_modules(folder, names))
                waiting += modules if with_packages else modules[-1:]
    return found


@functools.cache
def _imports(path: Path) -> list[tuple[int, list[str]]]:
    """List the imports in the Python file `path`, each as (leading dots, parts of the name).

    For example, `from ..a import b` gives (2, ["a", "b"]).
    """
    if path.suffix != ".py":  # `reads.only_reading` notices what a compiled module imports
        return []
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError:  # the job that imports the file will report the error
        return []
    found = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            found += [(0, alias.name.split(".")) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = node.module.split(".") if node.module else []
            found += [(node.level, [*module, alias.name]) for alias in node.names]
    return found


def _modules(folder: Path, names: Iterable[str]) -> Iterator[Path]:
    """Yield the files in `folder` of the modules `a`, `a.b` and so on, for `names` = [a, b, ...].

    A name without a file, such as that of a function, yields nothing. If a module exists both as
    source and in compiled form, both files are yielded.
    """
    for name in names:
        folder = folder / name
        yield from _module_files(folder / "__init__") or _module_files(folder)


def _module_files(stem: Path) -> list[Path]:
    """Return the existing files named `stem` plus a module suffix, such as .py or .so."""
    files = (stem.with_name(stem.name + suffix) for suffix in all_suffixes())
    return [file for file in files if file.is_file()]
