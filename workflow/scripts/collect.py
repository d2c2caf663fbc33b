"""Join the jobs' rows into a study's tables, and record where they came from."""

from pathlib import Path

import own_package  # noqa: F401
import pandas as pd

from randfeat._run import job, store
from randfeat._studies.paper.results import Results, provenance, write_provenance
from randfeat._tidy import write_csv


def rows_of(table: str, columns: list[str] | None) -> pd.DataFrame:
    rows = store.read_rows(study["places"][table], columns or ())
    if study["order"]:
        rows = rows.assign(rank=pd.factorize(rows["dataset"])[0])
        rows = rows.sort_values(["rank", *study["order"]])
    return rows


with job.noting_keys(snakemake):
    study, results = snakemake.params.study, Path(snakemake.params.root) / "results"
    tables = {name: rows_of(name, columns) for name, columns in study["tables"].items()}
    labels = dict(store.read_rows(study["families"], ["method", "label"]).to_numpy().tolist())
    sets = pd.concat(rows.filter(["dataset"]) for rows in tables.values())
    if study["name"] == "paper":
        trials = tables["trials.csv"].reindex(columns=[*study["tables"]["trials.csv"], "boundary"])
        record = provenance(study["config"], study["checksums"], labels, trials)
        Results(tables["screen.csv"], trials, record).save(results)
    else:
        for name, columns in study["tables"].items():
            write_csv(results / name, tables[name][columns] if columns else tables[name])
        sets = sets.reindex(columns=["dataset"])
        record = provenance(study["config"], study["checksums"], labels, sets)
        write_provenance(Path(snakemake.output[-1]), record)
