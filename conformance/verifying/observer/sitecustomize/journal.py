"""Appends one process's events to the record. record.py describes the format, and reads it."""

import json
import os
import time
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SEGMENT_BYTES = 1 << 22  # The record is kept within its limit by deleting whole files.


class Journal:
    """No file stays open and nothing is buffered, since a run may fork, close descriptors or be killed."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._written = 0

    def write(self, event: "dict[str, Any]", payload: bytes = b"") -> None:
        event.update(time=time.time(), process=os.getpid(), bytes=len(payload))
        data = json.dumps(event).encode() + b"\n" + payload
        self._written += len(data)
        part = "files" if event["kind"] == "Opened" else self._written // _SEGMENT_BYTES
        self._append(f"{part}-{os.getpid()}.events", data)

    def keep(self, data: bytes) -> str:
        """Store an array in a file of its own, once however often it is seen. Returns the file's name."""
        name = f"{len(data)}-{zlib.crc32(data):x}-{zlib.adler32(data):x}.array"
        try:
            os.utime(os.path.join(self._folder, name))
        except FileNotFoundError:
            self._append(name, data)
        return name

    def _append(self, name: str, data: bytes) -> None:
        with open(os.path.join(self._folder, name), "ab") as file:
            file.write(data)
