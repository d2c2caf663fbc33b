"""An arm is the protocol with some settings changed. The paper's own run is one arm."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from randfeat._replication.protocol.config import ProtocolSettings
from randfeat._replication.protocol.settings import PAPER_METHODS

PAPER = "paper"
#: The settings that only a screen heeds.
_OF_THE_SCREEN = ("subset", "folds", "log10_gamma", "log10_rate")


@dataclass(frozen=True)
class Arm:
    #: It marks the arm's rows in the jobs' files. No random draw depends on it.
    name: str
    #: The config with the arm's overrides, as `ProtocolSettings.changed` makes and checks it.
    config: ProtocolSettings
    sets: Sequence[str]
    methods: Sequence[str]
    #: Whether it has a screen of its own. If not, it runs at the cells of the paper's screen.
    screened: bool = True
    #: The numbers of its trials, if they are not the config's.
    trials: range | None = None
    #: So many random training rows, if not all. The test part stays whole.
    train_rows: int | None = None
    #: Whether its trials are timed. If not, only their accuracy is kept.
    timed: bool = True
    #: Further columns of its rows in the study's table, such as {"variant": "50 epochs"}.
    columns: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, config: ProtocolSettings, **options: Any) -> "Arm":
        """An arm on the sets and methods that its config selects, unless `options` name others."""
        return replace(cls(name, config, config.selected, config.methods), **options)

    def split(self) -> Iterator["Arm"]:
        """The same arm on each set alone, with each group of methods that train together.

        The paper's two do, so that their times are taken in turns. Any other is alone, so that
        adding or editing it trains nothing else.
        """
        pair = tuple(method for method in PAPER_METHODS if method in self.methods)
        groups = [pair] * bool(pair) + [(m,) for m in self.methods if m not in pair]
        for name in self.sets:
            for methods in groups:
                yield replace(self, sets=(name,), methods=methods)

    @property
    def dataset(self) -> str:
        """The set of an arm that has been split."""
        (name,) = self.sets
        return name

    @property
    def numbers(self) -> range:
        return range(self.config.trials) if self.trials is None else self.trials

    @property
    def unpinned(self) -> list[str]:
        """The methods whose cells come from a screen."""
        return [m for m in self.methods if m not in self.config.pin.get(self.dataset, {})]

    @property
    def experiment(self) -> dict[str, Any]:
        """What a job is told of an arm that has been split: the fields of an `Experiment`."""
        return self.config.experiment(self.dataset, self.methods) | {
            "arm": self.name,
            "screened_by": self.name if self.screened else PAPER,
            "recipe": self.config.recipe(self.dataset),
            "train_rows": self.train_rows,
            "timed": self.timed,
        }

    def effect(self, method: str) -> dict[str, Any]:
        """All that decides one method's rows. Two arms with the same effect give the same rows."""
        alone = replace(self, name="", methods=(method,), screened=True)
        settings = alone.experiment
        family = settings.pop("families").get(method, {})
        settings |= {"trials": self.numbers, "threads": self.config.threads}
        own = self.config.datasets[self.dataset]
        settings["read_from"] = own.file, own.test, own.idx, own.source and own.source.files
        settings |= {key: value for key, value in family.items() if value}
        idle: list[str] = []
        if method != "relu":
            idle += ["leak"]
        if settings["constraint"] == "none":
            idle += ["radius"]
        if not (self.screened and alone.unpinned):
            idle += _OF_THE_SCREEN
        return {key: value for key, value in settings.items() if key not in idle}
