"""The paper's experiment on a single table of a user's, for `randfeat compare`.

It runs the workflow's grid search and trials, but in the calling process and without Snakemake.
"""

from pathlib import Path

from randfeat._core.plugins import check_family
from randfeat._datasets.dataset import Dataset
from randfeat._estimators.memory import working_bytes
from randfeat._machine import require_memory
from randfeat._presentation.figures import FigureFile
from randfeat._replication.protocol.config import DatasetSettings, ProtocolSettings
from randfeat._replication.protocol.experiment import run_grid_searches, run_trials, with_defaults
from randfeat._replication.protocol.training import family_of
from randfeat._replication.studies.paper import figures, tables
from randfeat._replication.studies.paper.results import Results, provenance


def run_study(data: Dataset, config: ProtocolSettings, checksums: dict[str, str]) -> Results:
    """Run the paper's grid search and trials on `data`, and return the results.

    `config` must describe exactly one data set. `checksums` maps the data's files to their SHA-256
    hashes, which are recorded in the provenance of the results.
    """
    (name,) = config.datasets
    experiment = with_defaults(config.experiment(name), data)
    n_outputs = data.n_classes * len(experiment.log10_rate)
    n_rows, n_columns = data.x_train.shape
    needed = working_bytes(n_rows, n_columns, experiment.n_features, n_outputs, solver="sgd")
    require_memory(
        needed, f"training with {experiment.n_features:,} features", "lower --n-components"
    )
    families = {method: family_of(experiment, method) for method in config.methods}
    for family in families.values():
        check_family(family, xla=True)

    settings = [experiment.model_dump()]
    search_rows = run_grid_searches(settings, data=data)
    trial_rows = run_trials(settings, [range(config.trials)], data, search_rows)

    record = config.model_dump(mode="json", include=set(ProtocolSettings.model_fields))
    record["datasets"][name] |= experiment.model_dump(include=set(DatasetSettings.model_fields))
    labels = {method: str(family.label) for method, family in families.items()}
    origin = provenance(record | {"presets": {}}, {name: checksums}, labels, trial_rows)
    return Results(search_rows, trial_rows, origin)


def write_study(results: Results, folder: Path) -> None:
    """Save `results` in `folder`, with summary tables and a plot of accuracy against bandwidth."""
    results.save(folder)
    tables.write_own(results, folder)
    figures.figure1(results, FigureFile(folder / "figure1"))
