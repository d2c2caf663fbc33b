"""The settings of the tuned track. config.yaml says what each means."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field, PositiveFloat, PositiveInt

from randfeat._settings import Settings

OURS = ("fourier", "relu")
PEERS = ("nystroem", "boosting")
Method = Literal["fourier", "relu", "nystroem", "boosting"]


class TunedSet(Settings):
    methods: tuple[Method, ...]
    n_features: PositiveInt
    fewer_features: tuple[PositiveInt, ...]
    solver: Literal["logistic", "ridge"]
    pool: PositiveInt
    tuning_pool: PositiveInt
    tol: PositiveFloat
    target: Annotated[float, Field(gt=0, le=1)]
    mem_mb: PositiveInt


class Unit(NamedTuple):
    """Work that depends on no other: one method's tuning and trials on one set."""

    dataset: str
    method: str
    threads: int
    mem_mb: int


class Tuned(Settings):
    trials: PositiveInt
    tuning_rows: Annotated[int, Field(ge=100)]
    threads: PositiveInt
    boosting_rounds: PositiveInt
    datasets: dict[str, TunedSet]

    def units(self) -> list[Unit]:
        return [
            Unit(name, method, self.threads, settings.mem_mb)
            for name, settings in self.datasets.items()
            for method in settings.methods
        ]
