"""Which output a heading or a label names, in the words that logs and papers use."""

import re
from functools import lru_cache
from typing import NamedTuple

from conformance.answers import KEYS

_PARTS = {
    "head": "head hea hd",
    "shoulder": "shoulder shoulders sho shou shoul should shld shldr sh sld",
    "elbow": "elbow elbows elb elbo el",
    "wrist": "wrist wrists wri wris wrs wr",
    "hip": "hip hips",
    "knee": "knee knees kne kn",
    "ankle": "ankle ankles ank ankl",
    "upper_body": "ubody upperbody ub",
    "auc": "auc",
    "joints.upper_neck": "neck upperneck",
    "joints.head_top": "headtop top",
}
_PART_OF = {word: key for key, words in _PARTS.items() for word in words.split()}
_SIDES = {"l": "left", "left": "left", "r": "right", "right": "right"}
_METRICS = {"pckh", "pck", "mpck", "mpckh", "map"}
_TOTALS = {"ap", "total", "tot", "mean", "avg", "average", "overall", "all"}
_VAGUE = {"acc", "accuracy", "accuray", "score", "result", "performance", "perf", "metric"}
_NEUTRAL = {"is", "was", "of", "on", "val", "valid", "validation", "test", "mpii", "set", "joints", "people"}
MENTIONS = re.compile(
    r"pck|map|\bap|tot|mean|av[ge]|all|acc|score|result|perf|metric|@|auc|body|"
    r"hea|neck|top|sho|elb|wri|hip|kne|ank",
    re.IGNORECASE,
)
"""A line without any of these names no output."""
# The number is not offered as the official one of this run.
OTHER_CLAIM = re.compile(
    r"\b(visible|invisible|occluded|vis|train|training|running|batch|paper|reported|published|expected|target|"
    r"previous|prev|torso|subset|only|loss|time|err|error|std|delta|diff|difference|gain|improvement|lr)\b"
)
_PROCESS = re.compile(r"rank\W{0,2}\d+", re.IGNORECASE)  # Without a number, it is the right ankle.
_THRESHOLD = re.compile(
    r"(?:@|\bat\b|thr\w*|alpha|α|τ|(?<=pckh)|(?<=pck)|^mean(?= 0\.\d$))"  # noqa: RUF001
    r"[\s:=_(\[{-]*(\d?[._]\d+|\d\d(?![\d.]))(?<!\d{4})"
)


class Name(NamedTuple):
    key: str
    """One of `KEYS`, or empty."""
    threshold: float | None = None
    is_metric: bool = False
    """It says PCKh or AP, and not only such a word as Mean."""
    is_vague: bool = False


def words_of(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{3})(?=[A-Z])", " ", text).lower()
    return re.findall(r"[a-z]+", re.sub(r"(upper|head|u)[\s_.-]*(body|top|neck)", r"\1\2", spaced))


def threshold_in(text: str) -> float | None:
    """Of "PCKh@0.1", "pckh_0_5", "PCKh50" and the like."""
    if not (found := _THRESHOLD.search(text.lower())):
        return None
    digits = found[1].replace("_", ".")
    return float(digits) if "." in digits else int(digits) / (10 if digits[0] == "0" else 100)


@lru_cache(4096)
def name_of(label: str) -> Name:
    """The words just before a number count, so a log's prefix does no harm."""
    threshold, words = threshold_in(label), words_of(_PROCESS.sub("", label))
    is_metric = not _METRICS.isdisjoint(words)
    if OTHER_CLAIM.search(" ".join(_after_prefix(words))):
        return Name("", threshold)
    passed = _NEUTRAL | _METRICS | _TOTALS | _VAGUE | {"at", "h"}
    *before, last = ["", *(word for word in words if word not in passed)]
    if part := _part(before[-1] if before else "", last):
        return Name(part, threshold, is_metric)
    if last in ("pelvis", "thorax") or last in _SIDES:
        return Name("", threshold)
    ending = [word for word in words if word not in _NEUTRAL][-1:]
    if is_metric or _TOTALS.intersection(ending) or (threshold is not None and not words):
        return Name("total", threshold, is_metric)
    return Name("total" if _VAGUE.intersection(ending) else "", threshold, is_vague=True)


def key_at(name: Name, row_threshold: float | None) -> str:
    """At other thresholds than 0.5 the toolkit has only a Total."""
    threshold = row_threshold if name.threshold is None else name.threshold
    if threshold in (None, 0.5) or name.key == "auc":
        return name.key
    key = f"at.{threshold:g}"
    return key if name.key == "total" and key in KEYS else ""


def _after_prefix(words: list[str]) -> list[str]:
    """A logger's prefix, such as "train.py INFO", says nothing of the number."""
    ends = [place for place, word in enumerate(words) if word in ("info", "debug", "warning", "py")]
    return words[ends[-1] + 1 :] if ends else words


def _part(before: str, word: str) -> str:
    if word not in _PART_OF and word[:1] in _SIDES:
        before, word = word[0], word[1:]
    part = _PART_OF.get(word, "")
    sided = f"joints.{_SIDES.get(before)}_{part}"
    return sided if sided in KEYS else part
