"""The record of a run: a folder that the launcher and the observer write, and the judge reads.

`run.json` holds a `Run`. Each `.events` file is a series of JSON lines, each followed by the bytes of its
small arrays. An array of a whole set is in an `.array` file of its own.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from conformance.stored import read_stored
from mpii_ref.errors import InputError, printable

FORMAT, VERSION = "mpii-record", 1
ARRAY_FILE = re.compile(r"\.(mat|h5|hdf5|np[yz]|jsonl?|gz|[ct]sv|txt)$", re.IGNORECASE)
TEXT_FILE = re.compile(r"\.(jsonl?|[ct]sv|txt|log|out|md|tex|ya?ml)$", re.IGNORECASE)
_SMALLEST_FILE, _LARGEST_FILE = 2_000, 50_000_000  # Bytes. Labels and poses lie between.
LIMIT_BYTES = 500_000_000
_HEADROOM = 0.8  # The run goes on writing between two trims.
FILE_CLOCK = 0.02
"""The seconds by which the time of a file may lag."""
ADDED = "result.txt"
"""In this file of a kept record, the user may state a result that we did not find in the output."""
OUTPUT = "output"
"""How the launcher's event files begin."""


class Touched(msgspec.Struct, frozen=True):
    """A file that the run opened or wrote, as it was at the end."""

    path: str
    size: int
    modified: float
    written: bool
    old_bytes: int = 0
    """So much of it was there before the run appended to it."""

    @property
    def may_hold_poses(self) -> bool:
        """They may be labels or predictions."""
        return bool(ARRAY_FILE.search(self.path)) and _SMALLEST_FILE < self.size < _LARGEST_FILE

    def is_unchanged(self) -> bool:
        with suppress(OSError):
            status = Path(self.path).stat()
            return (status.st_size, status.st_mtime) == (self.size, self.modified)
        return False


class Run(msgspec.Struct, frozen=True):
    command: list[str]
    folder: str
    files: list[Touched]
    lost_until: float
    """What was seen before this time may have been trimmed away."""
    format: str = FORMAT
    version: int = VERSION


class _Event(msgspec.Struct, frozen=True, tag_field="kind", kw_only=True):
    time: float
    process: int = 0
    """0 for the launcher."""
    bytes: int = 0


class Opened(_Event, frozen=True):
    path: str
    old_bytes: int


class Printed(_Event, frozen=True):
    text: str
    file: str = ""
    line: int = 0


class _Stored(msgspec.Struct, frozen=True):
    name: str
    dtype: str
    shape: tuple[int, ...]
    file: str = ""
    bytes: int = 0


class Look(_Event, frozen=True):
    """What was new in one call of a function, at one moment."""

    file: str
    function: str
    start: int
    line: int
    call: int
    thread: int
    caller: str
    moment: Literal["argument", "local", "result"]
    arrays: list[_Stored]
    results: list[float]
    thresholds: list[float]

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def site(self) -> object:
        """The function, as one process calls it from one place."""
        return self.process, self.caller, self.file, self.start


class Sighting(NamedTuple):
    look: Look
    name: str
    array: NDArray[Any]


class Record(NamedTuple):
    run: Run
    printed: list[Printed]
    looks: list[Look]
    sightings: list[Sighting]


def read_record(folder: Path, *, just_made: bool = False) -> Record:
    """Everything is in the order of time. A file that has changed since the run is refused or left out."""
    run = read_stored(folder / "run.json", FORMAT, VERSION, Run)
    for file in run.files:
        # What changes right after the run is being written by another job.
        if file.may_hold_poses and not file.is_unchanged() and not (file.written and just_made):
            raise InputError(f"{printable(file.path)} has changed since the run. Run the command again.")
    run.files[:] = [each for each in run.files if each.is_unchanged()]
    if (added := folder / ADDED).exists():
        run.files.append(Touched(str(added), added.stat().st_size, added.stat().st_mtime, written=True))

    @cache
    def whole(file: str, dtype: str, shape: tuple[int, ...]) -> NDArray[Any]:
        return np.fromfile(folder / Path(file).name, dtype).reshape(shape)

    printed, looks, sightings = [], [], []
    for event, payload in sorted(read_events(folder), key=lambda each: each[0].time):
        if isinstance(event, Printed):
            printed.append(event)
        elif isinstance(event, Look) and event.time > run.lost_until:
            looks.append(event)
            for each in event.arrays:
                data, payload = payload[: each.bytes], payload[each.bytes :]
                with suppress(ValueError, OSError):  # A list may be ragged between its ends.
                    if each.file:
                        array = whole(each.file, each.dtype, each.shape)
                    else:
                        array = np.frombuffer(data, each.dtype).reshape(each.shape)
                    sightings.append(Sighting(event, each.name, array))
    return Record(run, printed, looks, sightings)


def read_events(folder: Path, pattern: str = "*.events") -> Iterator[tuple[Opened | Printed | Look, bytes]]:
    decoder = msgspec.json.Decoder(Opened | Printed | Look)
    for path in sorted(folder.glob(pattern)):
        with path.open("rb") as file:
            for line in file:
                with suppress(msgspec.DecodeError):  # A process may be killed while it writes.
                    event = decoder.decode(line)
                    yield event, file.read(event.bytes)


def trim(folder: Path) -> float:
    """Delete the oldest files, to stay within the limit. Returns the time up to which events are lost."""
    files = [(entry, entry.stat()) for entry in os.scandir(folder) if not entry.name.startswith("files")]
    excess = sum(status.st_size for _, status in files) - _HEADROOM * LIMIT_BYTES
    lost_until = 0.0
    for entry, status in sorted(files, key=lambda each: (each[0].name.startswith(OUTPUT), each[1].st_mtime)):
        if excess <= 0:
            break
        Path(entry).unlink()
        excess -= status.st_size
        lost_until = max(lost_until, status.st_mtime + FILE_CLOCK)
    return lost_until
