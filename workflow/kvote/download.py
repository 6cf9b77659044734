"""Download inputs from http, https and ftp addresses, and keep the copies current.

The Snakefile imports this module, so it must not import the numerical libraries.
"""

import ftplib
import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from email.message import Message
from email.utils import mktime_tz, parsedate_tz
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.error import HTTPError
from urllib.parse import quote, unquote, urlparse, urlsplit
from urllib.request import FTPHandler, Request, build_opener
from urllib.response import addinfourl

from kvote.errors import InputError, errors_in, reason
from kvote.files import PathLike, read_json, replacing, write_json
from kvote.limits import check_limit, read_blocks
from kvote.progress import logger

ATTEMPTS = 4
TIMEOUT_SECONDS = 60
REVALIDATION_TIMEOUT_SECONDS = 5
MAX_RETRY_AFTER_SECONDS = 120
WEB_PAGE = rb"(?i)\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body)"
_TRANSIENT_STATUSES = {202, 206, 408, 425, 429, 500, 502, 503, 504}
_TRANSFER_ERRORS = (OSError, EOFError, ValueError, HTTPException, ftplib.Error)
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_offline_folders: list[Path] = []  # not a ContextVar, which other threads would not see


def is_url(location: object) -> bool:
    """Whether an input is an address rather than a path."""
    return isinstance(location, str) and bool(re.match(r"(?i)(https?|ftp)://", location))


def copy_path(url: str, checksum: str | None = None) -> Path:
    """The path of a download within a cache. Its name keeps the suffixes that give the format."""
    in_query = re.search(r"[?&]file(?:name)?=([^&#]+)", url)
    path = in_query[1] if in_query else re.split("[?#]", url)[0]
    name = re.sub(r"[^A-Za-z0-9_.-]", "_", unquote(path).rsplit("/", 1)[-1])
    folder = hashlib.sha256(f"{checksum} {url}".encode()).hexdigest()[:20]
    return Path(folder, name[-100:].lstrip(".") or "download")


@contextmanager
def using_copies(folder: Path) -> Iterator[None]:
    """Make `local_file` take every address from `folder`, without using the network."""
    _offline_folders.append(folder)
    try:
        yield
    finally:
        _offline_folders.pop()


@contextmanager
def local_file(
    location: PathLike,
    cache: Path | None = None,
    checksum: str | None = None,
    *,
    refresh: bool = True,
) -> Iterator[Path]:
    """Yield the file itself, or a copy of an address, which is kept only if the block succeeds.

    Downloads are kept in `cache`, by default $XDG_CACHE_HOME/kvote. `checksum` is the SHA-256
    that the file must have. With `refresh` and no checksum, a copy is replaced if the server's
    file has changed. Errors in fetching name `location`; those of the block do not.
    """
    if not isinstance(location, str | os.PathLike):
        raise InputError(f"expected the path of a file, not {type(location).__name__}.")
    if not is_url(location):
        path = Path(os.path.expanduser(location))  # noqa: PTH111 (Path raises on unknown users)
        with errors_in(location):
            _verify(path, checksum)
        yield path
        return
    url = str(location)
    if _offline_folders:
        if not (copy := _offline_folders[-1] / copy_path(url, checksum)).is_file():
            raise InputError(f"{url}: its copy {copy} is missing. Run the workflow again.")
        yield copy
        return
    cache = cache or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kvote"
    copy = cache / copy_path(url, checksum)
    if copy.exists() and (checksum or not refresh or not has_changed(url, copy)):
        yield copy
        return
    cache.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=cache) as folder:
        fetch(url, draft := Path(folder, copy.name), checksum)
        yield draft
        copy.parent.mkdir(exist_ok=True)
        _validators_path(draft).replace(_validators_path(copy))
        draft.replace(copy)


def fetch(url: str, destination: Path, checksum: str | None = None) -> None:
    """Download a whole file to `destination`, atomically, retrying after transient errors."""
    with errors_in(url), replacing(destination) as draft:
        for attempt in range(1, ATTEMPTS + 1):
            try:
                digest, conditions = _transfer(url, draft, {}, TIMEOUT_SECONDS)
                break
            except InputError:
                raise
            except _TRANSFER_ERRORS as error:
                if attempt == ATTEMPTS or not _is_transient(error):
                    raise InputError(
                        f"the download failed ({reason(error)}). Check the address and try again."
                    ) from None
                time.sleep(max(2 ** (attempt - 1), _retry_after(error)))
        _verify(draft, checksum)
        # Keyed by the content, so that they never vouch for a copy that was edited or damaged.
        write_json(_validators_path(destination), {digest: conditions})


def has_changed(url: str, copy: Path) -> bool:
    """Whether the server has other content than `copy`. One attempt; if it fails, False."""
    digest, conditions = _sha256(copy), {}
    with suppress(OSError, ValueError, KeyError):
        conditions = read_json(_validators_path(copy))[digest]
    try:
        current, _ = _transfer(url, Path(os.devnull), conditions, REVALIDATION_TIMEOUT_SECONDS)
    except _TRANSFER_ERRORS as error:
        if not (isinstance(error, HTTPError) and error.code == 304):
            logger.warning("%s: cannot be checked (%s). Using the kept copy.", url, reason(error))
        return False
    return current != digest


def request_address(url: str) -> str:
    """The address as it is sent: in ASCII, and by https for NCBI, as firewalls often block FTP."""
    parts = urlsplit(re.sub(r"(?i)^ftp(?=://ftp\.ncbi\.(nlm\.)?nih\.gov/)", "https", url.strip()))
    host = parts.netloc.encode("idna").decode()
    return quote(parts._replace(netloc=host).geturl(), safe="%/:?#[]@!$&'()*+,;=")


class _FtpHandler(FTPHandler):
    """Opens FTP addresses on the caller's connection: urllib's ignores an aborted transfer."""

    def __init__(self, ftp: ftplib.FTP) -> None:
        self.ftp = ftp

    def ftp_open(self, request: Request) -> addinfourl:
        address, headers = urlparse(request.full_url), Message()
        self.ftp.connect(address.hostname or "", address.port or ftplib.FTP_PORT)
        self.ftp.login(unquote(address.username or ""), unquote(address.password or ""))
        self.ftp.voidcmd("TYPE I")
        connection, size = self.ftp.ntransfercmd(f"RETR {unquote(address.path[1:])}")
        headers["Content-Length"] = str(size or 0)
        with connection:  # stays open until the file made from it is closed
            return addinfourl(connection.makefile("rb"), headers, request.full_url, 200)


def _transfer(
    url: str, path: Path, conditions: dict[str, str], timeout: float
) -> tuple[str, dict[str, str]]:
    """Make one request. Return the body's SHA-256, and the headers that revalidate it."""
    # Not requests, which has no FTP and unpacks a .gz file served with `Content-Encoding: gzip`.
    request = Request(request_address(url), headers={"User-Agent": "kvote", **conditions})
    digest, size = hashlib.sha256(), 0
    with closing(ftplib.FTP(timeout=timeout)) as ftp, path.open("wb") as file:
        with build_opener(_FtpHandler(ftp)).open(request, timeout=timeout) as reply:
            headers = reply.headers
            check_limit("bytes", announced := int(headers.get("Content-Length", 0)))
            whole_range = headers["Content-Range"] == f"bytes 0-{announced - 1}/{announced}"
            if (reply.status != 200 or "Content-Range" in headers) and not whole_range:
                raise HTTPError(url, reply.status, "not the whole file", headers, None)
            if not re.fullmatch(r"(?i)((x-)?gzip|identity)?", headers.get("Content-Encoding", "")):
                raise ValueError(f"unsupported Content-Encoding {headers['Content-Encoding']}")
            for block in read_blocks(reply, f"Downloading {copy_path(url).name}"):
                if not size and re.match(WEB_PAGE, block):
                    raise OSError("the server sent a web page, not the data")
                size += file.write(block)
                digest.update(block)
        if ftp.sock:
            ftp.voidresp()  # raises unless the server confirms the transfer
    if size < announced:
        raise OSError(f"cut short at {size:,} of {announced:,} bytes")
    if not size:
        raise OSError("the server sent nothing")
    # Times are in whole seconds, so a file modified just now could change again unnoticed.
    recent = "Date" in headers and headers["Date"] == headers["Last-Modified"]
    validators = [] if recent else [name for name in _CONDITIONS if name in headers]
    return digest.hexdigest(), {_CONDITIONS[name]: headers[name] for name in validators}


def _is_transient(error: Exception) -> bool:
    if isinstance(error, HTTPError):
        return error.code in _TRANSIENT_STATUSES
    return not isinstance(error, ValueError | ftplib.error_perm)


def _retry_after(error: Exception) -> float:
    """The seconds for which the server asks clients to wait, as a number or a date; else 0."""
    value = error.headers.get("Retry-After", "").strip() if isinstance(error, HTTPError) else ""
    date = parsedate_tz(value)
    wait = int(value) if value.isdecimal() else mktime_tz(date) - time.time() if date else 0
    if wait > MAX_RETRY_AFTER_SECONDS:
        raise InputError(f"the server is busy, and asks to wait {wait:,.0f} s. Try again then.")
    return wait


def _validators_path(copy: Path) -> Path:
    return copy.with_name(f".{copy.name}.json")


def _sha256(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _verify(path: Path, checksum: str | None) -> None:
    if checksum and (found := _sha256(path)) and found != checksum:
        raise InputError(f"its SHA-256 is {found}, not `checksum`. Check the file and the setting.")
