"""Arms: variations of the paper's experiment, each with some settings changed.

The word is used as in a clinical trial. The paper's unchanged experiment is the arm "paper". Most
further studies are lists of arms, such as one for each number of features, which `Planner` turns
into jobs.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from randfeat._replication.protocol.config import ProtocolSettings
from randfeat._replication.protocol.settings import PAPER_METHODS

#: The name of the arm that changes no setting.
PAPER = "paper"
#: The settings that affect only the grid search.
_GRID_SEARCH_SETTINGS = ("subset", "folds", "log10_gamma", "log10_rate")


@dataclass(frozen=True)
class Arm:
    """One variation of the paper's experiment: a config, and the data sets and methods to run.

    An arm consists of a grid search over bandwidths and learning rates, followed by trials at the
    best grid point. A method is a kind of random features, such as "relu" or "fourier".
    """

    #: The value of the column `arm` in the jobs' results. No random draw depends on the name.
    name: str
    #: The config with the arm's overrides, as `ProtocolSettings.changed` makes and checks it.
    config: ProtocolSettings
    #: The names of the data sets.
    sets: Sequence[str]
    methods: Sequence[str]
    #: Whether the arm runs a grid search. If not, it uses the grid points that "paper" chose.
    searched: bool = True
    #: The numbers of the trials to run. None means 0 to `config.trials` - 1.
    trials: range | None = None
    #: The number of training rows to sample. None means all. All test rows are always used.
    train_rows: int | None = None
    #: Whether the trials are timed. If not, only their accuracy is recorded.
    timed: bool = True
    #: Columns that label the arm's results in the study's table, such as {"variant": "50 epochs"}.
    columns: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, config: ProtocolSettings, **options: Any) -> "Arm":
        """Create a variation of the experiment, called `name`, with the settings `config`.

        It covers the data sets and methods that `config` selects. `options` set further fields of
        the `Arm`, and may replace its `sets` and `methods`.
        """
        return replace(cls(name, config, config.selected, config.methods), **options)

    def split(self) -> Iterator["Arm"]:
        """Divide this arm (a variation of the experiment) by data set and by group of methods.

        The paper's two methods, Fourier and ReLU features, stay in one group, so that one process
        times them alternately. Every other method is a group by itself, so that adding or editing
        that method retrains no other.
        """
        pair = tuple(method for method in PAPER_METHODS if method in self.methods)
        groups = [pair] if pair else []
        groups += [(method,) for method in self.methods if method not in pair]
        for name in self.sets:
            for methods in groups:
                yield replace(self, sets=(name,), methods=methods)

    @property
    def dataset(self) -> str:
        """The name of the single data set that this variation of the experiment runs on.

        Raises `ValueError` if it has several. `Arm.split` gives variations with one data set each.
        """
        (name,) = self.sets
        return name

    @property
    def numbers(self) -> range:
        """The numbers of the trials to run. A trial's number seeds its random draws."""
        return range(self.config.trials) if self.trials is None else self.trials

    @property
    def unpinned(self) -> list[str]:
        """The methods whose bandwidth and learning rate the config key `pin` does not fix."""
        return [m for m in self.methods if m not in self.config.pin.get(self.dataset, {})]

    @property
    def experiment(self) -> dict[str, Any]:
        """The settings of this variation of the experiment, as keyword arguments of `Experiment`.

        The variation must have a single data set, as it has after `Arm.split`.
        """
        return self.config.experiment(self.dataset, self.methods) | {
            "arm": self.name,
            "searched_by": self.name if self.searched else PAPER,
            "recipe": self.config.recipe(self.dataset),
            "train_rows": self.train_rows,
            "timed": self.timed,
        }

    def effect(self, method: str) -> dict[str, Any]:
        """Return every setting of this arm (experiment variation) that affects `method`.

        Settings that the method ignores are left out, such as the radius when the weights are not
        constrained. So two arms for which these dictionaries are equal give identical results, and
        only one of them needs to be trained.
        """
        alone = replace(self, name="", methods=(method,), searched=True)
        settings = alone.experiment
        family = settings.pop("families").get(method, {})
        settings |= {"trials": self.numbers, "threads": self.config.threads}
        dataset = self.config.datasets[self.dataset]
        downloaded = dataset.source.files if dataset.source else None
        settings["read_from"] = dataset.file, dataset.test, dataset.idx, downloaded
        settings |= {key: value for key, value in family.items() if value}
        ignored: list[str] = []
        if method != "relu":
            ignored += ["leak"]
        if settings["constraint"] == "none":
            ignored += ["radius"]
        if not (self.searched and alone.unpinned):
            ignored += _GRID_SEARCH_SETTINGS
        return {key: value for key, value in settings.items() if key not in ignored}
