"""Scoring prediction files against one ground truth."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from conformance._scoring.choices import By, MetricName, Split, Task
from conformance._scoring.multi import evaluate_groups
from conformance._scoring.notices import show_progress
from conformance._scoring.records import Metric, Score
from conformance._scoring.single import evaluate_people
from mpii_ref import InputError, __version__
from mpii_ref._inputs import Groups, People
from mpii_ref._io.messages import about
from mpii_ref._io.predictions import read_predictions
from mpii_ref._io.truth import Truth
from mpii_ref._load import ScoringInput, scoring_input
from mpii_ref._pck import require_threshold


@dataclass(frozen=True)
class Settings:
    task: Task
    split: Split | None
    origin: int
    metric: MetricName | None
    threshold: float | None
    by: By | None

    def __post_init__(self) -> None:
        if self.threshold is not None:
            require_threshold(self.threshold)
        if self.task is Task.MULTI and (self.metric or self.by is By.VISIBILITY):
            option = "--metric" if self.metric else "--by visibility"
            raise InputError(f"{option} is for the single-person task. Leave it out with --task multi.")


def method_names(files: list[Path], given: list[str]) -> list[str]:
    """By default a file's stem, or its whole path where stems repeat."""
    if given and len(given) != len(files):
        raise InputError(f"give --name once for each of the {len(files)} prediction files, or not at all.")
    stems = Counter(file.stem for file in files)
    return given or [file.stem if stems[file.stem] == 1 else str(file) for file in files]


def score_file(truth: Truth, file: Path, name: str, settings: Settings) -> Score:
    predictions = read_predictions(file, settings.origin, show_progress)
    loaded = scoring_input(
        truth, predictions, settings.task.value, settings.split.value if settings.split else None
    )
    with about(truth.path):
        activities = _activities(loaded) if settings.by is By.ACTIVITY else np.empty(0, dtype=np.str_)
        if isinstance(loaded.data, Groups):
            evaluation = evaluate_groups(loaded.data, settings.threshold, settings.by, activities)
        else:
            metric = settings.metric or MetricName.PCKH
            evaluation = evaluate_people(loaded.data, metric, settings.threshold, settings.by, activities)
    signature = _signature(evaluation.metric, loaded.data, settings.origin)
    return Score(name, file, evaluation, signature, loaded.truth_caveats, loaded.caveats + evaluation.caveats)


def _activities(loaded: ScoringInput) -> NDArray[np.str_]:
    if loaded.activities is None:
        raise InputError(
            "it has no activities, which --by activity needs. Use RELEASE, with --subset for validation "
            "people."
        )
    return np.where(loaded.activities == "", "unknown", loaded.activities)


def _signature(metric: Metric, data: People | Groups, origin: int) -> str:
    """The hash is of the scored labels, so it covers the split and the subset, and not the container."""
    labels = [data.gt, data.head_size]
    size = f"people:{len(data.gt)}"
    if isinstance(data, Groups):
        labels += [data.annotated.astype(np.float64), data.people_per_group.astype(np.float64)]
        size = f"groups:{len(data.people_per_group)}"
    digest = hashlib.sha256()
    for values in labels:
        canonical = np.add(values, 0.0, order="C")  # Zero and NaN each have several bit patterns.
        canonical[np.isnan(values)] = np.nan
        digest.update(canonical.astype("<f8", copy=False).data)
    return (
        f"mpii-conformance:{__version__}|{metric}|rules:{metric.rules}|gt:{digest.hexdigest()[:12]}|{size}"
        f"|origin:{origin}"
    )
