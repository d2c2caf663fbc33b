"""The key `verdicts` of config.yaml, and the columns of the study's tables."""

from pydantic import NonNegativeInt, PositiveInt

from randfeat._replication.studies.settings import BaseStudySettings

MORE_TRIALS = ["dataset", "method", "trial", "accuracy"]
SHORT_FITS = [
    *("dataset", "method", "round", "rows"),
    *("train_cpu_seconds", "test_cpu_seconds", "nonzero_fraction"),
]
#: The name in short_fits.csv of ReLU with its biases raised until no feature is zero.
NO_ZEROS = "relu without zeros"


class VerdictsSettings(BaseStudySettings):
    """The key `verdicts` of config.yaml: how many extra fits to run to test the paper's claims.

    Additional trials test the claim on accuracy, and short timed fits test the claims on speed.
    """

    #: The number of additional trials of each method on each synthetic data set.
    more_trials: NonNegativeInt
    #: The number of rounds of short timed fits on each data set.
    rounds: NonNegativeInt
    #: The number of rows in a short fit, on a real data set and on a synthetic one.
    rows: PositiveInt
    synthetic_rows: PositiveInt
