"""Decoded files, kept under the hash of their content and of the code that decoded them.

An entry is a checksum followed by an `.npz` archive. It appears by an atomic rename, so runs can share the
folder, and one that fails its checksum is a miss. The cache is never a reason to fail.
"""

import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO

from mpii_ref.errors import InputError
from mpii_ref.io.writing import replacing
from mpii_ref.version import __version__

KEPT_ENTRIES = 16
_CHECKSUM_BYTES = 32


def cache_root() -> Path:
    if folder := os.environ.get("MPII_CACHE"):
        return Path(folder)
    from platformdirs import user_cache_path

    return user_cache_path("mpii-conformance")


def entry_for(source: IO[bytes]) -> Path:
    digest = hashlib.sha256(_code_digest())
    source.seek(0)
    while block := source.read(2**20):
        digest.update(block)
    return cache_root() / "decoded" / f"{digest.hexdigest()}.entry"


def load(entry: Path) -> bytes | None:
    try:
        stored = entry.read_bytes()
    except OSError:
        return None
    checksum, packed = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    if checksum != _checksum(entry, packed):
        return None
    with suppress(OSError):
        os.utime(entry)  # The least recently used entries go first.
    return packed


def store(entry: Path, packed: bytes) -> None:
    with suppress(OSError, InputError):
        with replacing(entry) as scratch:
            scratch.write_bytes(_checksum(entry, packed) + packed)
        for old in sorted(entry.parent.glob("*.entry"), key=os.path.getmtime)[:-KEPT_ENTRIES]:
            old.unlink()


def _checksum(entry: Path, packed: bytes) -> bytes:
    digest = hashlib.sha256(entry.name.encode())
    digest.update(packed)
    return digest.digest()


@cache
def _code_digest() -> bytes:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join([__version__.encode(), *map(Path.read_bytes, sources)])).digest()
