"""`mpii audit`"""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from conformance.cli import options
from conformance.scoring.audit import audit, audit_json, audit_text
from conformance.terminal import show_progress
from mpii_ref import InputError
from mpii_ref.errors import about
from mpii_ref.io import GroundTruth, Truth, ground_truth, labels_at, load_truth


def command(
    gt: options.Truth,
    against: Annotated[
        Path | None, options.file("Compare with these labels, and not with a known set.")
    ] = None,
    subset: options.Subset = None,
    labels: options.Labels = None,
    groups: options.Groups = None,
    training: Annotated[
        bool,
        typer.Option("--training", help="These are training labels: look for validation people in them."),
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Say which labels these are, and what is wrong with them.

    Exit status: 0 clean, 1 with findings, 2 bad usage or input.
    """
    truth = load_truth(gt, labels=labels, subset=subset, groups=groups, progress=show_progress)
    other = _people(load_truth(against, progress=show_progress)) if against else None
    found = audit(_people(truth, training), other, str(against), truth.problems, training)
    print((audit_json if as_json else audit_text)(labels or gt, found))
    if found.findings:
        raise typer.Exit(1)


def _people(truth: Truth, training: bool = False) -> GroundTruth:
    """Those who would be scored. Of a RELEASE from which none are picked, all who have joints."""
    annotated = np.flatnonzero(truth.annolist.present.any(axis=1))
    if truth.release is not None and truth.subset is None and truth.groups is None:
        people = labels_at(truth, annotated)
    else:
        people = ground_truth(truth, "train" if training and truth.validation is not None else None)
    if np.isnan(people.gt).all():
        with about(truth.labels or truth.path):
            raise InputError("it has no annotated joints, so there is nothing to audit.")
    return people
