"""What the run's source shows where its variables do not: errors may be computed and summed in one line."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from conformance.verifying.record import Look
from conformance.verifying.scorings import Scoring


def meets_labels(scoring: Scoring) -> bool:
    """Its function subtracts the predictions' variable and the labels' from one another."""
    if not scoring.looks or scoring.gt is None:
        return False
    ours, theirs = (name.partition(".")[0] for name in (scoring.name, scoring.gt_name))
    return ours != theirs and any(
        (ours in left and theirs in right) or (theirs in left and ours in right)
        for left, right in _subtractions(scoring.looks[-1])
    )


def _subtractions(look: Look) -> list[tuple[set[str], set[str]]]:
    try:
        if Path(look.file).stat().st_mtime > look.time:
            return []
        return _subtractions_in(Path(look.file).read_bytes(), look.function)
    except (OSError, SyntaxError, ValueError):
        return []


@lru_cache
def _subtractions_in(source: bytes, function: str) -> list[tuple[set[str], set[str]]]:
    return [
        (_names(node.left), _names(node.right))
        for owner, node in _nodes(ast.parse(source), "<module>")
        if owner == function and isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub)
    ]


def _nodes(node: ast.AST, function: str) -> Iterator[tuple[str, ast.AST]]:
    """Each with the name of the function that it stands in."""
    yield function, node
    for child in ast.iter_child_nodes(node):
        yield from _nodes(child, node.name if isinstance(node, ast.FunctionDef) else function)


def _names(expression: ast.expr) -> set[str]:
    return {each.id for each in ast.walk(expression) if isinstance(each, ast.Name)}
