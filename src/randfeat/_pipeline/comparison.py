"""The paper's study on one file, in one process, for `randfeat compare`."""

from pathlib import Path
from typing import Any

from randfeat._datasets.dataset import Dataset
from randfeat._estimators.memory import working_bytes
from randfeat._experiments.choice import choose
from randfeat._experiments.results import Results, provenance
from randfeat._experiments.screen import screen, units
from randfeat._experiments.suited import suited
from randfeat._experiments.trials import Contender, trials
from randfeat._files import write_text
from randfeat._machine import require_memory
from randfeat._pipeline import home
from randfeat._pipeline.config import load
from randfeat._pipeline.dataset_settings import DatasetSettings
from randfeat._pipeline.fingerprint import file_digest
from randfeat._progress import track
from randfeat._reporting import contest, screen_figures, tables
from randfeat._settings.protocol import Experiment, Screen


def compare(
    data: Dataset, own: DatasetSettings, files: dict[str, Path], overrides: dict[str, Any]
) -> Results:
    """Screen and trials under the shipped config with those overrides, for this set alone."""
    name = files["file"].name.partition(".")[0] or files["file"].name
    config = load(home.DEFAULTS, overrides).model_copy(update={"datasets": {name: own}})
    experiment = suited(Experiment, data, config.experiment(name))
    grid = suited(Screen, data, config.screen(name))
    size = (*data.x_train.shape, experiment.n_features, data.n_classes * len(grid.log10_rate))
    require_memory(working_bytes(*size, solver="sgd"), "this study", "lower --n-components")

    screened = screen(data, experiment, grid, track("screen", units(grid, config.methods)))
    cells = choose(screened)
    contenders = {method: Contender(experiment, method, cells[method]) for method in config.methods}
    tried = trials(data, contenders, track("trials", range(config.trials)))

    record = config.model_dump(mode="json", exclude={"ablations", "tuned", "tuned_wide", "theory"})
    record["datasets"][name] |= experiment.model_dump() | grid.model_dump()
    checksums = {name: {key: file_digest(path) for key, path in files.items()}}
    return Results(screened, tried, provenance(record | {"presets": {}}, checksums, tried))


def write(results: Results, folder: Path) -> None:
    results.save(folder)
    tables.write_own(results, folder)
    screen_figures.figure1(results, folder / "figure1")
    write_text(folder / "verdict.txt", contest.sentence(results.trials) + "\n")
