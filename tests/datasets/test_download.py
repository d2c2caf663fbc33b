"""Real HTTP, against a loopback server."""

import gzip
import io
import shutil
import socket
import ssl
import subprocess
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import gzipped, mirror, sha256

from randfeat._datasets import download as downloading
from randfeat._datasets.download import download
from randfeat._datasets.local import checksum

CONTENT = bytes(range(256)) * 2000


def fetch(folder, mirrors, name="set.data", timeout=0.5):
    said = []
    options = {"timeout": timeout, "retries": 1, "say": said.append}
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


def test_threads_can_download_the_same_file_at_once(tmp_path, monkeypatch):
    all_written = threading.Barrier(3)

    def checksum_in_step(path):
        found = checksum(path)
        all_written.wait(60)
        return found

    monkeypatch.setattr(downloading, "checksum", checksum_in_step)
    with mirror({"/set.data": [CONTENT]}) as (host, _), ThreadPoolExecutor(3) as pool:
        fetches = [pool.submit(fetch, tmp_path, [host + "/{file}"], timeout=60) for _ in range(3)]
        assert [each.result()[0] for each in fetches] == [True] * 3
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


@contextmanager
def without_length(body, tls=None):
    """The port of a loopback server that gives one reply, which ends when the connection does."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.handle_request, daemon=True).start()
        yield server.server_port


def test_progress_shows_when_a_reply_has_no_length(tmp_path):
    body, said = 5 * CONTENT, []
    with without_length(body) as port:
        mirrors = [f"http://127.0.0.1:{port}/{{file}}"]
        assert download(
            tmp_path / "a", sha256(body), mirrors, timeout=9, retries=0, say=said.append
        )
    assert said[1:] == ["a: 1 MB so far", "a: 2 MB so far"]


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_an_untrusted_certificate_is_called_that(tmp_path):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run([*command, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with without_length(CONTENT, tls) as port:
        done, said = fetch(tmp_path, [f"https://127.0.0.1:{port}/{{file}}"], timeout=30)
    assert not done
    assert said.count("certificate is not trusted (self") == 1
