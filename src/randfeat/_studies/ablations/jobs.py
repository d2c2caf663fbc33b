"""Which experiments the ablations run on a data set, and what they cost."""

from collections.abc import Sequence
from typing import Any

from randfeat._studies.paper.config import PaperSettings
from randfeat._studies.paper.costs import Cost, Costs

#: A variant's name, and its config.
Variant = tuple[str, PaperSettings]


class Ablations:
    def __init__(self, config: Any) -> None:
        self._config, self.settings = config, config.ablations
        self._variants = self.settings.configs(config)

    def changed(self, kind: str, name: str, methods: Sequence[str]) -> list[Variant]:
        """The experiments of one kind, "variants" or "seeds", with those of `methods` they have."""
        base = self._config.model_copy(update={"methods": tuple(methods)})
        if kind == "seeds":
            seeds = range(base.seed, base.seed + self.settings.seeds)
            found = [("protocol", base.model_copy(update={"seed": seed})) for seed in seeds]
        else:
            found = [("protocol", base)] * self.needs_own_baseline(name, methods)
            for label, variant in self._variants.items():
                shared = {"methods": tuple(m for m in methods if m in variant.methods)}
                before, after = (config.model_copy(update=shared) for config in (base, variant))
                if shared["methods"] and _settings(before, name) != _settings(after, name):
                    found.append((label, after))
        unpinned: dict[str, Any] = {"pin": {}} if name in self.settings.screened else {}
        return [(label, config.model_copy(update=unpinned)) for label, config in found]

    def needs_own_baseline(self, name: str, methods: Sequence[str]) -> bool:
        """The baseline is the paper's own trials, unless a pin kept them from the screen."""
        pinned = self._config.experiment(name, methods)["pinned"]
        return name in self.settings.screened and bool(pinned)

    def runs(self, variants: Sequence[Variant], name: str) -> list[dict[str, Any]]:
        """The arguments of `compute.run_variant`."""
        return [{"variant": label, **_settings(config, name)} for label, config in variants]

    def cost(self, variants: Sequence[Variant], name: str) -> Cost:
        seconds, mem_mb = 0.0, 0
        for _, config in variants:
            costs = Costs(config, name, config.methods)
            seconds += costs.trials(config.trials).seconds
            seconds += costs.screen.seconds * (name in self.settings.screened)
            mem_mb = max(mem_mb, costs.screen.mem_mb + costs.data.mem_mb - 400)
        return Cost(seconds, mem_mb)

    def jobs(self, kind: str, name: str, methods: Sequence[str]) -> int:
        """Among how many jobs to divide the experiments of one kind."""
        variants = self.changed(kind, name, methods)
        seconds = self.cost(variants, name).seconds
        return Costs(self._config, name, methods).jobs(len(variants), seconds)


def _settings(config: PaperSettings, name: str) -> dict[str, Any]:
    experiment = config.experiment(name)
    return {"recipe": config.recipe(name), "experiment": experiment, "trials": config.trials}
