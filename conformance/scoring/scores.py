"""Scoring prediction files against one ground truth."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from conformance.scoring.multi import evaluate_groups
from conformance.scoring.records import By, Difference, Metric, Score
from conformance.scoring.single import evaluate_people
from conformance.terminal import show_progress
from mpii_ref import InputError, __version__
from mpii_ref.arrays import require_threshold
from mpii_ref.errors import about
from mpii_ref.inputs import Groups, People, Task
from mpii_ref.io import ScoringInput, Split, Truth, read_predictions, scoring_input


@dataclass(frozen=True)
class Settings:
    task: Task
    split: Split | None
    origin: int
    metric: str | None
    threshold: float | None
    by: By | None

    def __post_init__(self) -> None:
        if self.threshold is not None:
            require_threshold(self.threshold)
        if self.task == "multi" and (self.metric or self.by == "visibility"):
            option = "--metric" if self.metric else "--by visibility"
            raise InputError(f"{option} is for the single-person task. Leave it out with --task multi.")


def score_file(truth: Truth, file: Path, name: str, settings: Settings) -> Score:
    predictions = read_predictions(file, settings.origin, show_progress)
    loaded = scoring_input(truth, predictions, settings.task, settings.split)
    with about(truth.path):
        activities = _activities(loaded) if settings.by == "activity" else np.empty(0, dtype=np.str_)
        if isinstance(loaded.data, Groups):
            evaluation = evaluate_groups(loaded.data, settings.threshold, settings.by, activities)
        else:
            metric = settings.metric or "pckh"
            evaluation = evaluate_people(loaded.data, metric, settings.threshold, settings.by, activities)
    signature = _signature(evaluation.metric, loaded.data, settings.origin)
    return Score(
        name, file, evaluation, signature, loaded.truth_problems, loaded.problems + evaluation.problems
    )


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


RESAMPLES = 2000


def with_differences(scores: list[Score]) -> list[Score]:
    """Compare each method with the first, on the same resamples of the people or groups."""
    baseline, *others = scores
    if len({score.signature for score in scores}) > 1:
        raise InputError("--bootstrap compares on the same people, and these files are for different splits.")
    count = baseline.evaluation.count
    random = np.random.RandomState(0)  # The legacy generator's stream is the same in every NumPy.
    totals = np.empty((RESAMPLES, len(scores)))
    for row in totals:
        weights = np.bincount(random.randint(count, size=count, dtype=np.int32), minlength=count)
        row[:] = [score.evaluation.weighted_total(weights) for score in scores]
    compared = [baseline]
    for score, gaps in zip(others, (totals[:, 1:] - totals[:, :1]).T, strict=True):
        defined = gaps[~np.isnan(gaps)]
        low, high = np.percentile(defined, [2.5, 97.5]).tolist() if len(defined) else (np.nan, np.nan)
        gap = score.evaluation.result.total - baseline.evaluation.result.total
        compared.append(replace(score, difference=Difference(baseline.name, gap, low, high)))
    return compared
