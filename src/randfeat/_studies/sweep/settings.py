"""The key `sweep` of config.yaml, and the columns of its table."""

from collections.abc import Iterator, Sequence

from pydantic import PositiveInt

from randfeat._studies.paper.config import PaperSettings
from randfeat._studies.paper.costs import Cost, Costs
from randfeat._studies.paper.settings import TRIALS
from randfeat._studies.study import BaseStudySettings

SWEEP = [*TRIALS, "n_features", "train_rows"]
#: Each size → the key of a data set that costs as much.
_KEYS = {"n_features": "n_features", "train_rows": "max_rows"}


class StudySettings(BaseStudySettings):
    n_features: tuple[PositiveInt, ...]
    train_rows: tuple[PositiveInt, ...]
    screen_each_size: bool

    @property
    def sizes(self) -> list[tuple[str, int]]:
        """Each size that is varied, with each of its values."""
        return [(name, value) for name in _KEYS for value in sorted(set(getattr(self, name)))]

    def variations(self, config: PaperSettings) -> Iterator[PaperSettings]:
        if self.n_features:
            widest = {"n_features": max(self.n_features)}
            yield config.changed({"datasets": dict.fromkeys(config.selected, widest)})

    def cost(
        self, config: PaperSettings, name: str, methods: Sequence[str], size: str, value: int
    ) -> Cost:
        """What one size costs on one set."""
        own = config.datasets[name].model_copy(update={_KEYS[size]: value})
        resized = Costs(config.model_copy(update={"datasets": {name: own}}), name, methods)
        trials = resized.trials(config.trials)
        # The whole set is read, however few of its rows are used.
        mem_mb = max(trials.mem_mb, Costs(config, name, methods).screen.mem_mb)
        return Cost(trials.seconds + self.screen_each_size * resized.screen.seconds, mem_mb)
