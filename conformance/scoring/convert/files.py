"""Writing named fields into each kind of file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from conformance.text import csv_text, json_text

Fields = dict[str, Any]
Writer = Callable[[Path, Fields], None]


def write_hdf5(path: Path, fields: Fields) -> None:
    import h5py

    with h5py.File(path, "w") as file:
        for name, values in fields.items():
            file[name] = np.char.encode(values, "utf-8") if values.dtype.kind == "U" else values


def write_csv(path: Path, fields: Fields) -> None:
    rows = zip(*(column.tolist() for column in fields.values()), strict=True)
    path.write_text(csv_text([list(fields), *rows]), encoding="utf-8")


def write_records(path: Path, fields: Fields) -> None:
    rows = zip(*(column.tolist() for column in fields.values()), strict=True)
    path.write_text(json_text([dict(zip(fields, row, strict=True)) for row in rows]), encoding="utf-8")
