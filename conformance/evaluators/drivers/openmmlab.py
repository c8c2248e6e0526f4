"""`MpiiPCKAccuracy` of mmpose 1.x and of mmeval. It gathers a record for each person."""

import logging
from typing import Any, List

from .calling import Caller
from .family import Family
from .layouts import Array, head_sizes, masked
from .outline import Code
from .tables import read_output


class _BaseMetric:
    """As much of the frameworks' base classes as one process needs. Theirs load PyTorch."""

    logger = logging.getLogger()

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self.results: List[Any] = []
        self._results = self.results


_REPLACED = dict.fromkeys(
    ("mmengine.evaluator.BaseMetric", "mmeval.core.base_metric.BaseMetric"), _BaseMetric
)


def recognises(code: Code) -> bool:
    owner, _, method = code.name.partition(".")
    return (
        "mpii" in owner.lower()
        and method in ("compute_metric", "compute_metrics")
        and "head_size" in code.words
    )


def score(caller: Caller, gt: Array, pred: Array, head_box: Array) -> Any:
    compute = caller.scorer(_REPLACED)
    metric, (points, annotated) = compute.__self__, masked(gt)
    people = list(zip(pred.copy()[:, None], points[:, None], annotated[:, None], head_sizes(head_box)))
    if hasattr(metric, "process"):
        metric.process(None, [_mmpose_sample(*person) for person in people])
    else:
        metric.add([{"coords": person[0]} for person in people], [_mmeval_truth(*p[1:]) for p in people])
    return read_output(compute(metric.results), "", caller.note)


def _mmpose_sample(pose: Array, points: Array, annotated: Array, size: Any) -> Any:
    truth = {"keypoints": points, "keypoints_visible": annotated, "head_size": size}
    return {"pred_instances": {"keypoints": pose}, "gt_instances": truth}


def _mmeval_truth(points: Array, annotated: Array, size: Any) -> Any:
    return {"coords": points, "mask": annotated, "head_size": size.repeat(2)[None]}


_SIGN = rb"class \w*M(?:pii|PII)\w*\(\w*(?:Accuracy|Metric)\)"
FAMILY = Family("openmmlab", _SIGN, recognises, score, takes_sizes=lambda code: True)
