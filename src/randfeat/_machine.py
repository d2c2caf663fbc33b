"""Finds the CPUs and memory that this process may use, including a container's limits.

Callers use them to choose a number of threads, and to refuse work that would run out of memory.
"""

import platform
import subprocess
from pathlib import Path

import psutil

from randfeat._errors import InputError

_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def usable_cpus() -> int:
    """Count the CPUs that this process may use, given its affinity mask and container quota."""
    import joblib  # imported here because it loads NumPy, which is slow

    return int(joblib.cpu_count())


def usable_memory() -> int:
    """Return the bytes that this process may use: physical memory, or a lower cgroup limit."""
    files = [group / "memory.max" for group in _groups("")]
    files += [group / "memory.limit_in_bytes" for group in _groups("memory")]
    return min([psutil.virtual_memory().total, *(n for file in files for n in _numbers(file))])


def require_memory(needed: int, what: str, advice: str, limit: int | None = None) -> None:
    """Raise an `InputError` if a task needs more memory than is allowed.

    `needed` and `limit` are in bytes, and `limit` defaults to all that this process may use. The
    message starts with `what`, which names the task, and ends with `advice` on what to do.
    """
    limit = limit or usable_memory()
    if needed > limit:
        raise InputError(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory, "
            f"and the limit here is {limit / 1e9:,.1f} GB; {advice}"
        )


def peak_memory() -> int:
    """Return the peak resident memory of this process so far, in bytes."""
    import resource  # not on Windows, where the library works but the workflow does not

    unit = 1 if platform.system() == "Darwin" else 1024  # macOS counts bytes, and Linux KiB
    return unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def cpu_name() -> str:
    """Return the processor's model name, or its architecture if the system gives no name."""
    if platform.system() == "Darwin":
        query = ["sysctl", "-n", "machdep.cpu.brand_string"]
        return subprocess.run(query, capture_output=True, text=True).stdout.strip()
    for line in _text(Path("/proc/cpuinfo")).splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def _groups(controller: str) -> list[Path]:
    """Return the folders of this process's Linux control group (cgroup) and of its ancestors.

    `controller` is a name such as "memory" for cgroups version 1, and "" for version 2.
    """
    root = _CGROUPS / controller
    groups = [root]
    for line in _text(_MEMBERSHIP).splitlines():
        _, controllers, path = line.split(":", 2)
        if controller in controllers.split(","):
            own = Path(path.lstrip("/"))
            groups += [root / part for part in (own, *own.parents)]
    return groups


def _numbers(path: Path) -> list[int]:
    """Return the numbers in the cgroup limit file `path`, skipping "max" and -1 (no limit)."""
    return [int(word) for word in _text(path).split() if word.isdigit()]


def _text(path: Path) -> str:
    """Return the text of the file `path`, or "" if it cannot be read."""
    try:
        return path.read_text()
    except OSError:
        return ""
