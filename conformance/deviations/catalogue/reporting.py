"""Changes to the finished numbers."""

from functools import partial

import numpy as np

from conformance.deviations.pipeline import Run
from conformance.deviations.record import Decimals, changing

_of_values = partial(changing, Run.values)
_of_nan = partial(_of_values, fix="Report NaN.", rule="S6", rare_input="a joint type that nobody has")

DEVIATIONS = [
    _of_nan(
        "nan-reported-as-zero",
        "A result that is undefined is reported as 0.",
        lambda values: np.where(np.isnan(values), 0, values),
    ),
    _of_nan(
        "nan-reported-as-100",
        "A result that is undefined, because nothing is counted, is reported as 100.",
        lambda values: np.where(np.isnan(values), 100, values),
    ),
    _of_values(
        "fractions",
        "Results are fractions, not percent.",
        lambda values: values / 100,
        fix="Multiply by 100.",
    ),
    _of_values(
        "results-rounded",
        "Results are rounded to {} decimals.",
        np.round,
        fix="Round only to display, or declare the precision: set `decimals` on the function.",
        rule="C6",
        parameter=Decimals(1),
        margin=lambda decimals: 0.5 * 10.0**-decimals,
    ),
    _of_values(
        "results-imprecise",
        "Results are off by under 0.001, as from float32 or an epsilon in a denominator.",
        lambda values: values.astype(np.float32).astype(np.float64),
        fix="Count and divide in float64, with no epsilon. Or set `decimals = 4` on the function.",
        margin=lambda _: 1e-3,
    ),
]
