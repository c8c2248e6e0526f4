"""A guard against a C library that ends the process by itself.

OpenBLAS calls exit(1) when it cannot get memory, and that status would read as a verdict.
"""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_MESSAGE = b"error: a library ended the process. If memory is capped, allow the command more.\n"


@contextmanager
def native_exit_as_error() -> Iterator[None]:
    """Only glibc is known to let an exit handler be taken away again, so elsewhere this does nothing."""
    if sys.platform != "linux" or not hasattr(libc := ctypes.CDLL(None), "gnu_get_libc_version"):
        yield
        return
    armed = ctypes.c_bool(True)

    @ctypes.CFUNCTYPE(None, ctypes.c_void_p)  # type: ignore[untyped-decorator]
    def handler(_: object) -> None:
        if armed:
            try:
                os.write(2, _MESSAGE)
            finally:
                os._exit(2)

    libc["__cxa_atexit"](handler, None, ctypes.byref(armed))
    try:
        yield
    finally:
        armed.value = False
        libc["__cxa_finalize"](ctypes.byref(armed))  # It runs the handler, and then forgets it.
