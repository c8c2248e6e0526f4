"""The glue file that is printed when a scorer cannot be called, for its user to finish."""

from pathlib import Path

from conformance.evaluators.discovery import Candidate
from conformance.evaluators.discovery.python_files import parameters_of
from conformance.evaluators.worker.repository import python2
from conformance.evaluators.worker.repository.vocabulary import role_of

_GUESSES = {
    "gt": "labels",
    "pred": "pred",
    "mask": "annotated",
    "missing": "~annotated",
    "head_box": "head_box",
    "head_size": "glue.head_sizes(head_box)",
    "threshold": "0.5",
}
_TEMPLATE = """\
To finish by hand, save this as mpii_glue.py, fill in each ..., and run `mpii check mpii_glue.py:single`.

from conformance import glue

scorer = glue.load({file!r}{name})

def single(gt, pred, head_box):
    # gt, pred = glue.zero_based(gt, pred)  # If it adds 1 to the predictions.
    labels, annotated = glue.masked(gt)
    with glue.labels_at("annot/gt_valid.mat", gt, head_box):  # If it reads the labels from a file.
        result = scorer({arguments})  # If it prints: glue.printed(scorer, ...)
    return glue.read_table(result, fractions=False)"""


def glue_for(root: Path, scorer: Candidate) -> list[str]:
    """Its lines. There are none for MATLAB, or for the multi-person task."""
    path = root / scorer.file
    if scorer.kind != "scorer" or path.suffix != ".py":
        return []
    parameters = parameters_of(python2.parse(path.read_bytes(), str(path))[0], scorer.name) or []
    arguments = [
        f"{each}={_GUESSES.get(role_of(each), '...')}" for each in parameters if each not in ("self", "cls")
    ]
    name = f", {scorer.name!r}" if scorer.name else ""
    return _TEMPLATE.format(file=str(path), name=name, arguments=", ".join(arguments)).splitlines()
