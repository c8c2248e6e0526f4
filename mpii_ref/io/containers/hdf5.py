"""HDF5 files, among them MAT version 7.3 and what Octave saves with `-hdf5`."""

import io

import h5py
import numpy as np
from numpy.typing import NDArray

from mpii_ref.errors import InputError
from mpii_ref.io.limits import require_array_size
from mpii_ref.io.variables import Arrays, Monitor

# Other variables, which may be heatmaps or images, are read only if they could be poses.
_KNOWN = {"preds", "poses_per_group", "part", "normalize", "visible", "imgname", "index", "person"}
_KNOWN |= {"pos_gt_src", "headboxes_src", "jnt_missing", "RELEASE_img_index", "RELEASE_person_index"}
_STRUCTURES = {"RELEASE", "pred", "groups"}


def decode(content: bytes, monitor: Monitor) -> Arrays:
    with h5py.File(io.BytesIO(content), "r") as file:
        nodes = {name: file[name] for name in file if _is_inside(file, name)}
        datasets = {name: found for name, node in nodes.items() if (found := _dataset(node)) is not None}
        nested = [name for name in nodes.keys() - datasets if name in _STRUCTURES or "annolist" in name]
        if nested and "preds" not in datasets:
            raise InputError(
                f"it holds {min(nested)} as a nested structure in HDF5 (MAT v7.3), which is not read. Load "
                f"it in MATLAB or Octave, and save it again with save('FILE.mat', '{min(nested)}', '-v7')."
            )
        wanted = {name: data for name, data in datasets.items() if name in _KNOWN or data.ndim == 3}
        for name, data in wanted.items():
            require_array_size(name, data.shape)
        monitor.admit(max(len(content), sum(data.nbytes for data in wanted.values())))
        return {name: _values(data, nodes[name]) for name, data in wanted.items()}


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
