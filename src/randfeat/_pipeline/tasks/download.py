"""Have a real set's files on disk and verified, or else mark the set as absent."""

import sys
from pathlib import Path

from randfeat._datasets.download import download
from randfeat._datasets.local import missing
from randfeat._files import write_text


def run(
    inputs: list[Path],
    outputs: list[Path],
    *,
    name: str,
    files: dict[str, str],
    local: str | None,
    mirrors: list[str],
    timeout: float,
    retries: int,
) -> None:
    folder = Path(local or outputs[0].parent) / name
    # Stops at the first file that no mirror gives: the set is of no use without it.
    whole = all(
        not local
        and download(
            folder / file, files[file], mirrors, timeout=timeout, retries=retries, say=_say
        )
        for file in missing(folder, files)
    )
    listing = "".join(f"{sha256}  {file}\n" for file, sha256 in files.items())
    write_text(outputs[0], listing if whole else "")


def _say(line: str) -> None:
    print(line, flush=True)
    print(line, file=sys.stderr)
