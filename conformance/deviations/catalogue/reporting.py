"""Changes to the finished numbers."""

import numpy as np

from conformance.deviations.pipeline import Run
from conformance.deviations.record import Decimals, Deviation


def _nan_as(id_: str, says: str, value: float) -> Deviation:
    return Deviation(
        id_,
        says,
        "Report NaN.",
        Run.values,
        rule="S6",
        then=lambda values, run: np.where(np.isnan(values), value, values),
        rare_input="a joint type that nobody has",
    )


DEVIATIONS = [
    _nan_as("nan-reported-as-zero", "A result that is undefined is reported as 0.", 0),
    _nan_as(
        "nan-reported-as-100",
        "A result that is undefined, because nothing is counted, is reported as 100.",
        100,
    ),
    Deviation(
        "fractions",
        "Results are fractions, not percent.",
        "Multiply by 100.",
        Run.values,
        then=lambda values, run: values / 100,
    ),
    Deviation(
        "results-rounded",
        "Results are rounded to {} decimals.",
        "Round only to display, or declare the precision: set `decimals` on the function.",
        Run.values,
        rule="C6",
        then=lambda values, run, decimals: np.round(values, decimals),
        parameter=Decimals(1),
        margin=lambda decimals: 0.5 * 10.0**-decimals,
    ),
    Deviation(
        "results-imprecise",
        "Results are off by under 0.001, as from float32 or an epsilon in a denominator.",
        "Count and divide in float64, with no epsilon. Or set `decimals = 4` on the function.",
        Run.values,
        then=lambda values, run: values.astype(np.float32).astype(np.float64),
        margin=lambda _: 1e-3,
    ),
]
