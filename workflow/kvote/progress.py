"""Progress messages for long loops."""

import logging
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager

SECONDS_BETWEEN_MESSAGES = 10
logger = logging.getLogger("kvote.progress")


def with_progress[T](items: Collection[T], label: str) -> Iterator[T]:
    """Yield the items, and say how far the loop has come once it has run for a while."""
    last = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - last > SECONDS_BETWEEN_MESSAGES:
            logger.info("%s: %d of %d", label, done, len(items))
            last = time.monotonic()
        yield item


@contextmanager
def heartbeat() -> Iterator[None]:
    """Say now and then that the work goes on, even inside one long call to a library."""
    done, start = threading.Event(), time.monotonic()

    def beat() -> None:
        while not done.wait(SECONDS_BETWEEN_MESSAGES):
            logger.info("%d s so far", time.monotonic() - start)

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
