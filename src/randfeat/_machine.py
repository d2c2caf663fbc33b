"""The CPUs and memory that this process may use, container limits included."""

import platform
import subprocess
from pathlib import Path

import psutil

from randfeat._errors import InputError

_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def usable_cpus() -> int:
    """The least of the CPUs present, the affinity mask and the container's quota."""
    import joblib  # it loads NumPy, which the other functions do without

    return int(joblib.cpu_count())


def usable_memory() -> int:
    """Bytes: the least of the physical memory and the control groups' limits."""
    files = [group / "memory.max" for group in _groups("")]
    files += [group / "memory.limit_in_bytes" for group in _groups("memory")]
    return min([psutil.virtual_memory().total, *(n for file in files for n in _numbers(file))])


def require_memory(needed: int, what: str, advice: str, limit: int | None = None) -> None:
    """Refuse work that needs more bytes than `limit`, by default all that this process may use."""
    limit = limit or usable_memory()
    if needed > limit:
        raise InputError(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory, "
            f"and the limit here is {limit / 1e9:,.1f} GB; {advice}"
        )


def peak_memory() -> int:
    """The most bytes that this process has held."""
    import resource  # not on Windows, where the library works but the workflow does not

    unit = 1 if platform.system() == "Darwin" else 1024
    return unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def cpu_name() -> str:
    """The processor's model, as far as the system tells."""
    if platform.system() == "Darwin":
        query = ["sysctl", "-n", "machdep.cpu.brand_string"]
        return subprocess.run(query, capture_output=True, text=True).stdout.strip()
    for line in _text(Path("/proc/cpuinfo")).splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def _groups(controller: str) -> list[Path]:
    """This process's control group and its ancestors; version 2 has no controller name."""
    root = _CGROUPS / controller
    groups = [root]
    for line in _text(_MEMBERSHIP).splitlines():
        _, controllers, path = line.split(":", 2)
        if controller in controllers.split(","):
            own = Path(path.lstrip("/"))
            groups += [root / part for part in (own, *own.parents)]
    return groups


def _numbers(path: Path) -> list[int]:
    """A limit file's numbers. "max" and -1, which mean no limit, are left out."""
    return [int(word) for word in _text(path).split() if word.isdigit()]


def _text(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
