"""What all settings have in common: strict names, overrides, and errors that name the key."""

import difflib
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from randfeat._errors import InputError

_INVALID = "Invalid config. "


class Settings(BaseModel):
    """Immutable, and strict about names: a misspelt key is an error, not a default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def checked(cls, raw: Mapping[str, Any], where: str = "") -> Self:
        """These settings, or an `InputError` that names each key at fault, after `where`."""
        try:
            return cls.model_validate(raw)
        except ValidationError as error:
            faults = (where + _describe(fault, cls) for fault in error.errors())
            raise InputError(_INVALID + "; ".join(faults)) from None


def merge(base: Any, overrides: Any) -> Any:
    """`base` with `overrides` laid over it, key by key at every depth."""
    if not (isinstance(base, Mapping) and isinstance(overrides, Mapping)):
        # On the command line, null arrives as a string.
        return None if overrides == "null" else overrides
    return {**base, **{str(key): merge(base.get(key), new) for key, new in overrides.items()}}


def require_known(key: str, names: Iterable[str], choices: Collection[str]) -> None:
    for name in names:
        if name not in choices:
            raise ValueError(f"{key}: {name!r} is not one of {', '.join(choices)}")


def _describe(fault: Mapping[str, Any], kind: type[Settings]) -> str:
    """One of pydantic's errors, in words."""
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        name, schema = str(fault["loc"][-1]), kind.model_json_schema()
        parts = schema["$defs"].values() if len(fault["loc"]) > 1 else [schema]
        known = {field for part in parts for field in part.get("properties", ())}
        nearest = difflib.get_close_matches(name, known - {name}, n=1)
        return f"{key}: unknown key" + (f" (did you mean {nearest[0]}?)" if nearest else "")
    if fault["type"] == "value_error":
        said = str(fault["ctx"]["error"]).removeprefix(_INVALID)  # of settings within these
        return f"{key}: {said}".removeprefix(": ")
    found = "" if fault["type"] == "missing" else f", not {fault['input']!r}"
    return f"{key}: {fault['msg'][0].lower()}{fault['msg'][1:]}{found}"
