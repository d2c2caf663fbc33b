"""Downloading a publisher's file from the first mirror that has it whole."""

import time
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

import pooch
import requests
from urllib3.exceptions import MaxRetryError

from randfeat._datasets.local import checksum
from randfeat._files import atomic

Say = Callable[[str], None]


class _WrongContent(Exception):
    """The mirror answered, but not with the file: an error page, most often."""


def download(
    path: Path, sha256: str, mirrors: Sequence[str], *, timeout: float, retries: int, say: Say
) -> bool:
    """Try each mirror in turn, and tell whether `path` now exists, verified."""
    for mirror in mirrors:
        url = mirror.replace("{file}", path.name)
        for attempt in range(1 + retries):
            time.sleep(0.5 * attempt)
            say(f"{path.name}: fetching {url}")
            try:
                _fetch(url, path, sha256, timeout, say)
                return True
            except (requests.RequestException, _WrongContent) as error:
                reason, may_pass = _diagnose(error)
                say(f"{path.name}: {reason}")
                if not may_pass:
                    break
    return False


def _fetch(url: str, path: Path, sha256: str, timeout: float, say: Say) -> None:
    progress = _Progress(path.name, say)
    downloader = pooch.HTTPDownloader(progressbar=progress, chunk_size=2**16, timeout=timeout)
    with atomic(path) as partial:
        downloader(url, str(partial), None)
        if url.endswith(".zip") and path.suffix != ".zip":
            partial.write_bytes(_member(partial, path.name))
        if checksum(partial) != sha256:
            raise _WrongContent("what came has the wrong checksum")


def _member(archive: Path, name: str) -> bytes:
    try:
        with zipfile.ZipFile(archive) as opened:
            paths = {PurePosixPath(member).name: member for member in opened.namelist()}
            return opened.read(paths[name])
    except (zipfile.BadZipFile, KeyError):
        raise _WrongContent("what came is not a zip archive that holds it") from None


def _diagnose(error: Exception) -> tuple[str, bool]:
    """What went wrong, and whether another attempt might go better."""
    if isinstance(error, _WrongContent):
        return str(error), False
    if isinstance(error, requests.HTTPError) and error.response is not None:
        status = error.response.status_code
        return f"the mirror answered {status}", status >= 500 or status == 429
    if error.args and isinstance(error.args[0], MaxRetryError):
        return "no connection", False  # so that a machine with no network gives up quickly
    return "the transfer stalled or broke off", True


class _Progress:
    """What pooch expects of a progress bar, as a line for each fifth: jobs share one terminal."""

    def __init__(self, name: str, say: Say) -> None:
        self.name, self.say = name, say
        self.total = self.received = self.fifths = 0

    def update(self, size: int) -> None:
        self.received += size
        fifths = min(5, 5 * self.received // self.total) if self.total else 0
        if fifths > self.fifths:
            self.fifths = fifths
            self.say(f"{self.name}: {20 * fifths}% of {self.total / 1e6:.1f} MB")

    def reset(self) -> None:
        """Pooch calls this and `close` at the end, which a line needs neither of."""

    close = reset
