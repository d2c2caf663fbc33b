"""Have a real set's files on disk and verified, or else mark the set as absent."""

import sys
from pathlib import Path

import own_package  # noqa: F401

from randfeat._datasets.download import download
from randfeat._datasets.local import missing
from randfeat._files import write_text
from randfeat._run import job


def say(line: str) -> None:
    job.say(line)
    print(line, file=sys.stderr)


job.start(snakemake)
(step,) = snakemake.params.steps
folder, checksums = Path(step["folder"]), step["checksums"]
# This stops at the first file that no mirror gives, since the set is of no use without it.
whole = all(
    download(folder / file, checksums[file], step["mirrors"], say=say, **step["patience"])
    for file in missing(folder, checksums)
)
listing = "".join(f"{sha256}  {file}\n" for file, sha256 in checksums.items())
write_text(Path(step["output"]), listing if whole else "")
job.note_absences(snakemake, more=not whole)
