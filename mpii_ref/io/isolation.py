"""Decoding in a child process, because a damaged file can crash SciPy or send HDF5 round a loop for ever.

The child has caps on memory and processor time that grow with the data it has been allowed to unpack.
Where there is no `fork`, as on Windows, decoding happens in this process, with the size limits alone.
"""

import faulthandler
import gc
import os
import signal
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NoReturn

from mpii_ref.errors import InputError, printable
from mpii_ref.io.limits import require_unpacked_size
from mpii_ref.io.variables import Arrays, Monitor, to_bytes

Decode = Callable[[Monitor], Arrays]
Advance = Callable[[float], None]

_BASE_SECONDS, _BYTES_PER_SECOND = 3, 2**19
_BASE_MEMORY, _MEMORY_PER_BYTE = 256 * 2**20, 40
_SHARE, _COMPLAINT, _RESULT = b"%", b"!", b"="


def damaged(cause: str) -> InputError:
    return InputError(f"it is damaged or not laid out as MPII files are ({cause}). Copy or save it again.")


def decode_isolated(decode: Decode, advance: Advance) -> bytes:
    """The decoded arrays, packed. Any failure is an InputError."""
    if not hasattr(os, "fork"):
        return _decode(decode, _SizeMonitor(advance))
    read_end, write_end = os.pipe()
    with os.fdopen(read_end, "rb") as receiver, os.fdopen(write_end, "wb") as sender:
        with warnings.catch_warnings():
            # The warning is about locks that other threads hold. The child only decodes bytes.
            warnings.simplefilter("ignore", DeprecationWarning)
            child = os.fork()
        if child == 0:
            _serve(decode, receiver, sender)
        try:
            sender.close()
            return _receive(receiver, advance)
        finally:
            with suppress(ProcessLookupError, ChildProcessError):  # A host may reap children by itself.
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _decode(decode: Decode, monitor: Monitor) -> bytes:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # These mean that data was dropped or changed: a repeated variable, a complex or NaN index.
            warnings.simplefilter("error", UserWarning)
            warnings.simplefilter("error", RuntimeWarning)
            monitor.admit(0)
            return to_bytes(decode(monitor))
    except InputError:
        raise
    except MemoryError as error:
        raise damaged("it asks for more memory than its size explains") from error
    except Exception as error:  # The libraries raise nearly every kind of error on damaged bytes.
        raise damaged(printable(error)[:120] or type(error).__name__) from error


def _receive(receiver: BinaryIO, advance: Advance) -> bytes:
    """A message is a line with its kind and its length, and then its body."""
    while header := receiver.readline():
        kind, length = header[:1], int(header[1:])
        if len(body := receiver.read(length)) < length:
            break
        if kind == _RESULT:
            return body
        if kind == _COMPLAINT:
            raise InputError(body.decode())
        advance(float(body))
    raise damaged("the library that reads it crashed or did not finish")


def _serve(decode: Decode, receiver: BinaryIO, sender: BinaryIO) -> NoReturn:
    def send(kind: bytes, body: bytes) -> None:
        sender.writelines([b"%s%d\n" % (kind, len(body)), body])
        sender.flush()

    try:
        receiver.close()
        gc.disable()  # Millions of small objects, all freed by the exit.
        faulthandler.disable()
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # A crash is reported once, by the parent.
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends the child.
        try:
            send(_RESULT, _decode(decode, _CappingMonitor(lambda share: send(_SHARE, b"%f" % share))))
        except InputError as error:
            send(_COMPLAINT, printable(error).encode())
    finally:
        os._exit(0)


class _SizeMonitor:
    def __init__(self, advance: Advance) -> None:
        self._advance = advance

    def admit(self, unpacked_bytes: int) -> None:
        require_unpacked_size(unpacked_bytes)

    def advance(self, share: float) -> None:
        self._advance(share)


class _CappingMonitor(_SizeMonitor):
    def admit(self, unpacked_bytes: int) -> None:
        import resource

        super().admit(unpacked_bytes)
        caps = {
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_CPU: _BASE_SECONDS + unpacked_bytes // _BYTES_PER_SECOND,
        }
        with suppress(OSError):  # Only Linux tells the address space in use, and enforces a cap on it.
            in_use = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
            caps[resource.RLIMIT_AS] = in_use + _BASE_MEMORY + _MEMORY_PER_BYTE * unpacked_bytes
        for kind, cap in caps.items():
            hard = resource.getrlimit(kind)[1]
            resource.setrlimit(kind, (cap if hard == resource.RLIM_INFINITY else min(cap, hard), hard))
