"""The paper's study on one file, in one process, for `randfeat compare`."""

from pathlib import Path

from randfeat._core.plugins import check_family
from randfeat._datasets.dataset import Dataset
from randfeat._estimators.memory import working_bytes
from randfeat._files import write_text
from randfeat._machine import require_memory
from randfeat._presentation.figures import FigureFile
from randfeat._studies.paper import differences, figures, tables
from randfeat._studies.paper.config import DatasetSettings, PaperSettings
from randfeat._studies.paper.experiment import run_experiment, with_defaults
from randfeat._studies.paper.results import Results, provenance
from randfeat._studies.paper.training import family_of


def compare(data: Dataset, config: PaperSettings, checksums: dict[str, str]) -> Results:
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

    screened, tried = run_experiment(data, experiment, range(config.trials))

    record = config.model_dump(mode="json", include=set(PaperSettings.model_fields))
    record["datasets"][name] |= experiment.model_dump(include=set(DatasetSettings.model_fields))
    labels = {method: str(family.label) for method, family in families.items()}
    return Results(
        screened, tried, provenance(record | {"presets": {}}, {name: checksums}, labels, tried)
    )


def verdict(results: Results) -> str:
    """A line for each pair of methods."""
    return "\n".join(differences.sentence(results, *pair) for pair in differences.pairs(results))


def write(results: Results, folder: Path) -> None:
    results.save(folder)
    tables.write_own(results, folder)
    figures.figure1(results, FigureFile(folder / "figure1"))
    write_text(folder / "verdict.txt", verdict(results) + "\n")
