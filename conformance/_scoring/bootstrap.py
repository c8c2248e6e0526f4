"""A paired bootstrap interval for the difference in Total between methods."""

from dataclasses import replace

import numpy as np

from conformance._scoring.records import Difference, Score
from mpii_ref import InputError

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
