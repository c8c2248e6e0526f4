"""The public readers: the files that `mpii score` takes, as the arrays that the metrics take."""

import warnings
from typing import cast

from mpii_ref._inputs import Groups, People
from mpii_ref._io.matching import Split
from mpii_ref._load import AnyPath, ScoringInput, load_scoring_input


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
    loaded = load_scoring_input(
        gt, pred, task="single", split=split, subset=subset, labels=labels, origin=origin
    )
    return cast(People, _warned(loaded))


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
    loaded = load_scoring_input(
        gt, pred, task="multi", groups=groups, split=split, labels=labels, origin=origin
    )
    return cast(Groups, _warned(loaded))


def _warned(loaded: ScoringInput) -> People | Groups:
    for caveat in loaded.truth_caveats + loaded.caveats:
        warnings.warn(f"{caveat.message} [{caveat.code}]", InputWarning, stacklevel=3)
    return loaded.data
