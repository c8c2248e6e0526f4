"""A scorer that reads its labels with `mpii_ref`."""

from types import SimpleNamespace
from typing import Any

from .calling import Caller
from .family import Family
from .files import readers_of, takes_predictions
from .layouts import Array, head_sizes
from .names import with_role
from .outline import Code
from .settings import PREDICTION_FILE


def recognises(code: Code) -> bool:
    reads_labels = not code.words.isdisjoint({"read_truth", "read_people"})
    return reads_labels and not code.words.isdisjoint({"pckh", "PCKhMeter"}) and takes_predictions(code)


def score(caller: Caller, gt: Array, pred: Array, head_box: Array) -> Any:
    caller.note("In place of its label file, mpii_ref's readers give it each case.")
    parameters = with_role(caller.code.parameters, "pred", "points")
    # There is no `occluded`: a case does not say it, so a scorer that asks gets no verdict.
    truth = {"gt": gt, "head_box": head_box, "head_size": head_sizes(head_box)}
    replaced = readers_of({"preds": pred}, predictions=not parameters)
    replaced["mpii_ref.read_truth"] = lambda *path, **options: SimpleNamespace(**truth)
    replaced["mpii_ref.read_people"] = lambda *paths, origin=1, **options: SimpleNamespace(
        **truth, pred=pred + (1 - origin)
    )
    given = {parameters[0]: pred} if parameters else {"pred_file": PREDICTION_FILE}
    return caller.result({"gt": PREDICTION_FILE, **given}, replaced)


FAMILY = Family("reference", b"mpii_ref", recognises, score, reads_labels=True)
