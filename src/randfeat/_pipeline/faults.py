"""Putting what is wrong with a config into words that name the key."""

import difflib
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from randfeat._pipeline.dataset_settings import DatasetSettings


def describe(fault: Mapping[str, Any], raw: Any) -> str:
    """One of pydantic's errors about the config `raw`."""
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        *parents, name = fault["loc"]
        for parent in parents:
            raw = raw.get(parent, {}) if isinstance(raw, dict) else {}
        siblings = set(raw) | set(DatasetSettings.model_fields if "datasets" in parents else ())
        nearest = difflib.get_close_matches(name, siblings - {name}, n=1)
        return f"{key}: unknown key" + (f" (did you mean {nearest[0]}?)" if nearest else "")
    if fault["type"] == "value_error":
        return f"{key}: {fault['ctx']['error']}".removeprefix(": ")
    found = "" if fault["type"] == "missing" else f", not {fault['input']!r}"
    return f"{key}: {fault['msg'][0].lower()}{fault['msg'][1:]}{found}"


def require_known(key: str, names: Iterable[str], choices: Collection[str]) -> None:
    for name in names:
        if name not in choices:
            raise ValueError(f"{key}: {name!r} is not one of {', '.join(choices)}")
