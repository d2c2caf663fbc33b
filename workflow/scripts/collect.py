"""Join the jobs' rows into a study's tables, and record where they came from."""

import json
from pathlib import Path

import own_package  # noqa: F401
import pandas as pd

from randfeat._errors import InputError
from randfeat._run import job, store
from randfeat._studies.paper.results import Results, provenance, write_provenance
from randfeat._tidy import write_csv


def rows_of(table: str, columns: list[str] | None) -> pd.DataFrame:
    rows = store.read_rows(study["places"][table], columns or ())
    if study["order"]:
        rows = rows.assign(rank=pd.factorize(rows["dataset"])[0])
        rows = rows.sort_values(["rank", *study["order"]])
    return rows


def protect_finished_rows(record_path: Path, not_run: list[str]) -> None:
    """Rows of another seed, config or code cannot be mixed in, nor may "not run" replace them."""
    if not_run and record_path.exists():
        before = json.loads(record_path.read_text(encoding="utf-8"))
        if lost := set(not_run) & set(before["datasets"]) - set(before["not_run"]):
            raise InputError(
                f"it has finished rows of {', '.join(sorted(lost))}, which this run could not "
                "train anew, so it stays as it is. Put the data back, name the other sets in "
                "`only`, or use another --directory."
            )


with job.noting_keys(snakemake):
    study, results = snakemake.params.study, Path(snakemake.params.root) / "results"
    tables = {name: rows_of(name, columns) for name, columns in study["tables"].items()}
    labels = dict(store.read_rows(study["families"], ["method", "label"]).to_numpy().tolist())
    sets = pd.concat(rows.filter(["dataset"]) for rows in tables.values())
    ran = tables["trials.csv"] if study["name"] == "paper" else sets.reindex(columns=["dataset"])
    record = provenance(study["config"], study["checksums"], labels, ran)
    protect_finished_rows(Path(snakemake.output[-1]), record["not_run"])
    if study["name"] == "paper":
        trials = ran.reindex(columns=[*study["tables"]["trials.csv"], "boundary"])
        Results(tables["screen.csv"], trials, record).save(results)
    else:
        for name, columns in study["tables"].items():
            write_csv(results / name, tables[name][columns] if columns else tables[name])
        write_provenance(Path(snakemake.output[-1]), record)
