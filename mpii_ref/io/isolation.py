"""Decoding in a child process, because a damaged file can crash SciPy or send HDF5 round a loop for ever.

The child's deadline, and its caps on memory and processor time, grow with the data that it may unpack.
It is forked if this process has one thread, since a new interpreter takes longer than most files do.
With more threads, a fork would inherit the locks that they hold, such as h5py's, and wait for them for ever.

The child pickles its messages: each share of the work that is done, and at last the arrays or an error.
"""

import faulthandler
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import IO, NoReturn

from mpii_ref.errors import InputError
from mpii_ref.io.faults import DecoderError, blaming, damaged
from mpii_ref.io.limits import require_size
from mpii_ref.io.variables import Arrays

_BASE_SECONDS, _BYTES_PER_SECOND = 3, 2**19
_BASE_MEMORY, _MEMORY_PER_BYTE = 256 * 2**20, 40
_SLOWDOWN = 10  # The deadline is in seconds of the clock, so it allows for a busy machine.
_START = (
    f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; "
    "serve(sys.argv[1], sys.stdin.buffer, sys.stdout.buffer)"
)


def decode_isolated(decoder: str, source: IO[bytes], advance: Callable[[float], None]) -> Arrays:
    """What `decode` of the module named `decoder` makes of an open file."""
    start = _forked if hasattr(os, "fork") and threading.active_count() == 1 else _spawned
    message = None
    with start(decoder, source) as messages, suppress(EOFError, pickle.UnpicklingError):
        while not isinstance(message := pickle.load(messages), dict | Exception):
            advance(message)
    if isinstance(message, dict):
        return message
    if message is None:
        raise DecoderError("the process that decodes files did not start")
    if isinstance(message, Exception):
        raise message
    raise damaged("the library that reads it crashed or did not finish")


@contextmanager
def _spawned(decoder: str, source: IO[bytes]) -> Iterator[IO[bytes]]:
    command = [sys.executable, "-c", _START, decoder, *map(str, sys.path)]
    with subprocess.Popen(command, stdin=source, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert child.stdout
        try:
            yield child.stdout
        finally:
            child.kill()


@contextmanager
def _forked(decoder: str, source: IO[bytes]) -> Iterator[IO[bytes]]:
    read_end, write_end = os.pipe()
    with os.fdopen(read_end, "rb") as receiver, os.fdopen(write_end, "wb") as sender:
        # Importing SciPy adds a warning filter. With one thread, the caller's can safely be put back.
        with warnings.catch_warnings():
            import_module(decoder)  # Before the fork, so that it happens once for all files.
            warnings.simplefilter("ignore", DeprecationWarning)  # It is about the threads of C libraries.
            pid = os.fork()
        if pid == 0:
            receiver.close()
            serve(decoder, source, sender)
        try:
            sender.close()
            yield receiver
        finally:
            with suppress(ProcessLookupError, ChildProcessError):  # A host may reap children by itself.
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)


def serve(decoder: str, source: IO[bytes], sender: IO[bytes]) -> NoReturn:
    """The child's whole life."""
    monitor = Monitor(sender)
    try:
        gc.disable()  # Millions of small objects, all freed by the exit.
        faulthandler.disable()
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # A crash is reported once, by the parent.
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends the child.
        with blaming():
            decode = import_module(decoder).decode
            warnings.simplefilter("ignore")
            # These mean that data was dropped or changed, such as a complex coordinate or a NaN index.
            warnings.simplefilter("error", UserWarning)
            warnings.simplefilter("error", RuntimeWarning)
            monitor.admit(0)
            monitor.send(0)
            source.seek(0)
            monitor.send(decode(source, monitor))
    except MemoryError as error:
        too_much = damaged("it asks for more memory than its size explains")
        monitor.send(too_much if monitor.has_capped_memory else MemoryError(str(error)))
    except (InputError, DecoderError) as error:
        monitor.send(error)
    finally:
        os._exit(0)


class Monitor:
    """What a decoder reports to while it works, in the child."""

    def __init__(self, sender: IO[bytes]) -> None:
        self._sender = sender
        self._inherited: dict[int, tuple[int, int]] = {}
        self.has_capped_memory = False
        """The cap in force is ours, and not a lower one of the user's."""

    def send(self, message: float | Arrays | Exception) -> None:
        pickle.dump(message, self._sender, protocol=5)  # The first that does not copy arrays.
        self._sender.flush()

    def admit(self, unpacked_bytes: int) -> None:
        """Call it before that much data is unpacked. Raises if it is too much."""
        require_size(unpacked_bytes)
        seconds = _BASE_SECONDS + unpacked_bytes // _BYTES_PER_SECOND
        if sys.platform == "win32":
            faulthandler.dump_traceback_later(_SLOWDOWN * seconds, file=2, exit=True)
        else:
            import resource

            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_REAL, _SLOWDOWN * seconds)
            self._cap(resource.RLIMIT_CORE, 0)
            self._cap(resource.RLIMIT_CPU, seconds)
            with suppress(OSError):  # Only Linux tells the address space in use, and enforces a cap on it.
                in_use = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
                allowed = in_use + _BASE_MEMORY + _MEMORY_PER_BYTE * unpacked_bytes
                self.has_capped_memory = self._cap(resource.RLIMIT_AS, allowed)

    def _cap(self, kind: int, cap: int) -> bool:
        import resource

        soft, hard = self._inherited.setdefault(kind, resource.getrlimit(kind))
        is_lower = soft == resource.RLIM_INFINITY or cap < soft
        resource.setrlimit(kind, (cap if is_lower else soft, hard))
        return is_lower
