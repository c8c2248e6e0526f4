"""NumPy's `.npy` and `.npz` files. Nothing is unpickled."""

import math
import os
import zipfile
from typing import IO

from numpy.lib import format as npy

from mpii_ref.errors import InputError
from mpii_ref.io.limits import require_array_size, require_size
from mpii_ref.io.variables import Arrays, is_note, note

PICKLE_REFUSAL = (
    "it holds pickled Python objects, which are never loaded because that can run code. Save an array of "
    "numbers with numpy.save. If it is your own dump from mmpose, this converts it: "
    "python -c \"import numpy, pickle; numpy.save('preds.npy', [sample['pred_instances']['keypoints'] "
    "for sample in pickle.load(open('results.pkl', 'rb'))])\""
)


def decode(source: IO[bytes]) -> Arrays:
    is_archive = source.read(len(npy.MAGIC_PREFIX)) != npy.MAGIC_PREFIX
    source.seek(0)
    arrays = _members(source) if is_archive else _member("preds", source, os.fstat(source.fileno()).st_size)
    if all(map(is_note, arrays.values())) or ("preds" in arrays and is_note(arrays["preds"])):
        raise InputError(PICKLE_REFUSAL)
    return arrays


def _members(source: IO[bytes]) -> Arrays:
    with zipfile.ZipFile(source) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        if {"xl/workbook.xml", "content.xml"} & set(archive.namelist()):
            raise InputError("it is an Office document. Save the sheet as CSV.")
        if not members and not any(name.endswith(".pkl") for name in archive.namelist()):
            raise InputError("it is a zip archive with no NumPy arrays. Unpack it, and give the file inside.")
        require_size(sum(member.file_size for member in members))
        arrays: Arrays = {}
        for member in members:
            with archive.open(member) as stream:
                arrays |= _member(member.filename[:-4].replace("/", "_"), stream, member.file_size)
    return arrays


def _member(name: str, stream: IO[bytes], size: int) -> Arrays:
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        return {name: note("pickled")}
    require_array_size(name, shape)
    if math.prod(shape) * dtype.itemsize > size - stream.tell():  # `size` is within the limit.
        raise InputError("it is cut off in the middle of an array. Copy or save it again.")
    stream.seek(0)
    array = npy.read_array(stream, allow_pickle=False)
    return {field: array[field] for field in dtype.names} if dtype.names else {name: array}
