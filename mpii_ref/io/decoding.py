"""From a path to named arrays. The container is recognised by its content, never by its name."""

import gzip
import json
import os
import re
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import IO

from mpii_ref.errors import InputError, about
from mpii_ref.io import cache
from mpii_ref.io.containers.npy import PICKLE_REFUSAL
from mpii_ref.io.faults import blaming
from mpii_ref.io.isolation import decode_isolated
from mpii_ref.io.limits import require_size
from mpii_ref.io.tables import with_poses
from mpii_ref.io.variables import Arrays

Progress = Callable[[Path, float], None]
"""Is told the file that is being read and the share that is done, which is 1 at the end."""

SLOW_FROM_BYTES = 2**20
_START_BYTES = 4096
_HDF5 = b"\x89HDF\r\n\x1a\n"
_JSON_LINE = re.compile(r'^(\[\s*[\[{]|\{\s*")', re.MULTILINE)  # After a comment, it is still meant as JSON.
_SAVE_AS_V7 = "Save it again with save('-v7', 'FILE.mat', ...)."
_REFUSED = {
    b"# Created by Octave": f"it is in Octave's text format. {_SAVE_AS_V7}",
    b"Octave-1-": f"it is in Octave's binary format. {_SAVE_AS_V7}",
    b"\x80": PICKLE_REFUSAL,
    b"(lp": PICKLE_REFUSAL,
    b"(dp": PICKLE_REFUSAL,
    b"\xd0\xcf\x11\xe0": "it is an Office document. Save the sheet as CSV.",
    b"version https://git-lfs": "it is a Git LFS pointer, not the data. Run git lfs pull.",
}


@contextmanager
def reading(path: Path, progress: Progress | None = None) -> Iterator[Arrays]:
    """The file's arrays. Any complaint in the block is about this file."""
    with about(path), _opened(path) as stored, _unpacked(stored) as source:
        container = _container(source.read(_START_BYTES))
        source.seek(0)
        decoder = f"{__package__}.containers.{container}"
        if container == "mat" and os.fstat(source.fileno()).st_size >= SLOW_FROM_BYTES:
            arrays = _decode_slow(decoder, source, lambda share: progress(path, share) if progress else None)
        elif container in ("mat", "hdf5"):
            arrays = decode_isolated(decoder, source, lambda _: None)
        else:
            with blaming():
                arrays = import_module(decoder).decode(source)
        yield with_poses(arrays, is_table=container == "csv_text")


@contextmanager
def _unpacked(stored: IO[bytes]) -> Iterator[IO[bytes]]:
    is_packed = stored.read(2) == b"\x1f\x8b"
    stored.seek(0)
    with tempfile.TemporaryFile(buffering=0) if is_packed else nullcontext(stored) as source:
        with blaming(), gzip.open(stored) as packed:
            while is_packed and (block := packed.read(2**20)):
                require_size(source.tell() + source.write(block))
        source.seek(0)
        yield source


def _decode_slow(decoder: str, source: IO[bytes], advance: Callable[[float], None]) -> Arrays:
    entry = cache.entry_for(source)
    if arrays := cache.load(entry):
        return arrays
    try:
        arrays = decode_isolated(decoder, source, advance)
    finally:
        advance(1)
    # Plain arrays are read as fast as their copy would be. The file may have changed while it was read.
    if "Annolist/points" in arrays and entry == cache.entry_for(source):
        cache.store(entry, arrays)
    return arrays


def _opened(path: Path) -> IO[bytes]:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError("it is a folder, pipe or device. Give the path of a file.")
        require_size(status.st_size, "is larger")
        if not status.st_size:
            raise InputError("it is empty. Copy or save it again.")
        return path.open("rb", buffering=0)  # A child moves the position, of which a buffer would not know.
    except OSError as error:
        raise InputError(f"it cannot be read ({error.strerror}). Check the path.") from error


def _container(start: bytes) -> str:
    """The name of the module that decodes it."""
    if _HDF5 in (start[:8], start[512:520]) or start.startswith(b"MATLAB 7.3"):
        return "hdf5"
    if start.startswith(b"MATLAB") or start[124:128] in (b"\x00\x01IM", b"\x01\x00MI"):
        return "mat"
    if start.startswith((b"\x93NUMPY", b"PK\x03\x04", b"PK\x05\x06")):
        return "npy"
    for signature, complaint in _REFUSED.items():
        if start.startswith(signature):
            raise InputError(complaint)
    text = start.decode(json.detect_encoding(start), "replace").lstrip()
    return "json_text" if text[:1] in "[{" or _JSON_LINE.search(text) else "csv_text"
