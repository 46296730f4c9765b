"""Stops the passes that other libraries' threads are making when Python exits.

Python ends such a thread when it next asks for the interpreter, which aborts the process if the
thread is DuckDB's or polars'. They read ahead after `fetchone`, or any query left half read.
"""

import atexit
import threading
import time
from collections.abc import Iterator
from typing import Any

_BATCH_SECONDS = 30
_WIND_DOWN_SECONDS = 0.2

# One for each unfinished pass, held while it reads.
_passes: set[Any] = set()


def stopped_at_exit(batches: Iterator[Any]) -> Iterator[Any]:
    reading = threading.Lock()
    _passes.add(reading)
    try:
        while True:
            with reading:
                batch = next(batches, None) if reading in _passes else None
            if reading not in _passes:
                raise RuntimeError("Python is exiting")
            if batch is None:
                return
            yield batch
    finally:
        _passes.discard(reading)


@atexit.register
def _stop() -> None:
    unfinished = list(_passes)
    _passes.clear()
    for reading in unfinished:
        if reading.acquire(timeout=_BATCH_SECONDS):
            reading.release()
    if unfinished:
        # The engine needs the interpreter to take the error, and does not say when it is done.
        time.sleep(_WIND_DOWN_SECONDS)
