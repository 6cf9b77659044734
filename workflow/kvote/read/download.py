"""Fetch an input from an http or https address."""

import hashlib
import os
import re
from pathlib import Path
from urllib.parse import unquote

from kvote.errors import InputError
from kvote.files import PathLike, replacing
from kvote.read.limits import check_limit
from kvote.read.messages import blaming, quoted, reason

TIMEOUT_SECONDS = 60
_BLOCK_BYTES = 2**20


def is_url(location: object) -> bool:
    """Whether an input is an address rather than a path."""
    return isinstance(location, str) and location.lower().startswith(("http://", "https://"))


def file_name(url: str) -> str:
    """A safe name for a download, keeping the suffixes that give its format and compression."""
    in_query = re.search(r"[?&]file(?:name)?=([^&#]+)", url)
    path = in_query[1] if in_query else re.split("[?#]", url)[0]
    name = re.sub(r"[^A-Za-z0-9_.-]", "_", unquote(path).rsplit("/", 1)[-1])
    return name[-100:].lstrip(".") or "download"


def local_file(location: PathLike, checksum: str | None = None) -> Path:
    """The file itself, or the cached copy of an address, fetched on first use."""
    if not is_url(location):
        path = Path(os.path.expanduser(location))  # noqa: PTH111 (Path raises on unknown users)
        if checksum is not None and path.is_file():
            with blaming(location):
                _verify(path, _digest(checksum))
        return path
    url = str(location)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kvote"
    key = hashlib.sha256(f"{url} {checksum}".encode()).hexdigest()[:20]
    path = cache / key / file_name(url)
    if not path.exists():
        download(url, path, checksum)
    return path


def download(url: str, destination: PathLike, checksum: str | None = None) -> None:
    """Save `url` whole or not at all. `checksum` is a SHA-256, with or without `sha256:`."""
    from http.client import HTTPException  # slow to import, and most inputs are local
    from urllib.request import Request, urlopen

    with blaming(url):
        if not is_url(url):
            raise InputError("this is not an http or https address. Give one, or a file.")
        digest = None if checksum is None else _digest(checksum)
        try:
            request = Request(url.replace(" ", "%20"), headers={"User-Agent": "kvote"})
            with replacing(destination) as draft:
                with urlopen(request, timeout=TIMEOUT_SECONDS) as reply, draft.open("wb") as file:
                    announced = int(reply.headers.get("Content-Length", 0))
                    check_limit("bytes", announced)
                    while block := reply.read(_BLOCK_BYTES):
                        file.write(block)
                        check_limit("bytes", file.tell())
                    if file.tell() < announced:
                        raise OSError(f"cut short at {file.tell():,} of {announced:,} bytes")
                if digest:
                    _verify(draft, digest)
        except InputError:
            raise
        except (OSError, HTTPException, ValueError) as error:
            raise InputError(
                f"the download failed ({reason(error)}). Check the address and try again."
            ) from None


def _digest(checksum: str) -> str:
    digest = checksum.strip().lower().removeprefix("sha256:")
    if not re.fullmatch("[0-9a-f]{64}", digest):
        raise InputError(f"`checksum` cannot be {quoted(checksum)}. Give a SHA-256 in hex.")
    return digest


def _verify(path: Path, digest: str) -> None:
    with path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != digest:
        raise InputError(f"its SHA-256 is {found}, not `checksum`. Check the file and the setting.")
