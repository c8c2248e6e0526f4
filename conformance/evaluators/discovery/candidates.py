"""How likely a piece of code is to be the MPII scorer, by the words that it uses."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from conformance.evaluators.worker.repository.vocabulary import spaced

Kind = Literal["scorer", "function", "adapter", "toolkit", "other_pck", "other_data", "heatmaps", "proxy"]
RUNNABLE = ("scorer", "function", "adapter", "toolkit")

HEAD = r"head_?(b?box|size|len|rect|seg|diag|norm|scale|bias|corner|factor|xy[wx]|[xy][12]|wh\b|hw\b)"
HEAD += "|sc_bias|b?box_head"
HEATMAPS = r"heatmap|get_?(max_)?preds|\bhms?\b"
_POSES = (
    rf"pck|mpii|{HEATMAPS}|joint|jnt|key_?point|kpt|kps|(?<!trans)pose|head_?(b?box|size|len|rect|diag)|ankle"
)
_LABEL_FILE = r"pos_gt_src|headboxes_src"
_RUNS_A_NETWORK = (
    r"\b(cuda|backward|load_state_dict|load_weights|predict|infer\w*|dataloader|no_grad"
    r"|gpuarray|vl_\w+|caffe)\b"
)
_OTHER_DATA = re.compile(
    r"\b((hm?|human) ?m|mpi inf|coco\w*|jhmdb|posetrack|lsp|hand|face|trb\w*|panoptic|crowdpose|aic)\b"
)


@dataclass(frozen=True)
class Candidate:
    file: PurePosixPath
    """From the top of the checkout."""
    name: str
    """`function` or `Class.method`. Empty for a script."""
    line: int
    kind: Kind
    likelihood: float = 0
    adapter: str = ""
    adds: str = ""
    """What a scorer's caller adds to the metric: `averaging`, `options` or nothing."""
    trains: bool = False
    callers: tuple["Candidate", ...] = ()

    def __str__(self) -> str:
        what = self.name or ("the copy of the toolkit" if self.kind == "toolkit" else "the script")
        return f"{what} ({self.file}, line {self.line})"

    @property
    def selector(self) -> str:
        return f"{self.file}:{self.name}" if self.name else str(self.file)


@dataclass(frozen=True)
class Code:
    """A function or a script, together with all that it calls in its own file."""

    name: str
    line: int
    words: str
    """Its identifiers and short texts, in lower case."""
    measures: bool
    """It compares a distance with something."""
    delegates: bool = False
    """It leaves the PCK, or the lengths for it, to a function of another file."""


def names_other_data(name: str) -> bool:
    return bool(_OTHER_DATA.search(spaced(name)))


def candidate_of(file: PurePosixPath, code: Code) -> Candidate | None:
    title, place = code.name.lower(), str(file).lower()

    def says(pattern: str) -> bool:
        return bool(re.search(pattern, code.words))

    is_named = bool(re.search(r"pck|eval|acc|score|metric|measure|hits|correct|report|valid", title))
    if not (code.measures or code.delegates) or not (is_named or says(r"pred|estimat|pck|\best\b")):
        return None
    if not says(_POSES) and not re.search(_POSES, title + place):
        return None  # Detectors have heads and boxes too.
    if says("attention|attn|hidden_|qkv") and not says("pck") and "pck" not in title:
        return None  # And so do transformers.
    is_pckh = says("pckh") or "pckh" in title + file.stem.lower()
    if says(HEATMAPS) and says(r"max|get_?preds") and not says(_LABEL_FILE) and is_named and _decodes(code):
        return Candidate(file, code.name, code.line, "heatmaps" if says(HEAD) else "proxy", len(code.words))
    owner = f"{file} {code.name.rpartition('.')[0]}"
    is_mpii = bool(re.search(r"mpii(?!nf)", place + title))
    if names_other_data(owner) and (not is_mpii or "trb" in owner.lower()):
        return None
    has_head = says(HEAD) or (says(r"\bheads?\b") and says(r"\b0\.6\b|\bjoints\b") and code.measures)
    if not (has_head or is_pckh or (is_named and (is_mpii or (says(r"\bhead\b") and says("mpii|thorax"))))):
        return (
            Candidate(file, code.name, code.line, "other_pck") if "pck" in title and code.measures else None
        )
    has_columns = all(map(says, ("sho", "elb", "wri", "ank")))
    signs = [
        (4, says(_LABEL_FILE) and (is_mpii or has_columns or says("mpii"))),
        (3, has_head),
        (1, is_pckh),
        (2, "pckh" in title + file.stem.lower()),
        (2, is_mpii or says("mpii")),
        (2, "mpii" in title),
        (-3, not code.name and not says(r"print|log|write|disp")),
        (2, has_columns),
        (2, code.measures),
        (1, is_named or (not code.name and bool(re.search("eval|pck|score|test", file.stem.lower())))),
        (0.5, "mpii" in spaced(file.stem).split()),
        (0.5, title.rpartition(".")[2] == "evaluate"),
        (-0.5, says(r"\b(cpu|detach)\b")),
        (-1, bool(re.search("(per|each|by)_?joint", title))),
        (-3, not (is_mpii or has_columns or says("mpii")) and "dataset" in place + title.rpartition(".")[0]),
        (-1, file.suffix == ".m"),
        (-1, title.rpartition(".")[2].startswith("_") and not title.endswith("__")),
        (-2, names_other_data(title)),
        (-5, says(_RUNS_A_NETWORK)),
        (
            -6,
            bool(
                re.search(
                    r"(^|/)(tests|third_?party|old|backup|deprecated)/|(^|\.)test_", f"{place} .{title}"
                )
            ),
        ),
    ]
    # Of equals, a caller goes before its helper, since it may change the result.
    likelihood = sum(weight for weight, holds in signs if holds) + min(len(code.words) / 1e5, 0.1)
    return Candidate(file, code.name, code.line, "scorer", likelihood)


def _decodes(code: Code) -> bool:
    """It finds peaks itself, as opposed to merely mentioning heatmaps."""
    return bool(re.search(r"argmax|get_?(max_)?preds|unravel_index", code.words)) or not re.search(
        HEAD, code.words
    )
