"""Decoded files, kept under the hash of their content and of the code that decoded them.

An entry is an `.npz` archive, which has checksums. It appears by an atomic rename, so runs can share the
folder, and one that is damaged is a miss. The cache is never a reason to fail.
"""

import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO

import numpy as np

from mpii_ref.errors import InputError
from mpii_ref.io.variables import Arrays
from mpii_ref.io.writing import replacing
from mpii_ref.version import __version__

KEPT_ENTRIES = 16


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


def load(entry: Path) -> Arrays | None:
    # On damaged bytes, NumPy and zipfile raise nearly every kind of error.
    with suppress(Exception), entry.open("rb") as stream, np.load(stream, allow_pickle=False) as archive:
        with suppress(OSError):
            os.utime(entry)  # The least recently used entries go first.
        return {name: archive[f"arr_{at}"] for at, name in enumerate(archive["arr_0"].tolist(), 1)}
    return None


def store(entry: Path, arrays: Arrays) -> None:
    with suppress(OSError, InputError):
        with replacing(entry) as scratch, scratch.open("wb") as stream:
            # Names come from users' files, so they are stored as data and not as archive members.
            np.savez(stream, np.array(list(arrays)), *arrays.values())
        for old in sorted(entry.parent.glob("*.entry"), key=os.path.getmtime)[:-KEPT_ENTRIES]:
            old.unlink()


@cache
def _code_digest() -> bytes:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join([__version__.encode(), *map(Path.read_bytes, sources)])).digest()
