"""Which files a run opened and wrote, whatever language it is in."""

import ctypes
import io
import os
import re
import struct
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from conformance.verifying.record import ARRAY_FILE, TEXT_FILE, Opened, Touched

_NOT_SEARCHED = re.compile(r"^\.|^(images?|node_modules|site-packages|__pycache__)$")
_MOST_ENTRIES, _MOST_IN_A_FOLDER = 20000, 2000  # The folder may be a home directory, or hold a data set.
_TAIL_BYTES = 200
_IN_OPEN = 0x20
_NOTICE = struct.Struct("iIII")


class _State(NamedTuple):
    size: int
    modified: float
    tail: bytes


class FolderWatch:
    """Made before the run. It covers the working folder, and the files and folders that the command names."""

    def __init__(self, command: list[str]) -> None:
        named = [Path(word.rpartition("=")[2]).absolute() for word in command]
        self._roots = [Path.cwd(), *(path for path in named if os.path.exists(path))]  # noqa: PTH110
        self._named = [path for path in named if ARRAY_FILE.search(path.name) or TEXT_FILE.search(path.name)]
        self._before = {path: state for path in self._search() if (state := _state(path))}
        self._notices = -1
        self._watched: dict[int, Path] = {}
        if sys.platform == "linux":  # Only there can the opening of a file be seen from outside.
            libc = ctypes.CDLL(None)
            self._notices = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
            for path in filter(lambda each: ARRAY_FILE.search(each.name), self._before):
                self._watched[libc.inotify_add_watch(self._notices, os.fsencode(path), _IN_OPEN)] = path

    def touched(self, started: float, seen: Iterable[Opened]) -> list[Touched]:
        """`seen` is what the observer saw being opened, anywhere."""
        old_bytes = {Path(each.path): each.old_bytes for each in sorted(seen, key=lambda each: -each.time)}
        opened = {*self._named, *self._noticed(), *old_bytes}
        files: dict[Path, Touched] = {}
        for path in sorted({*self._search(), *opened}):
            if (now := _state(path)) is None:
                continue
            before = self._before.get(path)
            written = now != before if before else now.modified >= started
            if before and now.size > before.size and _tail(path, before.size) == before.tail:
                old_bytes[path] = before.size
            if written or path in opened:
                entry = Touched(str(path), now.size, now.modified, written, old_bytes.get(path, 0))
                files.setdefault(path.resolve(), entry)
        return list(files.values())

    def _noticed(self) -> Iterator[Path]:
        with suppress(OSError), io.FileIO(self._notices) as notices:
            for watch, *_ in _NOTICE.iter_unpack(notices.readall() or b""):
                if watch in self._watched and watch >= 0:
                    yield self._watched[watch]

    def _search(self) -> Iterable[Path]:
        """Files and folders. Nearest first, and through links, since data folders are often linked."""
        waiting, found = deque(self._roots), dict[str, Path]()
        while waiting and len(found) < _MOST_ENTRIES:
            path = waiting.popleft()
            if (real := os.path.realpath(path)) not in found:
                found[real] = path
                with suppress(OSError), os.scandir(path) as entries:
                    waiting += map(Path, filter(_may_matter, islice(entries, _MOST_IN_A_FOLDER)))
        return found.values()


def _may_matter(entry: os.DirEntry[str]) -> bool:
    if entry.is_dir():
        return not _NOT_SEARCHED.search(entry.name) and not Path(entry, "pyvenv.cfg").exists()
    return bool(ARRAY_FILE.search(entry.name) or TEXT_FILE.search(entry.name))


def _state(path: Path) -> _State | None:
    with suppress(OSError):
        if path.is_file():
            status = path.stat()
            return _State(status.st_size, status.st_mtime, _tail(path, status.st_size))
    return None


def _tail(path: Path, end: int) -> bytes:
    """By these bytes a log that has grown is told from one that was written anew."""
    if not TEXT_FILE.search(path.name):
        return b""
    with path.open("rb") as file:
        file.seek(max(0, end - _TAIL_BYTES))
        return file.read(min(end, _TAIL_BYTES))
