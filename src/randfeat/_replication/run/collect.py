"""Joining the outputs of a study's jobs into its tables, for the Snakemake rule `collect`."""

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
    """Write the result tables of `study` to `root`/results, with a record of their provenance.

    `rows`, `indexes` and `columns` are all keyed by a table's file name. `rows` holds the
    concatenated outputs of the table's jobs, or None if there are none. `indexes` holds records
    that select, order and label those rows, and `columns` the columns to write; None means all.

    The provenance records `config`, the `checksums` of each data set's files, and the display
    `labels` of any user-defined methods.
    """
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
    """Build one result table by joining the records in `index` with the jobs' output `rows`.

    The join selects, orders and labels the rows, of which only `columns` are kept. An `index` or
    `columns` of None keeps everything. If `rows` is None, the table is empty.
    """
    if rows is None:
        return pd.DataFrame(columns=columns)
    if index is not None:  # join on the shared columns: dataset, and usually arm and method
        rows = pd.DataFrame(index).merge(rows)
    return rows if columns is None else rows.reindex(columns=list(columns))


def _protect_finished_rows(record: Path, not_run: list[str]) -> None:
    """Raise `InputError` rather than overwrite earlier results with "not run".

    `record` is the provenance file of the earlier results, and `not_run` names the data sets that
    are unavailable now. Their earlier results cannot be carried over into the new tables either,
    since they come from another seed, config or version of the code.
    """
    try:
        before = json.loads(record.read_bytes())
    except (FileNotFoundError, ValueError):
        return
    if lost := set(not_run) & set(before["datasets"]) - set(before["not_run"]):
        raise InputError(
            f"the results folder has finished rows of {', '.join(sorted(lost))} from an earlier "
            "run, but the data files are now missing, so the results were left unchanged. Restore "
            "the files, list only the other data sets in the config key `only`, or use another "
            "--directory."
        )
