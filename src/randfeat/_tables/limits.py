"""Refusing what cannot fit in memory, before it is allocated."""

from randfeat._errors import InputError
from randfeat._machine import usable_memory


def require_memory(needed: int, what: str, advice: str) -> None:
    """Raise unless `needed` bytes fit in the memory that this process may use."""
    usable = usable_memory()
    if needed > usable:
        raise InputError(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory, "
            f"and the limit here is {usable / 1e9:,.1f} GB; {advice}"
        )
