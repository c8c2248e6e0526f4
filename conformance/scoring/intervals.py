"""95% intervals by the bootstrap: for a row's Total, and for a method's difference from the first."""

from dataclasses import replace

import numpy as np

from conformance.scoring.records import Difference, Interval, Score, Subset
from mpii_ref import InputError
from mpii_ref.arrays import Floats

RESAMPLES = 2000


def with_intervals(scores: list[Score]) -> list[Score]:
    """Differences, where there are several methods, and each row's own interval, where there are subsets."""
    if len({score.signature for score in scores}) > 1:
        raise InputError("--bootstrap compares on the same people, and these files are for different splits.")
    baseline, totals = scores[0], _resampled([score.whole for score in scores])
    compared = []
    for score, own in zip(scores, totals, strict=True):
        if score is not baseline:
            gap = score.whole.result.total - baseline.whole.result.total
            score = replace(score, difference=Difference(baseline.name, gap, *_central(own - totals[0])))
        if score.subsets:
            subsets = [replace(each, interval=_central(_resampled([each]))) for each in score.subsets]
            score = replace(score, whole=replace(score.whole, interval=_central(own)), subsets=subsets)
        compared.append(score)
    return compared


def _resampled(methods: list[Subset]) -> Floats:
    """(methods, RESAMPLES) Totals. Every method is scored on the same resamples of the people or groups."""
    random = np.random.RandomState(0)  # The legacy generator's stream is the same in every NumPy.
    count, weighted_totals = methods[0].count, [each.weighting() for each in methods]
    totals = np.empty((RESAMPLES, len(methods)))
    for row in totals:
        weights = np.bincount(random.randint(count, size=count, dtype=np.int32), minlength=count)
        row[:] = [total(weights) for total in weighted_totals]
    return totals.T


def _central(values: Floats) -> Interval:
    defined = values[~np.isnan(values)]
    return (
        Interval(*np.percentile(defined, [2.5, 97.5]).tolist()) if len(defined) else Interval(np.nan, np.nan)
    )
