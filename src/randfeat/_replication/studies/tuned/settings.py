"""The keys `tuned` and `tuned_wide` of config.yaml, and the columns of their tables."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from randfeat._core.families import FAMILIES
from randfeat._replication.protocol.config import ProtocolSettings
from randfeat._replication.studies.settings import BaseStudySettings
from randfeat._settings import Settings, require_known

TUNED = [
    *("dataset", "method", "n_features", "trial", "accuracy", "train_cpu_seconds"),
    *("tune_cpu_seconds", "validation_score", "settings"),
]
#: The name of the method that is the classifier with `features="auto"` and no other setting.
AUTO = "auto"
#: The baselines that are compared with random features, and their display names.
PEERS = {"nystroem": "Nystroem + ridge", "boosting": "Gradient boosting"}


class ModelSettings(Settings):
    """The tuned track's model settings for one data set. config.yaml explains each field."""

    n_features: PositiveInt
    fewer_features: tuple[PositiveInt, ...]
    solver: Literal["logistic", "ridge"]
    pool: PositiveInt
    tuning_pool: PositiveInt
    tol: PositiveFloat


class TunedSet(ModelSettings):
    """A data set's model settings, with the methods to run on it and the memory for a job."""

    methods: tuple[str, ...]
    mem_mb: PositiveInt


class SharedSettings(Settings):
    """The tuned track's settings that apply to every data set. config.yaml explains each field."""

    trials: PositiveInt
    tuning_rows: Annotated[int, Field(ge=100)]
    threads: PositiveInt
    boosting_rounds: PositiveInt


class TunedSettings(SharedSettings, BaseStudySettings):
    """The key `tuned` or `tuned_wide` of config.yaml."""

    datasets: dict[str, TunedSet]

    def check(self, config: ProtocolSettings) -> None:
        require_known("datasets of the tuned track", self.datasets, config.datasets)
        for name, settings in self.datasets.items():
            require_known(
                f"the tuned track's methods on {name}", settings.methods, [*FAMILIES, *PEERS, AUTO]
            )
