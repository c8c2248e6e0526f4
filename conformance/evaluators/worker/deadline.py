"""Interrupts code that does not return while the worker is still starting."""

import signal
from contextlib import contextmanager
from typing import Any, Iterator


class Hang(BaseException):
    after = 30.0
    """Seconds, as --timeout gives them."""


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
    left, interval = signal.setitimer(signal.ITIMER_REAL, 0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, left, interval)
