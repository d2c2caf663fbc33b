"""Replace the published results with this run's."""

from pathlib import Path

from randfeat._errors import InputError
from randfeat._experiments.formats import STUDY_TABLES
from randfeat._experiments.results import Results
from randfeat._files import write_text
from randfeat._reporting.drawings import draw_all
from randfeat._reporting.folders import Folders


def run(inputs: list[Path], outputs: list[Path], *, root: str) -> None:
    results = Path(root, "results")
    record = Results.load(results).provenance
    if record["not_run"] or record["config"]["only"]:
        raise InputError("Only a run of every data set can be published.")
    published = results / "published"
    for name in (name for names in STUDY_TABLES.values() for name in names):
        write_text(published / name, (results / name).read_text(encoding="utf-8"))
    draw_all(Folders(published, Path(root, "figures", "published"), STUDY_TABLES))
    (published / "report.html").unlink()  # megabytes that repeat the figures
