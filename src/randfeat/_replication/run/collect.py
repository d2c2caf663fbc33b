"""What the rule `collect` calls: join the jobs' rows into a study's tables."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from randfeat._errors import InputError
from randfeat._replication.studies.paper.results import (
    Results,
    provenance,
    provenance_name,
    write_provenance,
)
from randfeat._tidy import write_csv


def collect(
    root: str,
    study: str,
    columns: Mapping[str, Sequence[str] | None],
    indexes: Mapping[str, Sequence[Mapping[str, Any]] | None],
    config: dict[str, Any],
    checksums: Sequence[tuple[str, dict[str, str]]],
    labels: pd.DataFrame | None,
    **rows: pd.DataFrame | None,
) -> None:
    """Write each table from its jobs' `rows`, and record where they came from."""
    results = Path(root, "results")
    tables = {name: _table(rows[name], index, columns[name]) for name, index in indexes.items()}
    ran = pd.concat(table.reindex(columns=["dataset"]) for table in tables.values())
    labelled = {} if labels is None else dict(zip(labels["method"], labels["label"], strict=True))
    record = provenance(config, dict(checksums), labelled, ran)
    _protect_finished_rows(results / provenance_name(study), record["not_run"])
    if study == "paper":
        trials = tables["trials.csv"].assign(boundary=tables["boundaries.csv"]["boundary"])
        Results(tables["screen.csv"], trials, record).save(results)
    else:
        for name, table in tables.items():
            write_csv(results / name, table)
        write_provenance(results / provenance_name(study), record)


def _table(
    rows: pd.DataFrame | None,
    index: Sequence[Mapping[str, Any]] | None,
    columns: Sequence[str] | None,
) -> pd.DataFrame:
    if rows is None:
        return pd.DataFrame(columns=columns)
    if index is not None:  # on the columns that both have: the set, and mostly arm and method
        rows = pd.DataFrame(index).merge(rows)
    return rows if columns is None else rows.reindex(columns=list(columns))


def _protect_finished_rows(record: Path, not_run: list[str]) -> None:
    """Rows of another seed, config or code cannot be mixed in, nor may "not run" replace them."""
    try:
        before = json.loads(record.read_bytes())
    except (FileNotFoundError, ValueError):
        return
    if lost := set(not_run) & set(before["datasets"]) - set(before["not_run"]):
        raise InputError(
            f"it has finished rows of {', '.join(sorted(lost))}, which this run could not "
            "train anew, so it stays as it is. Put the data back, name the other sets in "
            "`only`, or use another --directory."
        )
