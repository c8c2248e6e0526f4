"""A scorer in a checkout, as something that answers."""

from pathlib import Path
from typing import Any, Dict, List

from ..deadline import time_limit
from ..subject import Array, CannotStart, Subject
from . import survey
from .binding import bind
from .calibration import Scorer, Trial
from .calling import PythonScorer
from .matlab import MatlabScorer
from .probes import Scene, perfect
from .stand_ins import tolerating


def load(root: Path, path: Path, name: str) -> Subject:
    """`name` is `function` or `Class.method`, or empty for a script. Raises CannotStart without a proof."""
    try:
        scorer: Scorer = MatlabScorer(root, path) if path.suffix == ".m" else PythonScorer(root, path, name)
    except SyntaxError as error:
        raise CannotStart(f"{path.name} has a syntax error in line {error.lineno}: {error.msg}") from None
    trial = bind(scorer, root, survey.scoring_text(root, path))
    decimals = trial.outputs.decimals()

    def score(gt: Array, pred: Array, head_box: Array) -> Dict[str, Any]:
        return trial.outputs.result(trial.run(Scene(gt, pred, head_box)))

    cautions = _cautions(trial)
    trial.run(perfect())
    supplied = ["C1"] if "head size" in trial.feed.facts else []
    return Subject("single", score, decimals, notes=[*_notes(trial, decimals), *cautions], supplied=supplied)


def _cautions(trial: Trial) -> List[str]:
    """What a reader needs to know in order to weigh the failures."""
    cautions = []
    if "labels as arrays" in trial.feed.facts and {6, 7} <= trial.outputs.main[0].moved_by:
        cautions.append(
            "We give it all 16 joints. If its caller leaves out pelvis and thorax, write glue that does too."
        )
    alone = 0.0
    with tolerating(), time_limit():
        alone = trial.outputs.level(Scene(*(each[:1] for each in perfect())))
    if not 97 < alone < 101:
        cautions.append("It cannot score one person alone, so the many cases that have only one person fail.")
    return cautions


def _notes(trial: Trial, decimals: Any) -> List[str]:
    outputs = trial.outputs
    unit = "fractions" if outputs.main[0].factor == 100 else "percentages"
    conventions = [*trial.conventions, f"results as {unit}"]
    conventions += [] if decimals is None else [f"a precision of {10.0**-decimals:.{decimals}f} points"]
    notes = [
        f"How it is called: {'; '.join(trial.feed.remarks.values())}.",
        f"Its conventions, which are not faults: {'; '.join(conventions)}.",
    ]
    if "total" in outputs.named:
        others = ", ".join(map(str, outputs.rivals[:3]))
        notes.append(
            f"Total is {outputs.named['total'].slot}."
            + f" Other totals differ from it, and are not judged: {others}." * bool(others)
        )
    if "head size" in trial.feed.facts:
        notes.append(
            "We supply the head sizes, so the way in which the project computes them is not checked."
        )
    return notes
