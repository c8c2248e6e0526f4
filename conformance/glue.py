"""Helpers for a glue function, `single(gt, pred, head_box)`, that calls a scorer by hand.

The worker offers this module in the evaluator's own interpreter. See evaluators/worker/__init__.py.
"""

import json
import os
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, Union

from .evaluators.drivers import tables
from .evaluators.drivers.calling import printing
from .evaluators.drivers.layouts import (
    Array,
    gt_h5_variables,
    gt_json_fields,
    gt_mat_variables,
    head_sizes,
    masked,
    zero_based,
)
from .evaluators.loading import instances
from .evaluators.loading.modules import Checkout
from .evaluators.loading.tree import root_of

__all__ = ["head_sizes", "labels_at", "load", "masked", "printed", "read_table", "run_meter", "zero_based"]


def load(file: Union[str, Path], name: str = "", **attributes: Any) -> Any:
    """A function, class or method of a source file, loaded without the imports and code that it does not use.

    `Class.method` belongs to an object that has `attributes`, and on which no constructor has run.
    With no name, the result is a function that runs the file as a script, with the arguments that it gets.
    """
    path = Path(file).expanduser().resolve(strict=True)
    if not name:
        return lambda *arguments: Checkout(root_of(path)).run_script(path, *arguments)
    owner, _, method = name.partition(".")
    found = getattr(Checkout(root_of(path)).module(path), owner)
    if not method:
        return found
    instance = instances.bare(found)
    vars(instance).update(attributes)
    return getattr(instance, method)


@contextmanager
def labels_at(relative: str, gt: Array, head_box: Array) -> Iterator[Path]:
    """Work in a scratch folder that has the labels at this path, which is also given in full.

    Their layout is that of `gt_valid.mat`, `valid.json` or `valid.h5`. The suffix says which.
    """
    if Path(relative).is_absolute() or Path(relative).suffix not in (".mat", ".json", ".h5"):
        raise ValueError(f"give a relative path that ends in .mat, .json or .h5, not {relative}")
    before = Path.cwd()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, *["inner"] * Path(relative).parts.count(".."))
        folder.mkdir(parents=True, exist_ok=True)
        os.chdir(str(folder))
        try:
            yield _write_labels(Path(relative).resolve(), gt, head_box)
        finally:
            os.chdir(str(before))


def _write_labels(path: Path, gt: Array, head_box: Array) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    (points, annotated), sizes = masked(gt), head_sizes(head_box)
    if path.suffix == ".mat":
        from scipy.io import savemat

        savemat(str(path), gt_mat_variables(points, annotated, head_box))
    elif path.suffix == ".h5":
        import h5py

        with h5py.File(str(path), "w") as file:
            file.update(gt_h5_variables(points, annotated, sizes))
    else:
        fields = gt_json_fields(points, annotated, sizes / 25)
        people = [
            dict(
                {name: values[row].tolist() for name, values in fields.items()},
                image=f"{row:09}.jpg",
                center=[1, 1],
            )
            for row in range(len(points))
        ]
        path.write_text(json.dumps(people))
    return path


def printed(function: Callable[..., Any], *arguments: Any, **options: Any) -> str:
    """Call the function, and return all that it prints or logs."""
    with printing() as text:
        function(*arguments, **options)
    return text.getvalue()


def read_table(table: Any, fractions: bool = False) -> Dict[str, Any]:
    """A result for the check, from printed text or from labelled numbers such as `{"Head": 96, "Mean": 88}`.

    >>> read_table("Head & Knee & Mean\\n 96.8 & 80.0 & 88.4")
    {'total': 88.4, 'columns': {'head': 96.8, 'knee': 80.0}}
    """
    # Of printed numbers with one label, the last is the result, and the others are running values.
    numbers = tables.in_text(table)[::-1] if isinstance(table, str) else tables.in_value(table)
    values = {output: value for output, (_, value) in tables.by_output(numbers).items()}
    if len(numbers) == 1 and not numbers[0][0]:
        values["total"] = numbers[0][1]
    if not values:
        raise ValueError(f"no number is labelled as Total or as a column in {str(table)[:200]!r}")
    return tables.as_result({name: value * (100 if fractions else 1) for name, value in values.items()})


def run_meter(update: Callable[..., Any], *arrays: Array, batch: int = 32) -> None:
    """Give a meter's method the arrays, `batch` people at a time."""
    for start in range(0, len(arrays[0]), batch):
        update(*(array[start : start + batch] for array in arrays))
