"""Downloads, from a server on the loopback interface."""

import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from kvote import InputError, read_dataset
from kvote.read.download import file_name, request_address
from kvote.read.limits import LIMITS

CONTENT = gzip.compress(b"gene,a,b\ng,1,2\n")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        if self.server.replies:
            status, body = self.server.replies.pop(0)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)
            return
        self.send_response(404 if self.path == "/absent" else 200)
        if self.path != "/unsized":
            self.send_header("Content-Length", len(CONTENT) + (self.path == "/short"))
        self.end_headers()
        self.wfile.write(CONTENT)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies = []
        server.paths, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_an_address_is_fetched_once(server):
    checksum = "sha256:" + hashlib.sha256(CONTENT).hexdigest().upper()
    for _ in range(2):
        dataset = read_dataset(f"{server.url}/m.csv.gz?v=1", checksum=checksum)
        assert list(dataset.expression["g"]) == [1, 2]
    assert server.paths == ["/m.csv.gz?v=1"]


@pytest.mark.parametrize(
    ("path", "checksum", "message"),
    [("/absent", None, "404"), ("/short", None, "cut short"), ("/m", "0" * 64, "SHA-256 is")],
)
def test_a_failed_download_leaves_nothing(server, tmp_path, path, checksum, message):
    with pytest.raises(InputError, match=message):
        read_dataset(server.url + path, cache=tmp_path, checksum=checksum)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("path", ["/m", "/unsized"])
def test_size_limit(server, tmp_path, monkeypatch, path):
    monkeypatch.setitem(LIMITS, "bytes", 5)
    with pytest.raises(InputError, match="limit of 5 bytes"):
        read_dataset(server.url + path, cache=tmp_path)


def test_file_names_keep_suffixes_and_stay_in_their_folder():
    assert file_name("http://127.0.0.1/get/?acc=1&file=a%5Fb%2Etsv%2Egz") == "a_b.tsv.gz"
    assert file_name("http://127.0.0.1/a/%2E%2E") == "download"


@pytest.mark.parametrize("reply", [(503, b""), (200, b""), (200, b"<html>Busy</html>")])
def test_passing_errors_are_retried(server, reply):
    server.replies = [reply] * 3
    assert read_dataset(f"{server.url}/m").expression.shape == (2, 1)


def test_a_missing_file_is_asked_for_once(server):
    with pytest.raises(InputError, match="404"):
        read_dataset(f"{server.url}/absent")
    assert len(server.paths) == 1


def test_what_cannot_be_read_or_joined_is_not_kept(server, write):
    server.replies = [(200, b"Try again later")]
    with pytest.raises(InputError):
        read_dataset(f"{server.url}/m")
    server.replies = [(200, b"Busy\nLater\n"), (200, b"id,class\na,x\nb,y\n")]
    matrix = write(CONTENT)
    with pytest.raises(InputError, match="do not match"):
        read_dataset(matrix, f"{server.url}/s")
    assert list(read_dataset(f"{server.url}/m", f"{server.url}/s").column("class")) == ["x", "y"]


def test_addresses_are_sent_in_ascii(server):
    read_dataset(f"{server.url}/données 1%2B.csv?v=é")
    assert server.paths == ["/donn%C3%A9es%201%2B.csv?v=%C3%A9"]


def test_ncbi_links_are_rewritten_to_https():
    assert request_address("ftp://ftp.ncbi.nlm.nih.gov/a") == "https://ftp.ncbi.nlm.nih.gov/a"
    assert request_address("ftp://127.0.0.1/a") == "ftp://127.0.0.1/a"
