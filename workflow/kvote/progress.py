"""Progress messages for long loops."""

import logging
import time
from collections.abc import Collection, Iterator
from typing import TypeVar

T = TypeVar("T")
SECONDS_BETWEEN_MESSAGES = 15
logger = logging.getLogger("kvote.progress")


def tracked(items: Collection[T], label: str) -> Iterator[T]:
    """Yield the items, and say how far the loop has come once it has run for a while."""
    last = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - last > SECONDS_BETWEEN_MESSAGES:
            logger.info("%s: %d of %d", label, done, len(items))
            last = time.monotonic()
        yield item
