"""What names mean in pose code. A name is only a guess, which the probes then test."""

import re
from functools import lru_cache
from typing import Any, Dict, List, NamedTuple, Optional, Sequence, Tuple

_ROLES = {
    "config": r"\b(cfgs?|configs?|conf|opts?|options|args|params|hparams|flags|settings)$",
    "logger": r"\b(logger|log|writer)$",
    "network": r"\b(model|net|network|sess|session|predictor|estimator|criterion|interpreter|backbone)$",
    "loader": r"(loader|iterator|generator)$|^(val\w*|test|eval|data) (dl|gen|iter|seq|sequence|batches)$",
    "path": r"(path|file|filename|fname|dir|directory|folder|root|prefix"
    r"|\b(mat|jsonl?|h5|csv|np[yz]|pkl|txt))s?( name)?$",
    "joint_count": r"\b(n|nb|num|number) ?(of )?(joints?|keypoints?|kpts?|kps|parts|points|classes)$",
    "joint_names": r"\b(joints?|keypoints?|kpts?|parts?|class) names$|^dataset \w*(joints|points)$",
    "joint_set": r"\b(joint|kp|kpt|keypoint)s? (ids|idxs?|indices|indexes|subset|list|to \w+)$"
    r"|^(ignored?|excluded?|skip|eval|used?|scored|selected|keep) (joints|ids|idxs?|kps|keypoints)$",
    "count": r"^(n|nb|num|size|length)\b|\b(count|num)$",
    "head_box": r"head ?(b?box|rect|bb\b|corner|xy(wh|xy)|yxyx|coords?$)"
    r"|^(h|head |gt )?(b?box|rect|bb)(es|s)?$"
    r"|\bb?box(es)? head|^hbs?$",
    "head_size": r"head ?(size|len|seg|diag|norm|scale|sz|dist|ref)|^(gt |all )?heads?$|^(hs|hsizes?)$",
    "factor": r"\b(sc|score) bias$|head (factor|bias|ratio)",
    "threshold": r"\b(thr|thre|thrs|thresh|thres|thresholds?|th|alpha|tau|tol|tolerance)$",
    "missing": r"\b(missing|invalid|invisible|absent|unannotated|ignore)\b",
    "mask": r"\b(vis|visib\w+|valid|masks?|annotated|labell?ed|weights?|present"
    r"|exists?|flags?|available|known|v)$"
    r"|^has |\b(vis|visible|valid) (gt|joints?|kps|keypoints)$",
    "occluded": r"\bocc(l\w*)?$",
    "confidence": r"\b(scores?|confidences?|confs|maxvals?|probs?|sigmas?)$",
    "scale": r"\b(norms?|normali[sz]\w+|scales?|ref|refs|reference|sizes)\b",
    "ids": r"\b(u?ids?|idxs?|index|indexes|indices|identifier)$",
    "split": r"\b(set|split|subset|phase|mode)( name)?$",
    "dataset": r"^(dataset|data|db) (name|type)$",
    "name": r"\b(names?|title|tag|method|imgname|image|epoch)$",
    "pred": r"\b(pred\w*|outputs?|out|results?|res|dets?|dts?|detect\w*|est|estimat\w+"
    r"|y?hat|guess\w*|inferred|mu|submissions?|hyp)\b|^ps?$",
    "gt": r"\b(gts?|ground ?truths?|truths?|true|targets?|labels?|ann|anns|anno\w*|db"
    r"|gold|real|actual|references)\b|^gs?$|^y (val|valid|test)$",
    "points": r"\b(joints?|key ?points?|kpts?|kps?|coord\w*|points?|pts|poses?|parts?|pos|xy|locs?)\b",
    "samples": r"\b(samples?|batch|data|dataset|records?|items|instances|metadata|metas?|metainfo"
    r"|people|persons?|humans|pairs|frames|rows|entries|examples|info|infos|ds|df)$",
}
ARRAYS = ("gt", "pred", "points", "head_box", "head_size", "scale", "mask", "missing", "ids")
DATA = (*ARRAYS, "samples")
"""The roles that a scene fills."""
TENSOR_METHODS = "norm|unsqueeze|float|long|bool|dim|permute|pow|sqrt|le|lt|ne|eq|clone|layout|to"
"""What tensors have, and arrays lack."""
_PARTS = {
    "ankle": (r"ank(les?)?", 0, 5),
    "knee": (r"kne\w*", 1, 4),
    "hip": (r"hips?", 2, 3),
    "wrist": (r"wri(sts?)?", 10, 15),
    "elbow": (r"elb(ows?)?", 11, 14),
    "shoulder": (r"sho(ul\w*)?", 12, 13),
}
_MIDDLE = {6: r"pelv\w*", 7: r"thor\w*", 8: r"(upper)?neck", 9: r"head ?top|top ?(of )?head"}
COLUMN_JOINTS = {"head": {8, 9}, **{name: {right, left} for name, (_, right, left) in _PARTS.items()}}
SCORED = (0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15, 8, 9)
MPII_ORDER: Tuple[int, ...] = tuple(range(16))
METER_UPDATES = (
    "update",
    "add",
    "add_batch",
    "process",
    "update_state",
    "accumulate",
    "feed",
    "step",
    "append",
    *("forward", "update_samples", "add_sample", "push", "collect", "record", "validation_step"),
)
METER_RESULTS = (
    *("compute", "compute_metrics", "evaluate", "result", "results", "get_result", "get_results", "summary"),
    *("summarize", "report", "get", "value", "accumulate", "finalize", "get_metrics", "print_results", "log"),
    *("get_value", "eval", "on_validation_epoch_end", "validation_epoch_end"),
)

_TOTAL_WORDS = {"total", "mean", "avg", "average", "overall", "pckh", "mpckh"}
_NEUTRAL_WORDS = {
    *_TOTAL_WORDS,
    "mpii",
    "val",
    "valid",
    "validation",
    "test",
    "at",
    "thr",
    "final",
    "is",
    "official",
}
_WEAK_WORDS = {"pck", "acc", "accuracy", "all", "score", "result", "results"}
_PICTURE = re.compile(r"\b(imgs?|images?|inputs?|inp|crops?|heatmaps?|hms?)$|^x (val\w*|test)$")
_PARTIAL = re.compile(r"vis|occl|\btra(in\w*)?\b|best")


@lru_cache(maxsize=4096)
def spaced(name: str) -> str:
    """`predJoints_2d` as `pred joints d`."""
    name = re.sub(r"(?i)pckh", " pckh ", name)
    return " ".join(re.findall(r"h5|[a-z]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower()))


@lru_cache(maxsize=4096)
def role_of(name: str) -> str:
    """What a parameter, attribute or key is for. Empty if its name does not tell."""
    return next((role for role, pattern in _ROLES.items() if re.search(pattern, spaced(name))), "")


@lru_cache(maxsize=4096)
def side_of(name: str) -> str:
    """Whether a name speaks of the predictions ("pred"), the labels ("gt") or neither."""
    words = spaced(name)
    if re.search(r"\bpred", words):
        return "pred"
    if re.search(_ROLES["gt"] + r"|\bour format|\bdetections mat", words):
        return "gt"
    if re.search(_ROLES["pred"], words):
        return "pred"
    return "gt" if re.search(r"\b(val|valid|validation|test|mpii)\b|head", words) else ""


def is_picture(name: str) -> bool:
    return bool(_PICTURE.search(spaced(name)))


@lru_cache(maxsize=4096)
def joint_named(name: str) -> Optional[int]:
    words = spaced(name)
    for pattern, right, left in _PARTS.values():
        for side, joint in (("r(ight)?", right), ("l(eft)?", left)):
            if re.search(rf"\b({side} ?{pattern}|{pattern} {side})\b", words):
                return joint
    return next((joint for joint, pattern in _MIDDLE.items() if re.search(rf"\b({pattern})\b", words)), None)


class JointNames(List[str]):
    """MPII's joints, in which any spelling of a name is found."""

    def index(self, name: Any, *bounds: Any) -> int:
        joint = 9 if name == "head" else joint_named(name)
        return super().index(name, *bounds) if joint is None else joint


class JointIds(Dict[str, int]):
    def __missing__(self, name: str) -> int:
        return JointNames(self).index(name)


def order_of(names: Sequence[str]) -> Optional[Tuple[int, ...]]:
    """MPII's id for each name, if the list has all 16. One may be misspelt. Others count as the pelvis."""
    joints = [9 if spaced(name) == "head" else joint_named(name) for name in names]
    unnamed = set(MPII_ORDER) - set(joints)
    if len(unnamed) > 1 or (unnamed and None not in joints):
        return None
    return tuple(min(unnamed, default=6) if joint is None else joint for joint in joints)


class Meaning(NamedTuple):
    output: str
    """`total`, a column, `joint.3`, `upper_body`, `auc`, or empty if the label does not tell."""
    threshold: float
    doubt: int
    """0 for a label that plainly names the output. Of two labels for one output, the plainer is read."""


@lru_cache(maxsize=4096)
def meaning_of(label: str) -> Meaning:
    words = spaced(label)
    thresholds = re.findall(r"(?<![\d.])0?\.\d+", label)
    columns: List[str] = [name for name, part in _PARTS.items() if re.search(rf"\b{part[0]}\b", words)]
    columns += re.findall(r"\bhead\b", words)
    joint = joint_named(label)
    others = set(words.split()) - _NEUTRAL_WORDS
    if joint is not None:
        output = f"joint.{joint}"
    elif re.search(r"\b(u|upper) ?body\b", words):
        output = "upper_body"
    elif "auc" in others:
        output = "auc"
    elif columns:
        output = columns[-1]
    else:
        output = "total" if set(words.split()) & (_TOTAL_WORDS | _WEAK_WORDS) else ""
    is_weak = not set(words.split()) & _TOTAL_WORDS
    doubt = 2 * bool(others - _WEAK_WORDS) + is_weak if output in ("total", "") else 0
    return Meaning(
        output, float(thresholds[-1]) if thresholds else 0.5, doubt + 4 * bool(_PARTIAL.search(words))
    )
