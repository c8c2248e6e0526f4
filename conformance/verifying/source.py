"""What the run's source shows where its variables do not: errors may be computed and summed in one line."""

import ast
from pathlib import Path

from conformance.verifying.scorings import Scoring


def meets_labels(scoring: Scoring) -> bool:
    """A subtraction in its file has the predictions' variable on one side, and the labels' on the other."""
    if not scoring.looks or scoring.gt is None:
        return False
    ours, theirs = (name.partition(".")[0] for name in (scoring.name, scoring.gt_name))
    return ours != theirs and any(
        (ours in left and theirs in right) or (theirs in left and ours in right)
        for left, right in _subtractions(scoring.looks[-1].file, scoring.looks[-1].time)
    )


def _subtractions(file: str, ran_at: float) -> list[tuple[set[str], set[str]]]:
    try:
        if Path(file).stat().st_mtime > ran_at:
            return []
        tree = ast.parse(Path(file).read_bytes())
    except (OSError, SyntaxError, ValueError):
        return []
    found = [each for each in ast.walk(tree) if isinstance(each, ast.BinOp) and isinstance(each.op, ast.Sub)]
    return [(_names(each.left), _names(each.right)) for each in found]


def _names(expression: ast.expr) -> set[str]:
    return {each.id for each in ast.walk(expression) if isinstance(each, ast.Name)}
