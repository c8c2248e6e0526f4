"""HDF5 files, among them MAT version 7.3 and what Octave saves with `-hdf5`."""

import math
import os
import re
from collections.abc import Iterator
from typing import IO

import h5py
import numpy as np
from numpy.typing import NDArray

from mpii_ref.errors import InputError
from mpii_ref.io.isolation import Monitor
from mpii_ref.io.limits import require_array_size
from mpii_ref.io.variables import Arrays, note

_STRUCTURES = {"RELEASE", "pred", "groups"}
_LONGEST_NAME = 4096
_DEEPEST, _MOST_MEMBERS = 4, 200  # A larger group has a member for each image.


def decode(source: IO[bytes], monitor: Monitor) -> Arrays:
    with h5py.File(source, "r") as file:
        nodes = dict(_nodes(file, []))
        datasets = {name: node for name, node in nodes.items() if _is_plain(node)}
        nested = [
            name for name in file if name not in datasets and (name in _STRUCTURES or "annolist" in str(name))
        ]
        if nested and not any(data.ndim > 2 for data in datasets.values()):
            raise InputError(
                f"it holds {min(nested)} as a nested structure in HDF5 (MAT v7.3), which is not read. Load "
                f"it in MATLAB or Octave, and save it again with save('FILE.mat', '{min(nested)}', '-v7')."
            )
        # Others may be heatmaps or images.
        wanted = {name: data for name, data in datasets.items() if name == "preds" or _is_slim(data.shape)}
        for name, data in wanted.items():
            require_array_size(name, data.shape)
        monitor.admit(max(os.fstat(source.fileno()).st_size, sum(data.nbytes for data in wanted.values())))
        notes = {
            name: note(f"of the shape {datasets[name].shape}" if name in datasets else "not real numbers")
            for name in nodes
        }
        return notes | {name: _values(data) for name, data in wanted.items()}


def _nodes(group: h5py.Group, outer: list[str]) -> Iterator[tuple[str, h5py.HLObject]]:
    for name in group:
        # Other links can lead to other files. MATLAB keeps the items of all its cells in #refs#.
        if (
            isinstance(name, str)
            and name != "#refs#"
            and isinstance(group.get(name, getlink=True), h5py.HardLink)
        ):
            node = group[name]
            path = outer if name == "value" and outer else [*outer, name]  # Octave wraps each variable.
            if (
                isinstance(node, h5py.Group)
                and node.name.count("/") <= _DEEPEST
                and len(node) <= _MOST_MEMBERS
            ):
                yield from _nodes(node, path)
            else:
                yield ".".join(path), node


def _is_slim(shape: tuple[int, ...]) -> bool:
    """All axes but the longest, which is taken for the people's, hold no more than a pose with scores."""
    return math.prod(sorted(shape)[:-1]) <= 17 * 3


def _is_plain(node: h5py.HLObject) -> bool:
    if not isinstance(node, h5py.Dataset) or node.shape is None or node.external or node.is_virtual:
        return False
    return node.dtype.kind in "biuf" or bool(h5py.check_string_dtype(node.dtype) or _is_cell_of_text(node))


def _is_cell_of_text(data: h5py.Dataset) -> bool:
    is_cell = h5py.check_ref_dtype(data.dtype) and data.ndim == 2 and data.size and "#refs#" in data.file
    return bool(is_cell and data.file[data[0, 0]].attrs.get("MATLAB_class") == b"char")


def _values(data: h5py.Dataset) -> NDArray[np.generic]:
    if h5py.check_string_dtype(data.dtype):
        return np.array(data.asstr("utf-8", "replace")[()], dtype=np.str_)
    if _is_cell_of_text(data):
        return np.array(
            [data.file[item][:_LONGEST_NAME].tobytes().decode("utf-16", "replace") for item in data[()].flat]
        )
    values = np.asarray(data[()])
    if "MATLAB_class" in data.attrs or data.name.endswith("/value"):
        values = values.T
    # MATLAB and Octave save text as the codes of its letters.
    if values.ndim == 2 and re.search("name|path", data.name) and np.isin(values, range(128)).all():
        return np.array([row.tobytes().decode().strip(" \0") for row in values.astype(np.uint8)])
    return values
