"""Worker processes for local runs. Each imports the libraries once, and runs one job at a time."""

import gc
import os
import signal
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, Pipe
from pkgutil import resolve_name
from typing import Any

from kvote.files import LIBRARY, WORKFLOW
from kvote.flow.job import ONE_THREAD


def tie_to_this_process(child: subprocess.Popen[Any]) -> subprocess.Popen[bytes]:
    """Start a guard that kills `child` as soon as this process ends, even by `kill -9`.

    The guard waits for its input to close. A thread in the child could not act during a long call
    to a library. The guard has a session of its own, so that it outlives Ctrl-C.
    """
    command = ["sh", "-c", 'read line; kill -9 "$0"', str(child.pid)]
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True, **quiet)


class Worker:
    """It loads the library that lies beside the workflow, even if another copy is installed."""

    def __init__(self, *modules: str) -> None:
        self.connection, theirs = Pipe()
        environment = os.environ | ONE_THREAD
        if LIBRARY.parent == WORKFLOW:
            paths = filter(None, [str(WORKFLOW), os.getenv("PYTHONPATH")])
            environment["PYTHONPATH"] = os.pathsep.join(paths)
        command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno()), *modules]
        with theirs:
            self.process = subprocess.Popen(command, env=environment, pass_fds=[theirs.fileno()])
        self.guard = tie_to_this_process(self.process)

    def discard(self) -> None:
        self.guard.communicate()
        self.process.wait()


_idle: list[Worker] = []


def warm_up() -> None:
    """Start two workers at once. A run begins with one job at a time, and then needs the second."""
    _idle.extend(Worker("kvote.analyse") for _ in range(2))


def call(function: str, *arguments: Any) -> Any:
    """Call a function, named as `module:name`, in a worker. None if the worker dies during it."""
    while True:
        try:
            worker, was_idle = _idle.pop(), True
        except IndexError:
            worker, was_idle = Worker(), False
        has_started = False
        try:
            worker.connection.send((function, arguments))
            has_started = worker.connection.recv()
            result = worker.connection.recv()
        except EOFError, OSError:
            worker.discard()
            if was_idle and not has_started:
                continue  # it had died while idle, which is no fault of this job
            return None
        _idle.append(worker)
        return result


def _serve(connection: Connection, modules: list[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    for module in modules:
        import_module(module)
    with suppress(EOFError, ConnectionError):
        while True:
            function, arguments = connection.recv()
            connection.send(True)
            connection.send(resolve_name(function)(*arguments))
            gc.collect(1)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])), sys.argv[2:])
