"""The base class of all settings, such as the sections of config.yaml and a model file's fields.

It rejects unknown keys, and turns pydantic's errors into one line that names each faulty key.
"""

import difflib
import functools
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from randfeat._errors import InputError

_INVALID = "Invalid config. "


class Settings(BaseModel):
    """An immutable pydantic model in which an unknown key, NaN or infinity is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def checked(cls, raw: Mapping[str, Any], where: str = "") -> Self:
        """Build settings from the mapping `raw`, or raise an `InputError` naming each bad key.

        `where` is put before each key in the message, such as "datasets.sine." for a nested
        section.
        """
        try:
            return cls.model_validate(raw)
        except ValidationError as error:
            faults = (where + _describe(fault, cls, raw) for fault in error.errors())
            raise InputError(_INVALID + "; ".join(faults)) from None


def merge(base: Any, overrides: Any) -> Any:
    """Return `base` updated with `overrides`, merging nested mappings key by key.

    Any other value in `overrides`, including a list, replaces the one in `base`. The string "null"
    becomes None.
    """
    if not (isinstance(base, Mapping) and isinstance(overrides, Mapping)):
        # On the command line, null arrives as a string.
        return None if overrides == "null" else overrides
    return {**base, **{str(key): merge(base.get(key), new) for key, new in overrides.items()}}


def require_known(key: str, names: Iterable[str], choices: Collection[str]) -> None:
    """Raise a `ValueError` if one of `names`, given for the config's `key`, is not in `choices`."""
    for name in names:
        if name not in choices:
            raise ValueError(f"{key}: {name!r} is not one of {', '.join(choices)}")


def _nested_place(name: str, settings: Mapping[str, Any]) -> list[str]:
    """Search the nested sections of the config `settings` for a key called `name`.

    Returns the path of keys to the first match, such as ["figures", "width"], or [] if there is
    none. This lets an error message say where a misplaced key belongs.
    """
    for key, section in settings.items():
        if not isinstance(section, Mapping):
            continue
        if rest := [name] if name in section else _nested_place(name, section):
            return [str(key), *rest]
    return []


def _describe(fault: Mapping[str, Any], kind: type[Settings], raw: Mapping[str, Any]) -> str:
    """Describe `fault`, one of pydantic's errors from validating `raw` as the class `kind`.

    The text starts with the dotted key. For an unknown key, it suggests where a key of that name
    belongs, or else the closest known one.
    """
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        name, schema = str(fault["loc"][-1]), kind.model_json_schema()
        if len(fault["loc"]) == 1 and (path := _nested_place(name, raw)):
            nested = functools.reduce(
                lambda inner, part: f"{{{part}: {inner}}}", path[:0:-1], fault["input"]
            )
            flag = f"On the command line that is --config '{path[0]}={nested}'"
            return f"{key}: unknown key (did you mean {'.'.join(path)}? {flag})"
        parts = schema["$defs"].values() if len(fault["loc"]) > 1 else [schema]
        known = {field for part in parts for field in part.get("properties", ())}
        nearest = difflib.get_close_matches(name, known - {name}, n=1)
        return f"{key}: unknown key" + (f" (did you mean {nearest[0]}?)" if nearest else "")
    if fault["type"] == "value_error":
        # An error from nested settings has the prefix already.
        said = str(fault["ctx"]["error"]).removeprefix(_INVALID)
        return f"{key}: {said}".removeprefix(": ")
    found = "" if fault["type"] == "missing" else f", not {fault['input']!r}"
    return f"{key}: {fault['msg'][0].lower()}{fault['msg'][1:]}{found}"
