"""Decoding in a child process, because a damaged file can crash SciPy or send HDF5 round a loop for ever.

The child's deadline, and its caps on memory and processor time, grow with the data that it may unpack.
It is forked if this process has one thread. Otherwise it is a new interpreter, which starts more slowly:
a forked child would inherit the locks that other threads hold, such as h5py's, and wait for them for ever.

A message from the child is a line with its kind and its text. An array follows its message, as `.npy`.
"""

import faulthandler
import gc
import json
import os
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import IO, NamedTuple, NoReturn

from numpy.lib import format as npy

from mpii_ref.errors import InputError
from mpii_ref.io.faults import DecoderError, blaming, damaged
from mpii_ref.io.limits import require_unpacked_size
from mpii_ref.io.variables import Arrays, Monitor

Advance = Callable[[float], None]

_BASE_SECONDS, _BYTES_PER_SECOND = 3, 2**19
_BASE_MEMORY, _MEMORY_PER_BYTE = 256 * 2**20, 40
# The deadline is in seconds of the clock, so it allows for a busy machine.
_SECONDS_TO_START, _SLOWDOWN = 15, 5
_START = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve_streams; serve_streams()"


class _Child(NamedTuple):
    messages: IO[bytes]
    kill: Callable[[], None]


def decode_isolated(decoder: str, source: IO[bytes], advance: Advance) -> Arrays:
    """What `decode` of the module named `decoder` makes of an open file."""
    with _start(decoder, source) as child, _Deadline(child.kill) as deadline:
        arrays: Arrays = {}
        started = False
        while (line := child.messages.readline()).endswith(b"\n"):
            kind, text = json.loads(line)
            match kind:
                case "admitted":
                    started = True
                    deadline.allow_for(int(text))
                case "share":
                    advance(float(text))
                case "array":
                    try:
                        # NumPy would seek in a real file, which a pipe does not allow.
                        arrays[text] = npy.read_array(SimpleNamespace(read=child.messages.read))
                    except ValueError:
                        break
                case "done":
                    return arrays
                case _:
                    raise {"refused": InputError, "memory": MemoryError, "bug": DecoderError}[kind](text)
        if deadline.passed:
            raise InputError(
                f"reading it did not finish within {deadline.seconds:g} seconds. Try again, and if that "
                "fails, copy or save it again."
            )
        if not started or arrays:
            raise DecoderError("the process that decodes files did not start, or was ended from outside")
        raise damaged("the library that reads it crashed or did not finish")


def _processor_seconds(unpacked_bytes: int) -> int:
    return _BASE_SECONDS + unpacked_bytes // _BYTES_PER_SECOND


class _Deadline:
    """Ends a child that waits for something, and so never reaches its cap on processor time."""

    def __init__(self, kill: Callable[[], None]) -> None:
        self._kill, self.passed = kill, False

    def __enter__(self) -> "_Deadline":
        self._set(0)
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        self._timer.join()

    def allow_for(self, unpacked_bytes: int) -> None:
        self.__exit__()
        self._set(unpacked_bytes)

    def _set(self, unpacked_bytes: int) -> None:
        self.seconds = _SECONDS_TO_START + _SLOWDOWN * _processor_seconds(unpacked_bytes)
        timer = threading.Timer(self.seconds, self._expire)
        timer.daemon = True
        try:
            timer.start()
        except RuntimeError as error:  # There is no room for its stack.
            raise MemoryError(error) from error
        self._timer = timer

    def _expire(self) -> None:
        self.passed = True
        self._kill()


def _start(decoder: str, source: IO[bytes]) -> AbstractContextManager[_Child]:
    return (_forked if hasattr(os, "fork") and threading.active_count() == 1 else _spawned)(decoder, source)


@contextmanager
def _spawned(decoder: str, source: IO[bytes]) -> Iterator[_Child]:
    command = [sys.executable, "-c", _START, decoder, *map(str, sys.path)]
    with subprocess.Popen(
        command, stdin=source, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        assert process.stdout
        try:
            yield _Child(process.stdout, process.kill)
        finally:
            process.kill()


@contextmanager
def _forked(decoder: str, source: IO[bytes]) -> Iterator[_Child]:
    read_end, write_end = os.pipe()
    with os.fdopen(read_end, "rb") as receiver, os.fdopen(write_end, "wb") as sender:
        # Importing SciPy adds a warning filter. With one thread, the caller's can safely be put back.
        with warnings.catch_warnings():
            import_module(decoder)  # Before the fork, so that it happens once for all files.
            warnings.simplefilter("ignore", DeprecationWarning)  # It is about the threads of C libraries.
            pid = os.fork()
        if pid == 0:
            receiver.close()
            _serve(decoder, source, sender)

        def kill() -> None:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

        try:
            sender.close()
            yield _Child(receiver, kill)
        finally:
            kill()
            with suppress(ChildProcessError):  # A host may reap children by itself.
                os.waitpid(pid, 0)


def serve_streams() -> NoReturn:
    """The child that is a new interpreter."""
    _serve(sys.argv[1], sys.stdin.buffer, sys.stdout.buffer)


def _serve(decoder: str, source: IO[bytes], sender: IO[bytes]) -> NoReturn:
    reporter = _Reporter(sender)
    try:
        gc.disable()  # Millions of small objects, all freed by the exit.
        faulthandler.disable()
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # A crash is reported once, by the parent.
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends the child.
        try:
            arrays = _decode(decoder, source, reporter)
            while arrays:  # Each is freed once the parent has it.
                reporter.send("array", name := next(iter(arrays)))
                npy.write_array(SimpleNamespace(write=sender.write), arrays.pop(name), allow_pickle=False)
            reporter.send("done", "")
        except InputError as error:
            reporter.send("refused", error)
        except MemoryError as error:
            if reporter.has_capped_memory:
                reporter.send("refused", damaged("it asks for more memory than its size explains"))
            reporter.send("memory", error)
        except DecoderError as error:
            reporter.send("bug", error)
    finally:
        os._exit(0)


def _decode(decoder: str, source: IO[bytes], monitor: Monitor) -> Arrays:
    with blaming():
        decode: Callable[[IO[bytes], Monitor], Arrays] = import_module(decoder).decode
        warnings.simplefilter("ignore")
        # These mean that data was dropped or changed, such as a complex coordinate or a NaN index.
        warnings.simplefilter("error", UserWarning)
        warnings.simplefilter("error", RuntimeWarning)
        monitor.admit(0)
        source.seek(0)
        return decode(source, monitor)


class _Reporter:
    """The child's monitor."""

    def __init__(self, sender: IO[bytes]) -> None:
        self._sender = sender
        self._inherited: dict[int, tuple[int, int]] = {}
        self.has_capped_memory = False
        """The cap in force is ours, and not a lower one of the user's."""

    def send(self, kind: str, text: object) -> None:
        self._sender.write(json.dumps([kind, str(text)]).encode() + b"\n")
        self._sender.flush()

    def advance(self, share: float) -> None:
        self.send("share", share)

    def admit(self, unpacked_bytes: int) -> None:
        require_unpacked_size(unpacked_bytes)
        self.send("admitted", unpacked_bytes)
        if sys.platform != "win32":
            import resource

            self._cap(resource.RLIMIT_CORE, 0)
            self._cap(resource.RLIMIT_CPU, _processor_seconds(unpacked_bytes))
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
