"""The source files that a job's numbers depend on, found by reading imports and running nothing."""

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

#: These fetch, check or tell, and decide no number. So to edit one of them trains nothing.
_PLUMBING = {
    PACKAGE / f"{name}.py"
    for name in ("_errors", "_escape", "_files", "_machine", "_progress", "_datasets/download")
}
#: The name of a top-level module → the folders in which to look for it.
_Homes = Callable[[str], Iterable[Path]]


@functools.cache
def our_code(module: str) -> frozenset[Path]:
    """One of our modules, with all of ours that it imports."""
    if (
        module == "randfeat._replication.run.report"
    ):  # drawing is so cheap that any change may repeat it
        return frozenset([*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.j2"), *CAPTIONS.glob("*.rst")])
    *_, file = _modules(PACKAGE.parent, module.split("."))
    return frozenset(
        _follow({file}, lambda top: [PACKAGE.parent] * (top == "randfeat")) - _PLUMBING
    )


@functools.cache
def users_code(spec: str) -> frozenset[Path]:
    """The file of a user's class, with the modules that it imports, unless they are installed."""
    file, folder = locate(spec, start_folder())
    package = file.relative_to(folder).parts[0]

    def homes(top: str) -> list[Path]:
        if top == "randfeat":
            return []
        beside = top == package or not is_installed(folder)
        return [folder] * beside + [home for home in _on_the_path(top) if not is_installed(home)]

    # Importing a module also runs the __init__.py of each package that holds it.
    modules = _modules(folder, file.relative_to(folder).with_suffix("").parts)
    own = _follow({file, *modules}, homes, with_packages=True)
    imported = [names for path in own for level, names in _imports(path) if not level]
    return frozenset(own).union(*(_behind(names) for names in imported if names[0] == "randfeat"))


def _behind(names: list[str]) -> frozenset[Path]:
    """Our code behind an import such as randfeat.RandomFeatures."""
    return our_code(
        ".".join(["randfeat", *(_PUBLIC.get(name, name) for name in names[1:2]), *names[2:]])
    )


def is_installed(path: Path) -> bool:
    """Whether it belongs to Python or to an installed library."""
    in_python = path.resolve().is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())
    return in_python or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def _on_the_path(top: str) -> list[Path]:
    """The folders from which Python would import a top-level module."""
    try:
        found = importlib.util.find_spec(top)
    except ValueError:  # __main__ has no spec
        return []
    if found is None:
        return []
    places = found.submodule_search_locations or [str(found.origin)] * found.has_location
    return [Path(place).absolute().parent for place in places]


def _follow(files: set[Path], homes: _Homes, *, with_packages: bool = False) -> set[Path]:
    """Those files and the modules that they import, directly or not."""
    found: set[Path] = set()
    waiting = list(files)
    while waiting:
        if (path := waiting.pop()) in found:
            continue
        found.add(path)
        for level, names in _imports(path):
            for folder in [path.parents[level - 1]] if level else homes(names[0]):
                modules = list(_modules(folder, names))
                waiting += modules if with_packages else modules[-1:]
    return found


@functools.cache
def _imports(path: Path) -> list[tuple[int, list[str]]]:
    """Each imported name in its parts, after the number of dots before it."""
    if path.suffix != ".py":  # `reads.only_reading` notices what a compiled module imports
        return []
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError:  # which the job that imports the file will report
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
    """The files of `a`, `a.b` and so on. The last name may be no module, but something in one.

    A module may be compiled. If its source lies beside it, both files count.
    """
    for name in names:
        folder = folder / name
        yield from _module_files(folder / "__init__") or _module_files(folder)


def _module_files(stem: Path) -> list[Path]:
    files = (stem.with_name(stem.name + suffix) for suffix in all_suffixes())
    return [file for file in files if file.is_file()]
