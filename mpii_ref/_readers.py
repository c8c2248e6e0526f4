"""The public readers: the files that `mpii score` takes, as the arrays that the metrics take."""

import warnings
from pathlib import Path
from typing import cast

from mpii_ref._inputs import Groups, People
from mpii_ref._io.matching import Split
from mpii_ref._io.predictions import read_predictions
from mpii_ref._io.truth import read_truth
from mpii_ref._load import AnyPath, Task, scoring_input


class InputWarning(UserWarning):
    """The files can be scored, but the official number may mislead."""


def read_people(
    gt: AnyPath,
    pred: AnyPath,
    *,
    split: Split | None = None,
    subset: AnyPath | None = None,
    labels: AnyPath | None = None,
    origin: int = 1,
) -> People:
    """The scored people of the single-person task, with `gt`, `pred`, `head_size`, `head_box` and `occluded`.

    The keywords are the options of `mpii score`. Raises InputError, and warns with InputWarning.
    """
    return cast(People, _read("single", gt, pred, split, origin, subset=subset, labels=labels))


def read_groups(
    gt: AnyPath,
    pred: AnyPath,
    *,
    groups: AnyPath | None = None,
    split: Split | None = None,
    labels: AnyPath | None = None,
    origin: int = 1,
) -> Groups:
    """The scored groups of the multi-person task, to pass to `average_precision`. Their fields are private.

    The keywords are the options of `mpii score`. Raises InputError, and warns with InputWarning.
    """
    return cast(Groups, _read("multi", gt, pred, split, origin, groups=groups, labels=labels))


def _read(
    task: Task, gt: AnyPath, pred: AnyPath, split: Split | None, origin: int, **beside: AnyPath | None
) -> People | Groups:
    paths = {name: Path(path) for name, path in beside.items() if path is not None}
    truth = read_truth(Path(gt), progress=None, **paths)
    loaded = scoring_input(truth, read_predictions(Path(pred), origin), task, split)
    for caveat in loaded.truth_caveats + loaded.caveats:
        warnings.warn(f"{caveat.message} [{caveat.code}]", InputWarning, stacklevel=3)
    return loaded.data
