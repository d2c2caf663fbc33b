"""The tidy tables: their names and columns. A public format, described in docs/outputs.md."""

CELL = ["log10_gamma", "log10_rate"]
SCREEN = ["dataset", "method", *CELL, "fold", "accuracy", "status"]
TIMES = ["train_cpu_seconds", "train_wall_seconds", "test_cpu_seconds"]
TRIALS = ["dataset", "method", "trial", *CELL, "accuracy", *TIMES, "nonzero_fraction"]
BOUNDARIES = ["dataset", "method", "trial", "boundary"]
TUNED = [
    *("dataset", "method", "n_features", "trial", "accuracy", "train_cpu_seconds"),
    *("tune_cpu_seconds", "validation_score", "settings"),
]

_THEORY = ["universality", "kernel", "maurey", "composition", "depth", "learning_rate"]
#: The files under results/ that hold each study's rows. All else is drawn from these.
STUDY_TABLES = {
    "paper": ["screen.csv", "trials.csv", "boundaries.csv", "provenance.json"],
    "ablations": ["ablations.csv", "seeds.csv", "timing.csv"],
    "tuned": ["tuned.csv"],
    "tuned_wide": ["tuned_wide.csv"],
    "theory": [f"theory/{name}.csv" for name in _THEORY],
}
