"""Turn each variant under `ablations.variants` into the arms that run it.

A variant is a named set of overrides of the config, and an arm is the protocol with such changes on
some data sets and methods. An override that would have no effect is refused, since its results
would wrongly suggest that the setting does not matter.
"""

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
    """Turns each ablation, a named set of config overrides, into the experiments that run it.

    Each experiment is an `Arm`, which holds its settings, data set and methods.
    """

    config: ProtocolSettings
    #: The data sets on which each variant gets a new grid search, even if the config has a `pin`.
    screened: Sequence[str]
    #: The data sets on which the variants keep the main experiment's hyperparameters.
    at_chosen_cell: Sequence[str]

    def baseline(self) -> list[Arm]:
        return self._arms(BASELINE, {})

    def arms(self, label: str, overrides: Mapping[str, Any]) -> list[Arm]:
        """The arms (versions of the protocol to run) of the variant named `label`.

        `overrides` are the variant's changes to the config. Data sets and methods whose results
        they cannot affect are left out.
        """
        arms, before = self._arms(label, overrides), _effects(self.baseline())
        self._refuse_idle_settings(label, overrides)
        for name in self._other_sets(overrides):
            if name in self.config.selected:
                print(
                    f"Note: the variant {label!r} is not run on {name}. To run it there, add "
                    f"{name} to ablations.screened or ablations.at_chosen_cell.",
                    file=sys.stderr,
                )
        changed = (
            replace(a, methods=[m for m in a.methods if a.effect(m) != before.get((a.dataset, m))])
            for a in arms
        )
        return [arm for arm in changed if arm.methods]

    def _arms(self, label: str, overrides: Mapping[str, Any]) -> list[Arm]:
        """Build the experiments of the ablation named `label`, with its config `overrides`.

        They cover all selected data sets and methods of the ablation study, even those that the
        overrides do not affect.
        """
        base, where = self.config, f"ablations.variants.{label}."
        kept = {name: points for name, points in base.pin.items() if name not in self.screened}
        config = base.model_copy(update={"pin": kept}).changed(overrides, where)
        arms = []
        for name in base.selected:
            if name in config.selected and name in (*self.screened, *self.at_chosen_cell):
                # A method can go without a new grid search only if the main experiment searched for
                # its hyperparameters, or if the variant's config pins them.
                can_keep = set(base.methods) - set(base.pin.get(name, {}))
                can_keep |= set(config.pin.get(name, {}))
                keeping = [m for m in config.methods if m in can_keep and name not in self.screened]
                arm = Arm(f"variant {label}", config, [name], keeping, columns={"variant": label})
                others = [method for method in config.methods if method not in keeping]
                arms += [replace(arm, searched=False), replace(arm, methods=others)]
        return [arm for arm in arms if arm.methods]

    def _other_sets(self, overrides: Mapping[str, Any]) -> list[str]:
        """The data sets that `overrides` mention but that the ablation study does not include."""
        named = {*_as_mapping(overrides.get("datasets")), *_as_mapping(overrides.get("pin"))}
        if overrides.get("only"):
            named |= set(self.config.changed(overrides).selected)
        return sorted(named - {*self.screened, *self.at_chosen_cell})

    def _refuse_idle_settings(self, label: str, overrides: Mapping[str, Any]) -> None:
        """Raise `InputError` if one of the `overrides` of the variant `label` has no effect.

        A variant should be valid whatever a run selects. So it is checked with both of the paper's
        methods, on all of the study's data sets and any that it mentions. An override that merely
        repeats the config's value is allowed.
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
            except InputError:  # The other overrides are invalid without this one, so it matters.
                continue
            if whole and _effects(rest) == _effects(whole) and rest[0].config != whole[0].config:
                sets = ", ".join(dict.fromkeys(arm.dataset for arm in whole))
                raise InputError(
                    f"Invalid config. ablations.variants.{label}.{key}: it would change nothing on "
                    f"{sets}, because this ablation does not use that setting there. Remove that "
                    f"key, or skip the ablation by setting ablations.variants.{label} to null."
                )


def _effects(arms: Sequence[Arm]) -> dict[tuple[str, str], dict[str, Any]]:
    """Map each (data set, method) to all the settings that determine its results.

    `arms` are variations of the experiment, on one data set each. Equal mappings mean equal
    results.
    """
    return {(arm.dataset, method): arm.effect(method) for arm in arms for method in arm.methods}


def _as_mapping(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}


def _without_each(overrides: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each key in the nested `overrides`, with a copy of the overrides that lacks the key.

    Keys are dotted paths at every depth, such as "training.epochs" and "training".
    """
    for key, value in overrides.items():
        for name, rest in _without_each(_as_mapping(value)):
            yield f"{key}.{name}", {**overrides, key: rest}
        yield key, {other: v for other, v in overrides.items() if other != key}
