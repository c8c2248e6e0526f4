"""NumPy's `.npy` and `.npz` files. Nothing is unpickled."""

import io
import math
import zipfile
from typing import IO

from numpy.lib import format as npy

from mpii_ref.errors import InputError
from mpii_ref.io.limits import require_array_size, require_unpacked_size
from mpii_ref.io.variables import Arrays, Monitor

PICKLE_REFUSAL = (
    "it holds pickled Python objects, which are never loaded because that can run code. "
    "Save an array of numbers: numpy.save('preds.npy', numpy.asarray(preds, dtype=float))."
)


def decode(content: bytes, monitor: Monitor) -> Arrays:
    if content.startswith(npy.MAGIC_PREFIX):
        monitor.admit(len(content))
        arrays = _member("preds", io.BytesIO(content), len(content))
        if not arrays:
            raise InputError(PICKLE_REFUSAL)
        return arrays
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        if not members and not any(name.endswith(".pkl") for name in archive.namelist()):
            raise InputError("it is a zip archive with no NumPy arrays. Unpack it, and give the file inside.")
        monitor.admit(sum(member.file_size for member in members))
        arrays = {}
        for member in members:
            with archive.open(member) as stream:
                arrays |= _member(member.filename[:-4].replace("/", "_"), stream, member.file_size)
    if not arrays or ("preds.npy" in archive.namelist() and "preds" not in arrays):
        raise InputError(PICKLE_REFUSAL)
    return arrays


def _member(name: str, stream: IO[bytes], size: int) -> Arrays:
    """The array under its name, or nothing if it is a pickle."""
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        return {}
    require_array_size(name, shape)
    needed = math.prod(shape) * dtype.itemsize
    require_unpacked_size(needed)
    if needed > size - stream.tell():
        raise InputError("it is cut off in the middle of an array. Copy or save it again.")
    stream.seek(0)
    return {name: npy.read_array(stream, allow_pickle=False)}
