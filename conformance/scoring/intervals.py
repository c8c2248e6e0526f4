"""95% intervals by the bootstrap: for a row's Total, and for a method's difference from the first."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from conformance.scoring.records import Difference, Interval, Score, Subset
from mpii_ref import InputError
from mpii_ref.arrays import Floats, Ints

RESAMPLES = 2000


def with_intervals(scores: list[Score]) -> list[Score]:
    """Differences, where there are several methods, and each row's own interval, where there are subsets."""
    return [_with_row_intervals(score) for score in _with_differences(scores)]


def _with_differences(scores: list[Score]) -> list[Score]:
    """Every method is scored on the same resamples of the people or groups."""
    baseline, *others = scores
    if len({score.signature for score in scores}) > 1:
        raise InputError("--bootstrap compares on the same people, and these files are for different splits.")
    if not others:
        return scores
    first = baseline.evaluation.whole
    totals = _resampled(first.count, [score.evaluation.whole.weighted_total for score in scores])
    compared = [baseline]
    for score, gaps in zip(others, (totals[:, 1:] - totals[:, :1]).T, strict=True):
        gap = score.evaluation.whole.result.total - first.result.total
        compared.append(replace(score, difference=Difference(baseline.name, gap, *_central(gaps))))
    return compared


def _with_row_intervals(score: Score) -> Score:
    evaluation = score.evaluation
    if not evaluation.subsets:
        return score
    whole, *subsets = map(_with_interval, (evaluation.whole, *evaluation.subsets))
    return replace(score, evaluation=replace(evaluation, whole=whole, subsets=subsets))


def _with_interval(subset: Subset) -> Subset:
    totals = _resampled(subset.count, [subset.weighted_total]) if subset.count else np.empty(0)
    return replace(subset, interval=_central(totals))


def _resampled(count: int, weighted_totals: Sequence[Callable[[Ints], float]]) -> Floats:
    random = np.random.RandomState(0)  # The legacy generator's stream is the same in every NumPy.
    totals = np.empty((RESAMPLES, len(weighted_totals)))
    for row in totals:
        weights = np.bincount(random.randint(count, size=count, dtype=np.int32), minlength=count)
        row[:] = [total(weights) for total in weighted_totals]
    return totals


def _central(values: Floats) -> Interval:
    defined = values[~np.isnan(values)]
    return (
        Interval(*np.percentile(defined, [2.5, 97.5]).tolist()) if len(defined) else Interval(np.nan, np.nan)
    )
