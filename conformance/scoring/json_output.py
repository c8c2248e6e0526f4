"""Scores as one strict JSON array. A field of an option that was not given is left out."""

from typing import Any

from conformance.scoring.records import FORMAT_VERSION, Convention, Score, Subset
from conformance.text import json_text

_SUBSET_FIELDS = ("joints", "parts", "columns", "upper_body", "total", "auc")


def render_json(scores: list[Score]) -> str:
    return json_text(list(map(_fields, scores)))


def _fields(score: Score) -> dict[str, Any]:
    fields = {
        "format_version": FORMAT_VERSION,
        "name": score.name,
        "file": str(score.file),
        "metric": score.metric.id,
        "threshold": score.metric.threshold,
        "count": score.whole.count,
        **vars(score.whole.result),
        "subsets": list(map(_subset, score.subsets)),
        "difference": score.difference,
        "signature": score.signature,
        "warnings": [
            {"code": each.code, "message": each.message} for each in score.truth_problems + score.problems
        ],
        **_asked_for(score.whole),
    }
    if score.conventions:
        fields["as"] = list(map(_convention, score.conventions))
    if score.worst is not None:
        fields["worst"] = score.worst
    return fields


def _subset(subset: Subset) -> dict[str, Any]:
    values = {field: value for field, value in vars(subset.result).items() if field in _SUBSET_FIELDS}
    chosen = subset.bin
    return {"name": chosen.name, "count": subset.count, **values, "by": chosen.by, **_asked_for(subset)}


def _asked_for(subset: Subset) -> dict[str, Any]:
    fields: dict[str, Any] = subset.interval._asdict() if subset.interval else {}
    if subset.at:
        fields["at"] = {repr(threshold): total for threshold, total in subset.at.items()}
    if subset.bin.pose is not None:
        fields["pose"] = subset.bin.pose
    return fields


def _convention(convention: Convention) -> dict[str, Any]:
    about = {field: value for field, value in vars(convention).items() if field != "outputs"}
    return about | convention.outputs
