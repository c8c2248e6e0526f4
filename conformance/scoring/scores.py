"""Scoring prediction files against one ground truth."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from conformance.scoring.audit import name_and_warnings
from conformance.scoring.breakdowns import BREAKDOWNS, Bin
from conformance.scoring.grouping import in_groups
from conformance.scoring.multi import AP, ap_problems, evaluate_groups
from conformance.scoring.records import Score
from conformance.scoring.single import METRICS, PersonMetric, evaluate_people, nan_columns, worst_people
from conformance.terminal import show_progress
from mpii_ref import InputError, __version__
from mpii_ref.arrays import blocks, require_threshold
from mpii_ref.errors import Problem, about
from mpii_ref.inputs import Groups, People, Task, row_sizes
from mpii_ref.io import Split, Truth, read_predictions, scoring_input

_PRODUCT = f"mpii-conformance:{__version__}"
# The labels' name and problems by their hash, since the files may be for different splits.
_Audited = dict[str, tuple[str | None, list[Problem]]]


@dataclass(frozen=True)
class Settings:
    task: Task
    split: Split | None
    origin: int
    joints: list[int] | None
    metric: str | None
    thresholds: list[float]
    """The table's, and then those at which only Total is given."""
    by: list[str]
    worst: int | None

    def __post_init__(self) -> None:
        for threshold in self.thresholds:
            require_threshold(threshold)
        single_only = [f"--by {name}" for name in self.by if name != "activity"]
        single_only += [f"--{name}" for name in ("metric", "worst") if getattr(self, name)]
        if self.task == "multi" and single_only:
            raise InputError(
                f"{single_only[0]} is for the single-person task. Leave it out with --task multi."
            )


def score_files(truth: Truth, files: list[Path], names: list[str], settings: Settings) -> list[Score]:
    audited: _Audited = {}
    return [_score(truth, file, name, settings, audited) for file, name in zip(files, names, strict=True)]


def _score(truth: Truth, file: Path, name: str, settings: Settings, audited: _Audited) -> Score:
    predictions = read_predictions(file, settings.origin, show_progress, settings.joints)
    if settings.task == "multi":
        predictions = in_groups(truth, predictions, settings.split)
    loaded = scoring_input(truth, predictions, settings.task, settings.split)
    data, worst = loaded.data, None
    bins = [Bin("", np.ones(len(row_sizes(data)[0]), dtype=bool))]
    with about(truth.path):
        bins += [replace(each, by=by) for by in settings.by for each in BREAKDOWNS[by](loaded)]
    usual = AP if isinstance(data, Groups) else METRICS[settings.metric or "pckh"]
    thresholds = settings.thresholds or [usual.threshold]
    metric = replace(usual, threshold=thresholds[0])
    if isinstance(data, Groups):
        whole, *subsets = evaluate_groups(data, thresholds, bins)
        problems = [*loaded.problems, *ap_problems(data, metric.threshold, whole.result)]
    else:
        assert isinstance(metric, PersonMetric)
        whole, *subsets = evaluate_people(data, metric, thresholds, bins)
        problems = [*loaded.problems, *nan_columns(whole.result, metric.items)]
        if settings.worst:
            worst = worst_people(data, metric, loaded.labels.image_names, settings.worst)
    if (digest := _digest(data)) not in audited:
        audited[digest] = name_and_warnings(loaded.labels, loaded.truth_problems)
    known, findings = audited[digest]
    size = f"{'groups' if isinstance(data, Groups) else 'people'}:{whole.count}"
    signature = (
        f"{_PRODUCT}|{metric}|rules:{metric.rules}|gt:{known or digest}|{size}|origin:{settings.origin}"
    )
    truth_problems = loaded.truth_problems + findings
    return Score(name, file, data, metric, whole, subsets, signature, truth_problems, problems, worst)


def _digest(data: People | Groups) -> str:
    """Of the scored labels, so it covers the split and the subset, and not the container."""
    labels = [data.gt, data.head_size]
    if isinstance(data, Groups):
        labels += [data.annotated.astype(np.float64), data.people_per_group.astype(np.float64)]
    digest = hashlib.sha256()
    for values in (array[rows] for array in labels for rows in blocks(len(array))):
        canonical = np.add(values, 0.0, order="C")  # Zero and NaN each have several bit patterns.
        canonical[np.isnan(values)] = np.nan
        digest.update(canonical.astype("<f8", copy=False).data)
    return digest.hexdigest()[:12]
