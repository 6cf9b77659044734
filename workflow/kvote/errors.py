"""The one exception that users are meant to see, and ways to word it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input. The message names the file, the place and the remedy."""


@contextmanager
def errors_in(name: object) -> Iterator[None]:
    """Put a file's name in front of any InputError, so that readers give only place and remedy."""
    try:
        yield
    except MemoryError:
        raise InputError(
            f"{name}: too large for this machine's memory. Use a smaller file."
        ) from None
    except InputError as error:
        joint = ", " if str(error).startswith("line ") else ": "
        raise InputError(f"{name}{joint}{error}") from None


def quoted(text: object) -> str:
    """Show a cell in a message: quoted, on one line, and cut if long."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listing(names: Iterable[object], most: int = 6) -> str:
    """Quote the first few names, and say how many more there are."""
    names = list(names)
    shown = ", ".join(map(quoted, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def reason(error: BaseException) -> str:
    """A library's complaint, cut to fit inside a one-line message."""
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(text.split())[:100]
