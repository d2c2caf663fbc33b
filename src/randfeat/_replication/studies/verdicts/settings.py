"""The key `verdicts` of config.yaml, and the columns of the study's tables."""

from pydantic import NonNegativeInt, PositiveInt

from randfeat._replication.studies.settings import BaseStudySettings

MORE_TRIALS = ["dataset", "method", "trial", "accuracy"]
SHORT_FITS = [
    *("dataset", "method", "round", "rows"),
    *("train_cpu_seconds", "test_cpu_seconds", "nonzero_fraction"),
]
#: In the short fits, ReLU with its biases raised until no feature is zero.
NO_ZEROS = "relu without zeros"


class StudySettings(BaseStudySettings):
    more_trials: NonNegativeInt
    rounds: NonNegativeInt
    rows: PositiveInt
    synthetic_rows: PositiveInt
