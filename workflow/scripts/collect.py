"""Join the jobs' rows into a study's tables. Each input is named like its table.

Optional params: `columns` for each table, `defaults` for cells that some jobs lack, and the
`order` of the rows within a data set.
"""

from pathlib import Path

import own_package  # noqa: F401
import pandas as pd

from randfeat._run import job, tidying
from randfeat._tidy import write_csv

job.start(snakemake, needs_data=False)
*tables, stamp = map(Path, snakemake.output)
for table in tables:
    columns = snakemake.params.get("columns", {}).get(table.stem)
    rows = job.read_rows(snakemake.input[table.stem], columns or ["dataset"])
    for name, value in snakemake.params.get("defaults", {}).items():
        rows[name] = rows[name].fillna(value) if name in rows else value
    rows = rows[columns] if columns else rows
    if order := snakemake.params.get("order"):
        rows = rows.assign(rank=pd.factorize(rows["dataset"])[0]).sort_values(["rank", *order])
        rows = rows.drop(columns="rank")
    write_csv(table, rows)
tidying.write_stamp(stamp)
