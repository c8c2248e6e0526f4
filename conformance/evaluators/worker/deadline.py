"""Interrupts code that does not return while the worker is still starting."""

import signal
import time
from contextlib import contextmanager
from typing import Any, Iterator


class Hang(BaseException):
    after = 30.0
    """Seconds, as --timeout gives them."""


class _Uncounted:
    seconds = 0.0


@contextmanager
def time_limit(more: float = 0) -> Iterator[None]:
    def interrupt(*details: Any) -> None:
        raise Hang

    signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, Hang.after + more, 0.1)  # Again and again, in case it is caught.
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


@contextmanager
def uncounted() -> Iterator[None]:
    """Our own work during a call, such as reading a large checkout, is no hang of the scorer's."""
    (left, interval), start = signal.setitimer(signal.ITIMER_REAL, 0), processor_time()
    try:
        yield
    finally:
        _Uncounted.seconds += processor_time() - start
        signal.setitimer(signal.ITIMER_REAL, left, interval)


def processor_time() -> float:
    """Without our own work."""
    return time.process_time() - _Uncounted.seconds
