"""Fetch an input from an http, https or ftp address."""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote, unquote, urlsplit
from urllib.request import Request, urlopen

from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from kvote.errors import InputError, errors_in, reason
from kvote.files import PathLike
from kvote.read.limits import check_limit
from kvote.read.text import WEB_PAGE, reported

TIMEOUT_SECONDS = 60
_PASSING = {408, 425, 429, 500, 502, 503, 504}  # HTTP statuses that ask for another try
_URL_SIGNS = "%/:?#[]@!$&'()*+,;="


def is_url(location: object) -> bool:
    """Whether an input is an address rather than a path."""
    return isinstance(location, str) and location.lower().startswith(
        ("http://", "https://", "ftp://")
    )


def file_name(url: str) -> str:
    """A safe name for a download, keeping the suffixes that give its format and compression."""
    in_query = re.search(r"[?&]file(?:name)?=([^&#]+)", url)
    path = in_query[1] if in_query else re.split("[?#]", url)[0]
    name = re.sub(r"[^A-Za-z0-9_.-]", "_", unquote(path).rsplit("/", 1)[-1])
    return name[-100:].lstrip(".") or "download"


@contextmanager
def local_file(
    location: PathLike, cache: Path | None = None, checksum: str | None = None
) -> Iterator[Path]:
    """Yield the file itself, or a copy of an address, which is kept only if the block succeeds.

    Downloads are kept in `cache`, by default $XDG_CACHE_HOME/kvote. `checksum` is the SHA-256
    that the file must have. Errors in fetching name `location`; those of the block do not.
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
    cache = cache or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kvote"
    kept = cache / hashlib.sha256(f"{checksum} {url}".encode()).hexdigest()[:20] / file_name(url)
    if kept.exists():
        yield kept
        return
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as folder:
        draft = Path(folder, kept.name)
        with errors_in(url):
            _download(url, draft)
            _verify(draft, checksum)
        yield draft
        kept.parent.mkdir(exist_ok=True)
        draft.replace(kept)


def request_address(url: str) -> str:
    """The address as it is sent: in ASCII, and by https for NCBI, as firewalls often block FTP."""
    parts = urlsplit(re.sub(r"(?i)^ftp(?=://ftp\.ncbi\.(nlm\.)?nih\.gov/)", "https", url.strip()))
    host = parts.netloc.encode("idna").decode()
    return quote(parts._replace(netloc=host).geturl(), safe=_URL_SIGNS)


def _download(url: str, path: Path) -> None:
    try:
        _fetch(request_address(url), path)
    except InputError:
        raise
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(
            f"the download failed ({reason(error)}). Check the address and try again."
        ) from None


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, HTTPError):
        return error.code in _PASSING
    return isinstance(error, OSError | HTTPException)


@retry(
    retry=retry_if_exception(_may_pass),
    stop=stop_after_attempt(4),
    wait=wait_exponential(),
    reraise=True,
)
def _fetch(url: str, path: Path) -> None:
    # Not pooch: it keeps a file before it has been read, and sets no limit on its size.
    request = Request(url, headers={"User-Agent": "kvote"})
    with urlopen(request, timeout=TIMEOUT_SECONDS) as reply, path.open("w+b") as file:
        announced = int(reply.headers.get("Content-Length", 0))
        check_limit("bytes", announced)
        for block in reported(reply, f"Downloading {path.name}"):
            file.write(block)
            check_limit("bytes", file.tell())
        if file.tell() < announced:
            raise OSError(f"cut short at {file.tell():,} of {announced:,} bytes")
        file.seek(0)
        if not (start := file.read(200)) or re.match(WEB_PAGE, start):
            raise OSError(f"the server sent {'a web page, not the data' if start else 'nothing'}")


def _verify(path: Path, checksum: str | None) -> None:
    if checksum is None or not path.is_file():
        return
    with path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != checksum:
        raise InputError(f"its SHA-256 is {found}, not `checksum`. Check the file and the setting.")
