"""Finding entries by the words that a user would try."""

import re

from conformance.deviations import CATALOGUE
from conformance.spec.quirks import QUIRKS
from conformance.spec.rules import RULES

# What users call these, in other words than the entry's own.
_KEYWORDS = {
    "at-next-threshold": "Mean@0.1 PCKh@0.1 PCK@0.1 0.11 pckAll HRNet SimpleBaseline",
    "head-column": "head column upper neck top",
    "head-top-only": "head column upper neck score low HRNet SimpleBaseline mmpose mmeval ViTPose",
    "fixed-normaliser": "heatmap train accuracy acc",
    "sc-bias": "PCKh@0.5 SC_BIAS 0.6 head size box bbox headbox headsize normalise length scale",
    "pooled-total": "Mean total average weighted overall UBody",
    "occluded-joints": "occluded occlusion visible invisible visibility hidden vis is_visible joints_vis",
    "fourteen-joints": "pelvis thorax 14 16 joints keypoints",
    "raw-coordinates": "0-based 1-based zero-based one-based origin pixel offset off index",
    "joint-permutation": "joint keypoint order left right flip swap mirror",
    "missing-predictions": "missing prediction undetected",
    "on-the-threshold": "threshold less than equal strict boundary",
    "curve-and-area": "AUC curve",
    "separated-people": "single_person test validation set split",
    "ap-area": "AP mAP average precision recall interpolation",
    "tied-scores": "confidence score sort",
    "no-pcpm": "PCK PCP PDJ OKS",
    "no-second-choice": "matching assignment greedy",
    "last-batch-wrapped": "distributed DDP GPU sampler padding",
}
# Each entry's title, and the rest of its text. Among equal matches, the earlier comes first.
TEXTS = {
    **{id_: (each.title, f"{each.toolkit} {each.papers}") for id_, each in QUIRKS.items()},
    **{id_: (each.title, each.statement) for id_, each in RULES.items()},
    **{id_: (each.example().sentence, each.fix) for id_, each in CATALOGUE.items()},
}
_FILLERS = "a an and are by do does for how i in is it my of on or the to too what which why with"
_MOST = 8


def _stems(text: str) -> set[str]:
    words = set(re.findall(r"[a-z]+|\d+(?:\.\d+)?", text.lower().replace("iz", "is"))) - set(_FILLERS.split())
    return {re.sub(r"(?<=..)(ation|ing|er|ed|e|)s?$", "", word) for word in words}


def search(query: str) -> list[str]:
    """The ids of the entries that have most of the words, best first. An id finds itself first."""
    name, wanted, ranks = query.strip().lower().replace("_", "-"), _stems(query), {}
    if not name.isalpha() and (exact := [id_ for id_ in TEXTS if id_.lower() == name]):
        return exact
    for id_, (title, body) in TEXTS.items():
        keywords = wanted & _stems(_KEYWORDS.get(id_, ""))
        heading = keywords | wanted & _stems(f"{id_} {title}")
        found = heading | wanted & _stems(body)
        if 2 * len(found) > len(wanted):
            ranks[id_] = id_ == name, len(found), len(keywords), len(heading)
    return sorted(ranks, key=ranks.__getitem__, reverse=True)[:_MOST]
