"""Plain values as SciPy saves them: a second way to a MAT file, beside `write_mat`."""

import numpy as np

from matlab_eval.mat_file import EmptyStruct


def to_matlab(value):
    """Convert a tree of plain values.

    A dict is a struct, and a list of dicts a 1xN struct array in which a field that one lacks is `[]`.
    A tuple is a cell column. None and an empty list are `[]`. Python numbers are doubles, NumPy scalars and
    bools keep their class, and a list of numbers is a column of doubles. Arrays pass unchanged.
    """
    if isinstance(value, np.ndarray):
        return value
    if isinstance(value, bool | np.generic):
        return np.array([[value]])
    if isinstance(value, int | float):
        return np.array([[value]], dtype=np.float64)
    if isinstance(value, str):
        return np.array([value])
    if isinstance(value, EmptyStruct):
        return np.empty((0, 0), dtype=[(field, object) for field in value.fields])
    if isinstance(value, tuple):
        cell = np.empty((len(value), 1), dtype=object)
        for index, item in enumerate(value):
            cell[index, 0] = to_matlab(item)
        return cell
    if not value:
        return np.empty((0, 0))
    if isinstance(value, dict):
        return _struct_array([value])
    if isinstance(value[0], dict):
        return _struct_array(value)
    return np.array(value, dtype=np.float64)[:, None]


def _struct_array(records):
    fields = list(dict.fromkeys(field for record in records for field in record))
    struct = np.empty((1, len(records)), dtype=[(field, object) for field in fields])
    for index, record in enumerate(records):
        struct[0, index] = tuple(to_matlab(record.get(field)) for field in fields)
    return struct
