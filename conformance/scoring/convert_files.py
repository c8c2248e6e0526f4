"""Writing variables, columns and records into each kind of file."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from conformance.scoring.tables import csv_lines


def write_mat(path: Path, variables: dict[str, Any]) -> None:
    from scipy.io import savemat

    savemat(path, variables, appendmat=False, do_compression=True)


def write_hdf5(path: Path, variables: dict[str, Any]) -> None:
    import h5py

    with h5py.File(path, "w") as file:
        file.update(variables)


def write_csv(path: Path, columns: dict[str, Any]) -> None:
    rows = zip(*(np.asarray(column).tolist() for column in columns.values()), strict=True)
    path.write_text("\n".join(csv_lines([list(columns), *rows])) + "\n", encoding="utf-8")


def write_records(path: Path, fields: dict[str, Any]) -> None:
    rows = zip(*map(with_nulls, fields.values()), strict=True)
    path.write_text(json.dumps([dict(zip(fields, row, strict=True)) for row in rows]), encoding="utf-8")


def with_nulls(values: Any) -> Any:
    """Nested lists for JSON, which has no NaN and no infinity."""
    array = np.asarray(values)
    return (
        np.where(np.isfinite(array), array, np.array(None)) if array.dtype.kind == "f" else array
    ).tolist()
