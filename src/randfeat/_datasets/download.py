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
    """A download failed in a way that retrying the same server would not fix.

    Examples are a 404 reply and a wrong checksum. The download library, pooch, does not retry after
    this exception, so the next server is tried at once.
    """


def download_all(
    folder: str, checksums: Mapping[str, str], mirrors: Sequence[str], timeout: float, retries: int
) -> str:
    """Download those files of a data set that `folder` lacks, and return a list of checksums.

    `checksums` maps each file's name to its SHA-256, and `mirrors` has the URLs to try in turn. The
    result has a line "checksum name" for every file. If no mirror supplies some file, the downloads
    stop there and the result is "".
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
    """Download one file to `path`, and return whether a copy with the checksum `sha256` arrived.

    `mirrors` has the URLs to try in turn, in which "{file}" stands for the file's name. `timeout`
    is in seconds, `retries` is the number of further attempts at each URL, and `say` prints
    progress.
    """

    def tell(news: str) -> None:
        say(f"{path.name}: {news}")

    pooch.get_logger().setLevel("WARNING")  # or it says all that `tell` says
    for mirror in mirrors:
        url = mirror.replace("{file}", path.name)
        try:
            with atomic(path) as partial:
                partial.write_bytes(_fetch(url, path.name, timeout, retries, tell))
                if checksum(partial) != sha256:
                    raise _BadMirror(
                        "the downloaded file has the wrong checksum, so it was discarded"
                    )
            return True
        except _BadMirror as error:
            tell(str(error))
        except requests.RequestException:
            continue  # each attempt has told its reason
    return False


def _fetch(url: str, name: str, timeout: float, retries: int, tell: Say) -> bytes:
    """Download `url` and return the bytes of the file `name`, unpacking it if it comes in a zip.

    After a temporary failure the download is tried again, up to `retries` times. `timeout` is in
    seconds, and `tell` is called with each message about progress or failure.
    """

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
        raise _BadMirror(f"the download is not a zip archive that contains {name}") from None


def _diagnose(error: requests.RequestException) -> tuple[str, bool]:
    """Return a short description of a failed HTTP request, and whether it is worth retrying."""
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
    """Reports a download's progress as lines of text, in place of the pooch library's bar.

    Parallel jobs share one terminal, where bars would overwrite each other. `tell` gets a line for
    each 20% written to `file`, or for each megabyte if the server does not give the total size.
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
        """Do nothing. The pooch library calls `reset` and `close` when a download ends."""

    close = reset
