"""What the user is told when a checkout gets no verdict."""

from pathlib import Path

from conformance.evaluators.drivers.names import role_of
from conformance.evaluators.finding import Scorer
from mpii_ref import InputError
from mpii_ref.errors import printable

_VERIFY = "To judge the number that it prints, put `mpii verify --` before its evaluation command."
_GUESSES = {"gt": "labels", "pred": "pred", "mask": "annotated", "threshold": "0.5", "head_box": "head_box"}
_GUESSES["head_size"] = "glue.head_sizes(head_box)"
_GLUE = """\
To check its arithmetic, save this glue as mpii_glue.py, finish it, and run `mpii check mpii_glue.py:single`.

from conformance import glue

scorer = glue.load({file!r}{name})

def single(gt, pred, head_box):
    # gt, pred = glue.zero_based(gt, pred)  # If it adds 1 to the predictions.
    labels, annotated = glue.masked(gt)
    with glue.labels_at("annot/gt_valid.mat", gt, head_box):  # If it reads the labels from a file.
        result = scorer({arguments})  # If it prints: glue.printed(scorer, ...)
    return glue.read_table(result, fractions=False)"""


class Declined(InputError):
    """There is no verdict on a checkout. That says nothing against its code."""

    scorer: Scorer | None = None
    """The likeliest that was found. It has a family if it was called, and failed the proof."""


def declined(lines: list[str], root: Path, scorer: Scorer | None) -> Declined:
    error = Declined("\n".join(map(printable, [*lines, _VERIFY, *_glue_for(root, scorer)])))
    error.scorer = scorer
    return error


def _glue_for(root: Path, scorer: Scorer | None) -> list[str]:
    if not scorer or scorer.file.suffix != ".py" or (scorer.family and scorer.family.task == "multi"):
        return ["To check a scorer's arithmetic, write a few lines of glue: see docs/repositories.md."]
    arguments = ", ".join(f"{each}={_GUESSES.get(role_of(each), '...')}" for each in scorer.code.required)
    name = f", {scorer.code.name!r}" if scorer.code.name else ""
    return _GLUE.format(file=str(root / scorer.file), name=name, arguments=arguments).splitlines()
