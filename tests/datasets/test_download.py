"""Real HTTP, against a loopback server."""

import gzip
import io
import socket
import zipfile

import pytest
from support import gzipped, mirror, sha256

from randfeat._datasets.download import download

CONTENT = bytes(range(256)) * 2000


def fetch(folder, mirrors, name="set.data"):
    said = []
    options = {"timeout": 0.5, "retries": 1, "say": said.append}
    return download(folder / name, sha256(CONTENT), mirrors, **options), "\n".join(said)


@pytest.mark.parametrize(
    ("answer", "attempts", "reason"),
    [
        (403, 1, "answered 403"),
        (503, 2, "answered 503"),
        (b"<html>Please log in</html>", 1, "wrong checksum"),
        (("truncated", CONTENT), 2, "broke off"),
        ("stall", 2, "stalled"),
    ],
    ids=["forbidden", "busy", "error page", "truncated", "stall"],
)
def test_a_bad_mirror_gives_way_to_the_next(tmp_path, answer, attempts, reason):
    with mirror({"/a/set.data": [answer], "/b/set.data": [CONTENT]}) as (host, asked):
        done, said = fetch(tmp_path, [host + "/a/{file}", host + "/b/{file}"])
    assert done
    assert asked == ["/a/set.data"] * attempts + ["/b/set.data"]
    assert reason in said
    assert "100% of 0.5 MB" in said
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [CONTENT]


def test_a_retry_can_succeed(tmp_path):
    with mirror({"/set.data": [("truncated", CONTENT), CONTENT]}) as (host, _):
        assert fetch(tmp_path, [host + "/{file}"])[0]
    assert (tmp_path / "set.data").read_bytes() == CONTENT


def test_a_file_is_taken_out_of_a_zip(tmp_path):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as opened:
        opened.writestr(zipfile.ZipInfo("inner/set.data.gz"), gzipped(CONTENT))
    with mirror({"/page.zip": [b"<html>"], "/all.zip": [archive.getvalue()]}) as (host, _):
        done, said = fetch(tmp_path, [host + "/page.zip", host + "/all.zip"], "set.data.gz")
    assert done
    assert "not a zip archive" in said
    assert gzip.decompress((tmp_path / "set.data.gz").read_bytes()) == CONTENT


def test_without_a_connection_there_is_one_attempt_and_no_file(tmp_path):
    with socket.socket() as deaf:  # bound, but not listening
        deaf.bind(("127.0.0.1", 0))
        done, said = fetch(tmp_path, [f"http://127.0.0.1:{deaf.getsockname()[1]}/{{file}}"])
    assert not done
    assert said.count("no connection") == 1
    assert not list(tmp_path.iterdir())
