"""Scores as one strict JSON array."""

import json
import math
from dataclasses import asdict
from typing import Any

import numpy as np

from conformance._scoring.records import FORMAT_VERSION, Score

_SUBSET_FIELDS = ("joints", "parts", "columns", "upper_body", "total", "auc")


def render_json(scores: list[Score]) -> str:
    return json.dumps([_plain(_fields(score)) for score in scores], allow_nan=False)


def _fields(score: Score) -> dict[str, Any]:
    evaluation = score.evaluation
    return {
        "format_version": FORMAT_VERSION,
        "name": score.name,
        "file": str(score.file),
        "metric": evaluation.metric.id,
        "threshold": evaluation.metric.threshold,
        "count": evaluation.count,
        **vars(evaluation.result),
        "subsets": [
            {"name": subset.name, "count": subset.count}
            | {field: value for field, value in vars(subset.result).items() if field in _SUBSET_FIELDS}
            for subset in evaluation.subsets
        ],
        "difference": score.difference and asdict(score.difference),
        "signature": score.signature,
        "warnings": [asdict(caveat) for caveat in score.truth_caveats + score.caveats],
    }


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return _plain(value.tolist())
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value
