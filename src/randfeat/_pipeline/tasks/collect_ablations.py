"""Gather the ablations' rows, with the protocol's own trials as their baseline."""

from pathlib import Path

from randfeat._experiments.formats import TRIALS
from randfeat._tidy import read_all, write_csv


def run(inputs: list[Path], outputs: list[Path], *, seed: int) -> None:
    rows = read_all(inputs).reindex(columns=["study", "variant", "seed", *TRIALS])
    rows = rows.astype({"study": object, "variant": object})
    rows = rows.fillna({"study": "variants", "variant": "protocol", "seed": seed})
    tables = {"variants": ["variant", *TRIALS], "seeds": ["seed", *TRIALS], "timing": TRIALS}
    for output, (study, columns) in zip(outputs, tables.items(), strict=True):
        write_csv(output, rows.loc[rows["study"] == study, columns])
