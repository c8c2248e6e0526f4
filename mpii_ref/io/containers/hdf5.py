"""HDF5 files, among them MAT version 7.3 and what Octave saves with `-hdf5`."""

import math
import os
from typing import IO

import h5py
import numpy as np
from numpy.typing import NDArray

from mpii_ref.errors import InputError
from mpii_ref.io.limits import require_array_size
from mpii_ref.io.variables import Arrays, Monitor, unread

# Other variables, which may be heatmaps or images, are read only if they could be poses or their scores.
_KNOWN = {"preds", "poses_per_group", "part", "normalize", "visible", "imgname", "index", "person"}
_KNOWN |= {"pos_gt_src", "headboxes_src", "jnt_missing", "RELEASE_img_index", "RELEASE_person_index"}
_KNOWN |= {"center", "scale"}
_STRUCTURES = {"RELEASE", "pred", "groups"}


def decode(source: IO[bytes], monitor: Monitor) -> Arrays:
    with h5py.File(source, "r") as file:
        nodes = {name: file[name] for name in file if isinstance(name, str) and _is_inside(file, name)}
        datasets = {name: found for name, node in nodes.items() if (found := _dataset(node)) is not None}
        nested = [name for name in nodes.keys() - datasets if name in _STRUCTURES or "annolist" in name]
        if nested and "preds" not in datasets:
            raise InputError(
                f"it holds {min(nested)} as a nested structure in HDF5 (MAT v7.3), which is not read. Load "
                f"it in MATLAB or Octave, and save it again with save('FILE.mat', '{min(nested)}', '-v7')."
            )
        wanted = {
            name: data for name, data in datasets.items() if name in _KNOWN or _could_be_poses(data.shape)
        }
        for name, data in wanted.items():
            require_array_size(name, data.shape)
        monitor.admit(max(os.fstat(source.fileno()).st_size, sum(data.nbytes for data in wanted.values())))
        arrays = {name: _values(data, nodes[name]) for name, data in wanted.items()}
        for name in sorted(nodes.keys() - wanted):
            what = "a group" if isinstance(nodes[name], h5py.Group) else "not real numbers"
            arrays |= unread(name, str(datasets[name].shape) if name in datasets else what)
        return arrays


def _could_be_poses(shape: tuple[int, ...]) -> bool:
    """All axes but the longest, which is taken for the people's, hold no more than a pose with scores."""
    return len(shape) >= 2 and math.prod(sorted(shape)[:-1]) <= 17 * 3


def _is_inside(group: h5py.Group, name: str) -> bool:
    """Links can lead to other files."""
    return isinstance(group.get(name, getlink=True), h5py.HardLink)


def _dataset(node: h5py.HLObject) -> h5py.Dataset | None:
    if isinstance(node, h5py.Group) and _is_inside(node, "value"):  # Octave's wrapper
        node = node["value"]
    if not isinstance(node, h5py.Dataset) or node.shape is None or node.external or node.is_virtual:
        return None
    return node if node.dtype.kind in "biuf" or h5py.check_string_dtype(node.dtype) else None


def _values(data: h5py.Dataset, node: h5py.HLObject) -> NDArray[np.generic]:
    if h5py.check_string_dtype(data.dtype):
        return np.array(data.asstr("utf-8", "replace")[()], dtype=np.str_)
    values = np.asarray(data[()])
    column_major = "MATLAB_class" in node.attrs or isinstance(node, h5py.Group)
    return values.T if column_major else values
