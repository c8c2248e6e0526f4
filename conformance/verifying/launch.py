"""Runs the user's command as it would run alone, with the observer in each of its Pythons."""

import fcntl
import os
import selectors
import signal
import subprocess
import sys
import termios
import threading
import time
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from conformance.verifying.folder import FolderWatch
from conformance.verifying.record import OUTPUT, Opened, Printed, Run, read_events, trim
from mpii_ref.errors import InputError

_OBSERVER = Path(__file__).with_name("observer")
_FROM_TERMINAL = (signal.SIGINT, signal.SIGQUIT)
_PASSED_ON = (*_FROM_TERMINAL, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)
_TICK = 0.1  # Seconds. After the command has ended, so long a silence ends its output.
_LAST_WORDS = 2  # Seconds. What it left running in the background is not waited for.
_CHUNK_BYTES, _SEGMENT_BYTES, _LONGEST_LINE = 1 << 16, 1 << 22, 1 << 16


def run_observed(command: list[str], record: Path) -> int:
    """Fill the folder `record`, and return the command's exit status, which is negative after a signal."""
    watch = FolderWatch(command)
    started = record.stat().st_mtime  # By the clock of files, which lags.
    search_path = os.pathsep.join(filter(None, [str(_OBSERVER), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"PYTHONPATH": search_path, "MPII_RECORD": str(record)}
    sys.stdout.flush()
    error = _Channel(2, record)
    # One channel for both keeps their order.
    output = error if os.path.sameopenfile(1, 2) else _Channel(1, record)
    try:
        process = subprocess.Popen(
            command, env=environment, stdout=output.inlet, stderr=error.inlet, close_fds=False
        )
    except OSError as failure:
        raise InputError(f"{command[0]} cannot be run: {failure.strerror}.") from failure
    finally:
        for channel in {output, error}:
            os.close(channel.inlet)
    with _signals_passed_to(process):
        lost_until = _relay(process, {output, error}, record)
    opened = [event for event, _ in read_events(record, "files*") if isinstance(event, Opened)]
    run = Run(command, str(Path.cwd()), watch.touched(started, opened), lost_until)
    (record / "run.json").write_bytes(msgspec.json.encode(run))
    return process.returncode


class _Channel:
    """Carries output on to its place, and notes its lines. It is a terminal if that place is one."""

    def __init__(self, target: int, record: Path) -> None:
        self.outlet, self.inlet = os.openpty() if os.isatty(target) else os.pipe()
        self._target, self._record, self._rest, self._noted = target, record, b"", 0
        if os.isatty(target):
            tty.setraw(self.inlet)
            self.fit()

    def fit(self) -> None:
        with suppress(OSError):
            fcntl.ioctl(
                self.outlet, termios.TIOCSWINSZ, fcntl.ioctl(self._target, termios.TIOCGWINSZ, bytes(8))
            )

    def carry(self) -> bool:
        """False at the end, or when nobody reads on. The command then meets a closed pipe, as if alone."""
        try:
            chunk = unsent = os.read(self.outlet, _CHUNK_BYTES)
            while unsent:
                unsent = unsent[os.write(self._target, unsent) :]
        except OSError:
            return False
        self.note(chunk)
        return bool(chunk)

    def note(self, chunk: bytes) -> None:
        *lines, rest = (self._rest + chunk).split(b"\n")
        self._rest = rest[-_LONGEST_LINE:]
        # A progress bar rewrites its line, and only the last state stays.
        texts = [line.rstrip(b"\r").rpartition(b"\r")[2].decode(errors="replace") for line in lines]
        events = msgspec.json.Encoder().encode_lines(Printed(text, time=time.time()) for text in texts)
        self._noted += len(events)
        name = f"{OUTPUT}-{self._target}-{self._noted // _SEGMENT_BYTES}.events"
        with suppress(OSError), (self._record / name).open("ab") as file:  # A full disk must not end the run.
            file.write(events)


def _relay(process: subprocess.Popen[bytes], channels: set[_Channel], record: Path) -> float:
    lost_until, next_trim, deadline = 0.0, 0.0, float("inf")
    with selectors.DefaultSelector() as selector:
        for channel in channels:
            selector.register(channel.outlet, selectors.EVENT_READ, channel)
        while process.poll() is None or (selector.get_map() and time.monotonic() < deadline):
            ready = selector.select(_TICK)
            for key, _ in ready:
                if not key.data.carry():
                    selector.unregister(key.fd)
                    os.close(key.fd)
            if process.returncode is not None:
                deadline = min(deadline, time.monotonic() + _LAST_WORDS) if ready else 0
            if time.monotonic() > next_trim:
                lost_until, next_trim = max(lost_until, trim(record)), time.monotonic() + _TICK
                for key in selector.get_map().values():
                    key.data.fit()
        for key in selector.get_map().values():
            os.close(key.fd)
    for channel in channels:
        channel.note(b"\n")
    return max(lost_until, trim(record))


@contextmanager
def _signals_passed_to(process: subprocess.Popen[bytes]) -> Iterator[None]:
    def pass_on(number: int, _: object) -> None:
        if number not in _FROM_TERMINAL or not _is_in_foreground():  # There, a key reaches it by itself.
            process.send_signal(number)

    numbers = _PASSED_ON if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, pass_on) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _is_in_foreground() -> bool:
    with suppress(OSError), Path("/dev/tty").open("rb") as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
