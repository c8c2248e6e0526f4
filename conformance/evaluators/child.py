"""A child process to exchange lines with, in bounded time and memory whatever it does."""

import os
import re
import selectors
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Literal, cast

from conformance.evaluators.confinement import start_confined

MAX_OUTPUT = 64 << 20
"""Bytes that a child may print in one exchange."""
_MAX_LINE = 1 << 20
_CHUNK = 1 << 16
_TAIL = 600
_OBJECT_TO_LINE_END = re.compile(rb"\{.*")


class ChildLost(Exception):
    """The child hung, ended or broke the protocol, and cannot be asked again."""

    def __init__(self, outcome: Literal["crash", "timeout"], message: str) -> None:
        super().__init__(message)
        self.outcome = outcome


class Child:
    def __init__(self, command: Sequence[str], scratch: Path, folder: Path) -> None:
        """It starts in `folder`, and can change nothing outside `scratch`."""
        # A session of its own lets one signal end its descendants too. TMPDIR catches the files they leave.
        self._process = start_confined(
            command,
            scratch,
            cwd=folder,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**os.environ, "TMPDIR": str(scratch), "PWD": str(folder)},
            start_new_session=True,
        )
        self._stdin, self._stdout, self._stderr = (
            cast(IO[bytes], pipe)
            for pipe in (self._process.stdin, self._process.stdout, self._process.stderr)
        )
        os.set_blocking(self._stdin.fileno(), False)

    def exchange(self, request: bytes, timeout: float) -> Iterator[bytes]:
        """Send `request`, then yield each line of standard output from its first brace. Ends in ChildLost."""
        tail = unfinished = b""
        printed = 0
        for pipe, chunk in self._output(request, timeout):
            printed += len(chunk)
            if printed > MAX_OUTPUT:
                raise ChildLost("crash", f"flooded its output with more than {MAX_OUTPUT >> 20} MB")
            tail = (tail + chunk)[-_TAIL:]
            if pipe is self._stdout:
                lines, _, unfinished = (unfinished[-_MAX_LINE:] + chunk).rpartition(b"\n")
                yield from _OBJECT_TO_LINE_END.findall(lines)
        last_output = " ".join(tail.decode(errors="replace").split())
        evidence = f"; its last output: {last_output}" if last_output else ""
        if (status := self._process.returncode) is None:
            raise ChildLost("timeout", f"gave no answer in {timeout:g} s (--timeout allows more){evidence}")
        raise ChildLost("crash", _describe_exit(status) + evidence)

    def _output(self, request: bytes, timeout: float) -> Iterator[tuple[object, bytes]]:
        """Until it has ended, or the time is up."""
        deadline = time.monotonic() + timeout
        unsent = memoryview(request)
        with selectors.PollSelector() as selector:
            selector.register(self._stdin, selectors.EVENT_WRITE)
            selector.register(self._stdout, selectors.EVENT_READ)
            selector.register(self._stderr, selectors.EVENT_READ)
            while time.monotonic() < deadline:
                # The end of a pipe does not tell: a descendant may hold it open.
                status = self._process.poll()
                ready = selector.select(0.02 if status is None else 0)
                if status is not None and not ready:
                    return
                for key, _ in ready:
                    if key.fileobj is self._stdin:
                        unsent = self._send(unsent)
                        if not unsent:
                            selector.unregister(key.fileobj)
                    elif chunk := os.read(key.fd, _CHUNK):
                        yield key.fileobj, chunk
                    else:
                        selector.unregister(key.fileobj)

    def _send(self, unsent: memoryview) -> memoryview:
        try:
            return unsent[os.write(self._stdin.fileno(), unsent) :]
        except BrokenPipeError:
            return unsent[:0]

    def stop(self, grace: float = 0) -> None:
        """Close its input, give it `grace` seconds to leave, then kill it and its descendants."""
        with self._process:  # Leaving it closes the pipes, and waits.
            try:
                self._stdin.close()
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(grace)
            finally:
                # macOS answers EPERM for a group that holds only zombies.
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._process.pid, signal.SIGKILL)


def _describe_exit(status: int) -> str:
    if status < 0:
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"
