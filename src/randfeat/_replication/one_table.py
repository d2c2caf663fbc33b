"""The paper's experiment on one user's table, in this process, as `randfeat compare` runs it."""

from pathlib import Path

from randfeat._core.plugins import check_family
from randfeat._datasets.dataset import Dataset
from randfeat._estimators.memory import working_bytes
from randfeat._machine import require_memory
from randfeat._presentation.figures import FigureFile
from randfeat._replication.protocol.config import DatasetSettings, ProtocolSettings
from randfeat._replication.protocol.experiment import (
    run_screens,
    run_trials,
    with_defaults,
)
from randfeat._replication.protocol.training import family_of
from randfeat._replication.studies.paper import figures, tables
from randfeat._replication.studies.paper.results import Results, provenance


def run_study(data: Dataset, config: ProtocolSettings, checksums: dict[str, str]) -> Results:
    """Screen and trials on the config's only data set."""
    (name,) = config.datasets
    experiment = with_defaults(config.experiment(name), data)
    n_outputs = data.n_classes * len(experiment.log10_rate)
    n_rows, n_columns = data.x_train.shape
    needed = working_bytes(n_rows, n_columns, experiment.n_features, n_outputs, solver="sgd")
    require_memory(needed, f"a study of {experiment.n_features:,} features", "lower --n-components")
    families = {method: family_of(experiment, method) for method in config.methods}
    for family in families.values():
        check_family(family, xla=True)

    settings = [experiment.model_dump()]
    screened = run_screens(settings, data=data)
    tried = run_trials(settings, [range(config.trials)], data, screened)

    record = config.model_dump(mode="json", include=set(ProtocolSettings.model_fields))
    record["datasets"][name] |= experiment.model_dump(include=set(DatasetSettings.model_fields))
    labels = {method: str(family.label) for method, family in families.items()}
    return Results(
        screened, tried, provenance(record | {"presets": {}}, {name: checksums}, labels, tried)
    )


def write_study(results: Results, folder: Path) -> None:
    results.save(folder)
    tables.write_own(results, folder)
    figures.figure1(results, FigureFile(folder / "figure1"))
