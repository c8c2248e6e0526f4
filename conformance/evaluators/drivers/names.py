"""What the name of a parameter, an attribute or a setting says that it is for."""

import re
from functools import lru_cache
from typing import Iterable, List

_PREDICTIONS = r"\b(pred\w*|outputs?|outs?|results?|dets?|est|estimat\w+|y?hat)\b"
_FILE = r"(path|file|filename|fname|\bmat)( name)?$"
_ROLES = {
    "config": r"\b(cfg|config|conf|opts?|options|args|params|hparams|settings)$",
    "pred_file": rf"\b(pred|result|det)\w*( \w+)? ?{_FILE}",
    "folder": r"(dir|directory|folder|root|prefix)$|^(data|dataset|save|out|output|root) ?path$",
    "file": _FILE,
    "joint_count": r"^(n|num|number of) ?(joints|keypoints|kpts)$|^joints? num$",
    "head_box": r"\bhead ?(b?box|rect)(e?s)?$|\bb?box(es)? head$",
    "head_size": r"\bhead ?(size|len|length)s?$",
    "normalizer": r"^(norm|normali[sz](e|er|ing))s?$",
    "threshold": r"^(pckh? )?(thr|thre|thresh|thres|threshold|alpha)$",
    "mask": r"\b(vis|visible|visibility|valid|masks?|annotated)$",
    "split": r"\b(set|split|subset|phase)( name)?$",
    "switch": r"^is train|^(debug|verbose|save|show|plot)\b",
    "name": r"\b(name|tag|title|dataset)$",
    "epoch": r"\b(epoch|step|rank)$",
    "logger": r"\blogger$",
    "pred": _PREDICTIONS,
    "gt": r"\b(gts?|ground ?truths?|truths?|true|targets?|labels?)\b",
    "points": r"\b(joints|key ?points|kpts|kps|coords|poses?)$",
}
"""The first that fits the name's words counts."""


def spaced(name: str) -> str:
    """`predJoints_2d` as `pred joints d`."""
    name = re.sub(r"(?i)pckh", " pckh ", name)
    return " ".join(re.findall(r"[a-z]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower()))


@lru_cache(maxsize=None)
def role_of(name: str) -> str:
    """Empty if the name does not tell."""
    return next((role for role, pattern in _ROLES.items() if re.search(pattern, spaced(name))), "")


def with_role(names: Iterable[str], *roles: str) -> List[str]:
    return [name for name in names if role_of(name) in roles]
