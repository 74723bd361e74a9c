"""A worker process. It reads work from standard input, and answers on standard output.

Its messages are `("begun", None)`, `("expects", seconds)` and `("done", result)`.
"""

import gc
import io
import os
import pickle
import signal
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

import cloudpickle

_SECONDS_PER_REPORT = 0.5
_LARGE_BLOCK = 30_000_000  # bytes; glibc adapts to no more than 32 MB


def pickled(work: object, inherited: Mapping[int, object]) -> bytes:
    """With only an id for each object that the worker has `inherited`."""

    class Pickler(cloudpickle.Pickler):  # it can carry a class that a script or a notebook defines
        def persistent_id(self, value: object) -> int | None:
            return id(value) if id(value) in inherited else None

    Pickler(stream := io.BytesIO()).dump(work)
    return stream.getvalue()


def _unpickled(request: bytes, inherited: Mapping[int, object]) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, key: int) -> object:
            return inherited[key]

    return Unpickler(io.BytesIO(request)).load()


def main(inherited: Mapping[int, object]) -> None:
    # What the user's code reads or prints must not touch the messages.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C does
    sys.breakpointhook = _refuse_breakpoint
    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()

    gc.disable()  # imports make many objects and no garbage
    from imbalance_cli.runner.work import silence_solvers

    gc.enable()
    silence_solvers()
    bytes(_LARGE_BLOCK)  # once glibc has freed one, it keeps smaller ones for the next fold
    with suppress(BrokenPipeError):
        while True:
            _serve(inbox.get(), inherited, answers)
    _end()


def _listen(requests: IO[bytes], inbox: SimpleQueue[bytes]) -> None:
    """On every system the pipe closes when the parent ends, however it ends."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(requests))
    _end()


def _end() -> None:
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)  # with any process that the user's code started
    os._exit(1)


def _serve(request: bytes, inherited: Mapping[int, object], answers: IO[bytes]) -> None:
    from imbalance_cli.runner.failures import Failure
    from imbalance_cli.runner.work import expected_seconds
    from imbalance_cli.threads import Loop, every

    begun: list[Loop] = []

    def send(kind: str, value: Any) -> None:
        answers.write(cloudpickle.dumps((kind, value)))
        answers.flush()

    def begin(whole: Loop) -> None:
        send("begun", None)
        begun.append(whole)

    def report() -> None:
        if begun and (seconds := expected_seconds(begun[0])):
            with suppress(OSError):
                send("expects", seconds)

    try:
        with every(_SECONDS_PER_REPORT, report):
            result = _unpickled(request, inherited).perform(begin)
        send("done", result)
    except Exception as error:  # the work or its result could not travel
        send("done", Failure.of(error))


def _refuse_breakpoint(*arguments: Any, **options: Any) -> None:
    raise RuntimeError("breakpoint() needs the terminal; run again with `imbx run --pdb`")


if __name__ == "__main__":
    main({})
