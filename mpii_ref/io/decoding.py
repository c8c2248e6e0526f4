"""From a path to named arrays. The container is recognised by its content, never by its name."""

import stat
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from mpii_ref.errors import InputError, about
from mpii_ref.io import cache
from mpii_ref.io.containers.npy import PICKLE_REFUSAL
from mpii_ref.io.isolation import decode_isolated
from mpii_ref.io.limits import require_file_size
from mpii_ref.io.variables import Arrays, from_bytes

Progress = Callable[[Path, float], None]
"""Is told the file that is being read and the share that is done, which is 1 at the end."""

SLOW_FROM_BYTES = 2**20
_HDF5 = b"\x89HDF\r\n\x1a\n"
_SAVE_AS_V7 = "Save it again with save('-v7', 'FILE.mat', ...)."
_REFUSED = {
    b"# Created by Octave": f"it is in Octave's text format. {_SAVE_AS_V7}",
    b"Octave-1-": f"it is in Octave's binary format. {_SAVE_AS_V7}",
    b"\x80": PICKLE_REFUSAL,
    b"\x1f\x8b": "it is compressed with gzip. Unpack it first.",
    b"version https://git-lfs": "it is a Git LFS pointer, not the data. Run git lfs pull.",
}


def read_arrays(path: Path, progress: Progress | None = None) -> Arrays:
    with about(path):
        content = _read_bytes(path)
        container = _container(content)
        # Imported on demand, and before the fork so that it happens once.
        decode = import_module(f"{__package__}.containers.{container}").decode
        entry = cache.entry_for(content) if container == "mat" and len(content) >= SLOW_FROM_BYTES else None
        if entry and (packed := cache.load(entry)):
            return from_bytes(packed)

        def advance(share: float) -> None:
            if progress and entry:
                progress(path, share)

        try:
            packed = decode_isolated(lambda monitor: decode(content, monitor), advance)
        finally:
            advance(1)
        arrays = from_bytes(packed)
        if entry and "Annolist/points" in arrays:  # Plain arrays are read as fast as their copy would be.
            cache.store(entry, packed)
        return arrays


def _read_bytes(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError("it is a folder, pipe or device. Give the path of a file.")
        require_file_size(status.st_size)
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"it cannot be read ({error.strerror}). Check the path.") from error
    if not content:
        raise InputError("it is empty. Copy or save it again.")
    return content


def _container(content: bytes) -> str:
    """The name of the module that decodes it."""
    if _HDF5 in (content[:8], content[512:520]) or content.startswith(b"MATLAB 7.3"):
        return "hdf5"
    if content.startswith(b"MATLAB") or content[124:128] in (b"\x00\x01IM", b"\x01\x00MI"):
        return "mat"
    if content.startswith((b"\x93NUMPY", b"PK")):
        return "npy"
    for start, complaint in _REFUSED.items():
        if content.startswith(start):
            raise InputError(complaint)
    return "json_text"
