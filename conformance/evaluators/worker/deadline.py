"""Interrupts Python code that does not return. Compiled code stops only if its process is ended."""

import signal
import threading
from contextlib import contextmanager
from typing import Iterator


class Overdue(BaseException):
    """No `except Exception` in the evaluator catches this."""


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Only the main thread of a POSIX system has an alarm, and somebody else's is left alone."""
    is_main = threading.current_thread() is threading.main_thread()
    if not (is_main and hasattr(signal, "setitimer")) or signal.getitimer(signal.ITIMER_REAL)[0]:
        yield
        return

    def interrupt(*_: object) -> None:
        raise Overdue

    before = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds, 0.1)  # Again and again, in case it is caught.
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
