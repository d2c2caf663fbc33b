"""From a variant's overrides to its arms. Each of its settings takes effect, or is refused."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from randfeat._errors import InputError
from randfeat._replication.protocol.arms import Arm
from randfeat._replication.protocol.config import ProtocolSettings
from randfeat._replication.protocol.settings import PAPER_METHODS

BASELINE = "protocol"


@dataclass(frozen=True)
class Variants:
    config: ProtocolSettings
    #: The sets that are screened anew for each variant, whatever the config pins, and the others.
    screened: Sequence[str]
    at_chosen_cell: Sequence[str]

    def baseline(self) -> list[Arm]:
        return self._arms(BASELINE, {})

    def arms(self, label: str, overrides: Mapping[str, Any]) -> list[Arm]:
        """The variant, on the sets and methods whose rows it changes."""
        arms, before = self._arms(label, overrides), _effects(self.baseline())
        self._refuse_idle_settings(label, overrides)
        for name in self._other_sets(overrides):
            if name in self.config.selected:
                where = "ablations.screened and ablations.at_chosen_cell leave it out"
                print(
                    f"Note: the variant {label!r} is not run on {name}: {where}.", file=sys.stderr
                )
        changed = (
            replace(a, methods=[m for m in a.methods if a.effect(m) != before.get((a.dataset, m))])
            for a in arms
        )
        return [arm for arm in changed if arm.methods]

    def _arms(self, label: str, overrides: Mapping[str, Any]) -> list[Arm]:
        base, where = self.config, f"ablations.variants.{label}."
        kept = {name: cells for name, cells in base.pin.items() if name not in self.screened}
        config = base.model_copy(update={"pin": kept}).changed(overrides, where)
        arms = []
        for name in base.selected:
            if name in config.selected and name in (*self.screened, *self.at_chosen_cell):
                # A method has a cell to keep only if the paper's run screens it.
                can_keep = set(base.methods) - set(base.pin.get(name, {}))
                can_keep |= set(config.pin.get(name, {}))
                keeping = [m for m in config.methods if m in can_keep and name not in self.screened]
                arm = Arm(f"variant {label}", config, [name], keeping, columns={"variant": label})
                others = [method for method in config.methods if method not in keeping]
                arms += [replace(arm, screened=False), replace(arm, methods=others)]
        return [arm for arm in arms if arm.methods]

    def _other_sets(self, overrides: Mapping[str, Any]) -> list[str]:
        """The sets that a variant names, and that are not the study's."""
        named = {*_as_mapping(overrides.get("datasets")), *_as_mapping(overrides.get("pin"))}
        if overrides.get("only"):
            named |= set(self.config.changed(overrides).selected)
        return sorted(named - {*self.screened, *self.at_chosen_cell})

    def _refuse_idle_settings(self, label: str, overrides: Mapping[str, Any]) -> None:
        """Refuse a setting without which the variant would give the same rows.

        A variant is written for any run, so it is tried here with both of the paper's methods, and
        on all of the study's sets and any that it names. It may restate a setting of the config.
        """
        methods = tuple(dict.fromkeys([*PAPER_METHODS, *self.config.methods]))
        widest = Variants(
            self.config.model_copy(update={"only": None, "methods": methods}),
            [*self.screened, *self._other_sets(overrides)],
            self.at_chosen_cell,
        )
        whole = widest._arms(label, overrides)
        for key, others in _without_each(overrides):
            try:
                rest = widest._arms(label, others)
            except InputError:  # the others need this one, so they are tried as a whole
                continue
            if whole and _effects(rest) == _effects(whole) and rest[0].config != whole[0].config:
                sets = ", ".join(dict.fromkeys(arm.dataset for arm in whole))
                raise InputError(
                    f"Invalid config. ablations.variants.{label}.{key}: it would change nothing on "
                    f"{sets}. Remove it, or drop the variant with null."
                )


def _effects(arms: Sequence[Arm]) -> dict[tuple[str, str], dict[str, Any]]:
    return {(arm.dataset, method): arm.effect(method) for arm in arms for method in arm.methods}


def _as_mapping(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}


def _without_each(overrides: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each setting's name, such as "training.epochs" or "training", and the overrides less it."""
    for key, value in overrides.items():
        for name, rest in _without_each(_as_mapping(value)):
            yield f"{key}.{name}", {**overrides, key: rest}
        yield key, {other: v for other, v in overrides.items() if other != key}
