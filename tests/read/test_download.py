"""Downloads, from servers on the loopback interface."""

import gzip
import hashlib
import socket
import socketserver
import subprocess
import sys
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from kvote import InputError, read_dataset
from kvote.download import copy_path, fetch, has_changed, local_file, request_address, using_copies
from kvote.explain.gene_sets import read_gene_sets
from kvote.files import WORKFLOW
from kvote.limits import LIMITS

CONTENT = gzip.compress(b"gene,a,b\ng,1,2\n")
LONG_AGO = "Wed, 01 Jan 2020 00:00:00 GMT"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        self.server.headers = self.headers
        if self.server.replies:
            status, body, *headers = self.server.replies.pop(0)
            self.send_response_only(status)
            for name, value in headers:
                self.send_header(name, value)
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


class FtpHandler(socketserver.StreamRequestHandler):
    """Serves CONTENT under any name, with the server's `opening` and `closing` replies."""

    def say(self, reply):
        self.wfile.write(reply.encode() + b"\r\n")

    def handle(self):
        self.say("220 Ready")
        with socket.create_server(("127.0.0.1", 0)) as data:
            for line in self.rfile:
                command, _, argument = line.decode().strip().partition(" ")
                if command == "PASV":
                    self.say("227 (127,0,0,1,{},{})".format(*divmod(data.getsockname()[1], 256)))
                elif command == "RETR":
                    self.server.paths.append(argument)
                    self.say(self.server.opening)
                    if self.server.opening.startswith("150"):
                        with data.accept()[0] as connection:
                            connection.sendall(CONTENT)
                        if not self.server.closing:
                            return
                        self.say(self.server.closing)
                else:
                    self.say("200 Fine")


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between attempts, which are recorded and skipped."""
    monkeypatch.setattr("time.sleep", (seconds := []).append)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return seconds


@pytest.fixture
def ftp():
    with socketserver.TCPServer(("127.0.0.1", 0), FtpHandler) as server:
        server.paths, server.url = [], f"ftp://127.0.0.1:{server.server_address[1]}"
        server.opening, server.closing = "150 Sending", "226 Done"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies = []
        server.paths, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_matrix_is_fetched_once(server):
    for _ in range(2):
        read_dataset(f"{server.url}/m")
    assert server.paths == ["/m"]


def test_a_checksum_pins_the_copy(server):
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
    assert copy_path("http://127.0.0.1/get/?acc=1&file=a%5Fb%2Etsv%2Egz").name == "a_b.tsv.gz"
    assert copy_path("http://127.0.0.1/a/%2E%2E").name == "download"


@pytest.mark.parametrize("reply", [(503, b""), (200, b""), (200, b"<html>Busy</html>")])
def test_transient_errors_are_retried(server, reply):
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


def content_of(url, cache=None):
    with local_file(url, cache) as file:
        return file.read_bytes()


def test_ftp(ftp, tmp_path):
    fetch(url := f"{ftp.url}/pub/a b.gz", copy := tmp_path / "m.gz")
    assert copy.read_bytes() == CONTENT
    assert ftp.paths == ["pub/a b.gz"]
    assert not has_changed(url, copy)


@pytest.mark.parametrize(
    ("opening", "closing", "message", "attempts"),
    [
        ("150 Sending", "426 Aborted", "426", 4),
        ("150 Sending", "551 Disk error", "551", 1),
        ("150 Sending", None, "failed", 4),
        ("150 Sending (999 bytes)", "226 Done", "cut short", 4),
        ("550 No such file", None, "550", 1),
    ],
)
def test_an_unfinished_ftp_transfer_is_refused(ftp, tmp_path, opening, closing, message, attempts):
    ftp.opening, ftp.closing = opening, closing
    with pytest.raises(InputError, match=f"{ftp.url}/m: .*{message}"):
        fetch(f"{ftp.url}/m", tmp_path / "m")
    assert len(ftp.paths) == attempts
    assert not list(tmp_path.iterdir())


def test_an_ftp_transfer_is_checked_after_a_redirect(server, ftp):
    server.replies, ftp.closing = [(302, b"", ("Location", f"{ftp.url}/m"))] * 4, "426 Aborted"
    with pytest.raises(InputError, match="426"):
        content_of(f"{server.url}/m")


@pytest.mark.parametrize(
    "reply",
    [
        (206, b"gene", ("Content-Range", "bytes 0-3/99"), ("Content-Length", "4")),
        (200, b"gene", ("Content-Range", "bytes 0-3/99"), ("Content-Length", "4")),
        (206, b"gene"),
        (202, b"Queued"),
        (204, b""),
        (200, b"4\r\ngene\r\n", ("Transfer-Encoding", "chunked")),
        (200, b"gene", ("Content-Encoding", "br")),
    ],
)
def test_only_a_whole_file_is_kept(server, tmp_path, reply):
    server.replies = [reply] * 4
    with pytest.raises(InputError, match="download failed"):
        content_of(f"{server.url}/m", tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_range_that_is_the_whole_file_is_kept(server):
    server.replies = [(206, b"gene", ("Content-Range", "bytes 0-3/4"), ("Content-Length", "4"))]
    assert content_of(f"{server.url}/m") == b"gene"


@pytest.mark.parametrize("name", ["m.csv", "m.csv.gz"])
def test_a_gzip_encoded_reply_is_kept_as_sent(server, name):
    server.replies = [(200, CONTENT, ("Content-Encoding", "gzip"))]
    dataset = read_dataset(f"{server.url}/{name}", checksum=hashlib.sha256(CONTENT).hexdigest())
    assert dataset.expression.shape == (2, 1)


def test_retry_after_is_honoured(server, waits):
    values = ["30", formatdate(time.time() + 90, usegmt=True), "soon"]
    server.replies = [(429, b"", ("Retry-After", value)) for value in values]
    assert content_of(f"{server.url}/m") == CONTENT
    assert waits == [30, pytest.approx(90, abs=20), 4]


def test_a_long_retry_after_is_an_error(server, waits):
    server.replies = [(503, b"", ("Retry-After", "3600"))]
    with pytest.raises(InputError, match=f"{server.url}/m: .*wait 3,600 s"):
        content_of(f"{server.url}/m")
    assert not waits


def test_gene_sets_refresh(server):
    for gene in "AB":
        server.replies = [(200, f"set\t\t{gene}".encode())] * 2
        assert read_gene_sets([f"{server.url}/sets.gmt"]) == {"set": ([gene], "")}


def test_sheets_refresh(server, write):
    for label in "xy":
        server.replies = [(200, f"id,class\na,{label}\nb,z\n".encode())] * 2
        assert read_dataset(write(CONTENT), f"{server.url}/s").column("class")["a"] == label


@pytest.mark.parametrize(
    ("validator", "condition"),
    [(("ETag", '"1"'), "If-None-Match"), (("Last-Modified", LONG_AGO), "If-Modified-Since")],
)
def test_revalidation_is_conditional(server, caplog, validator, condition):
    server.replies = [(200, b"first", validator), (304, b"")]
    assert content_of(f"{server.url}/s") == content_of(f"{server.url}/s") == b"first"
    assert server.headers[condition] == validator[1]
    assert not caplog.records


def test_the_time_of_a_file_modified_just_now_is_not_trusted(server):
    server.replies = [(200, CONTENT, ("Last-Modified", LONG_AGO), ("Date", LONG_AGO))]
    assert content_of(f"{server.url}/s") == content_of(f"{server.url}/s")
    assert "If-Modified-Since" not in server.headers


def test_has_changed_compares_content_and_writes_nothing(server, tmp_path):
    server.replies = [(200, body, ("ETag", tag)) for body, tag in [(b"a", 1), (b"a", 2), (b"b", 3)]]
    fetch(url := f"{server.url}/s", copy := tmp_path / "s")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert [has_changed(url, copy), has_changed(url, copy)] == [False, True]
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    copy.write_bytes(b"edited")
    assert has_changed(url, copy)
    assert "If-None-Match" not in server.headers


def test_the_copy_serves_at_once_if_the_server_fails(server, waits, caplog):
    content_of(url := f"{server.url}/s")
    server.replies = [(503, b"", ("Retry-After", "30"))]
    assert content_of(url) == CONTENT
    server.shutdown()
    server.server_close()
    assert content_of(url) == CONTENT
    assert not waits
    assert [record.levelname for record in caplog.records if url in record.message] == [
        "WARNING"
    ] * 2


def test_a_new_version_that_cannot_be_read_leaves_the_copy(server, tmp_path):
    content_of(url := f"{server.url}/s", tmp_path)
    server.replies = [(200, b"Busy")] * 2
    with pytest.raises(InputError), local_file(url, tmp_path):
        raise InputError("unreadable")
    assert (tmp_path / copy_path(url)).read_bytes() == CONTENT


def test_using_copies_makes_no_requests(server, tmp_path):
    fetch(url := f"{server.url}/s", tmp_path / copy_path(url))
    with using_copies(tmp_path):
        assert content_of(url) == CONTENT
        with pytest.raises(InputError, match=r"/other: .*missing"):
            content_of(f"{server.url}/other")
    assert server.paths == ["/s"]
    assert content_of(f"{server.url}/other") == CONTENT


def test_the_module_imports_no_numerical_library():
    code = "import sys, kvote.download; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=WORKFLOW, check=True)
