"""One run at a time in a folder. The lock dies with its process, so a kill leaves none behind."""

import fcntl
import os
import sys
from pathlib import Path

from kvote.errors import InputError


def hold_lock(path: Path) -> int:
    """Lock `path` until this process, and any child that is given the descriptor, ends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_CREAT | os.O_RDWR, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise InputError(
            f"Another run is using {path.parent.resolve()}. Wait for it, or use another folder."
        ) from None
    except OSError as error:  # some cluster file systems have no locks
        print(f"{path} cannot be locked ({error.strerror}): run one at a time.", file=sys.stderr)
    return descriptor
