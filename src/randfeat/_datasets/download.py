"""Downloading a publisher's file from the first mirror that has it whole."""

import ssl
import sys
import tempfile
import zipfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import BinaryIO

import pooch
import requests
from urllib3.exceptions import MaxRetryError

from randfeat import _progress
from randfeat._datasets.local import checksum, missing
from randfeat._files import atomic

Say = Callable[[str], None]


class _BadMirror(Exception):
    """Asking this mirror again would not help, so pooch, which does not know this error, stops."""


def download_all(
    folder: str, checksums: Mapping[str, str], mirrors: Sequence[str], timeout: float, retries: int
) -> str:
    """Fetch the files that `folder` lacks. Return a listing of all, or nothing if one is absent.

    It stops at the first file that no mirror gives, since the set is of no use without it.
    """

    def say(line: str) -> None:
        _progress.say(line)
        print(line, file=sys.stderr)

    for file in missing(Path(folder), checksums):
        path = Path(folder, file)
        if not download(path, checksums[file], mirrors, timeout=timeout, retries=retries, say=say):
            return ""
    return "".join(f"{sha256}  {file}\n" for file, sha256 in checksums.items())


def download(
    path: Path, sha256: str, mirrors: Sequence[str], *, timeout: float, retries: int, say: Say
) -> bool:
    """Try each mirror in turn, and tell whether `path` now exists, verified."""

    def tell(news: str) -> None:
        say(f"{path.name}: {news}")

    pooch.get_logger().setLevel("WARNING")  # or it says all that `tell` says
    for mirror in mirrors:
        url = mirror.replace("{file}", path.name)
        try:
            with atomic(path) as partial:
                partial.write_bytes(_fetch(url, path.name, timeout, retries, tell))
                if checksum(partial) != sha256:
                    raise _BadMirror("what came has the wrong checksum")
            return True
        except _BadMirror as error:
            tell(str(error))
        except requests.RequestException:
            continue  # each attempt has told its reason
    return False


def _fetch(url: str, name: str, timeout: float, retries: int, tell: Say) -> bytes:
    """The file at that address, or in the zip archive there. Pooch waits and retries."""

    def attempt(url: str, output: str, _: object) -> None:
        tell(f"fetching {url}")
        with Path(output).open("wb") as file:
            progress = _Progress(file, tell)
            get = pooch.HTTPDownloader(progressbar=progress, chunk_size=2**16, timeout=timeout)
            try:
                get(url, file, None)
            except requests.RequestException as error:
                reason, may_pass = _diagnose(error)
                if not may_pass:
                    raise _BadMirror(reason) from error
                tell(reason)
                raise

    with tempfile.TemporaryDirectory() as folder:
        source = pooch.create(
            folder, "", registry={name: None}, urls={name: url}, retry_if_failed=retries
        )
        file = Path(source.fetch(name, downloader=attempt))
        packed = url.endswith(".zip") and not name.endswith(".zip")
        return _member(file, name) if packed else file.read_bytes()


def _member(archive: Path, name: str) -> bytes:
    try:
        with zipfile.ZipFile(archive) as opened:
            paths = {PurePosixPath(member).name: member for member in opened.namelist()}
            return opened.read(paths[name])
    except (zipfile.BadZipFile, KeyError):
        raise _BadMirror("what came is not a zip archive that holds it") from None


def _diagnose(error: requests.RequestException) -> tuple[str, bool]:
    """What went wrong, and whether another attempt might go better."""
    if isinstance(error, requests.HTTPError) and error.response is not None:
        status = error.response.status_code
        return f"the mirror answered {status}", status >= 500 or status == 429
    if not (error.args and isinstance(error.args[0], MaxRetryError)):
        return "the transfer stalled or broke off", True
    if not isinstance(error, requests.exceptions.SSLError):
        return "no connection", False  # so that a machine with no network gives up quickly
    cause = error.args[0].reason.args[0]  # type: ignore[union-attr]
    if isinstance(cause, ssl.SSLCertVerificationError):
        advice = "behind a proxy, set REQUESTS_CA_BUNDLE to the file of its certificates"
        return f"its certificate is not trusted ({cause.verify_message}); {advice}", False
    return f"no secure connection ({cause})", False


class _Progress:
    """What pooch expects of a progress bar, as a few lines: jobs share one terminal.

    There is a line for each fifth, or for each megabyte if the reply does not give its length.
    """

    def __init__(self, file: BinaryIO, tell: Say) -> None:
        self.file, self.tell = file, tell
        self.total = self.step = 0

    def update(self, _: int) -> None:
        received = self.file.tell()  # pooch passes the size that it asked for, not what came
        step = min(5, 5 * received // self.total) if self.total else received // 10**6
        if step > self.step:
            self.step = step
            size = f"{self.total / 1e6:.1f} MB"
            self.tell(f"{20 * step}% of {size}" if self.total else f"{step} MB so far")

    def reset(self) -> None:
        """Pooch calls this and `close` at the end, which a line needs neither of."""

    close = reset
