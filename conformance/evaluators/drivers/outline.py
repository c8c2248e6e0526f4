"""The functions, methods and script of a source file, with the words that each uses. Nothing is run."""

import ast
import re
from pathlib import Path
from typing import Any, Dict, FrozenSet, Iterator, List, NamedTuple, Sequence, Set, Tuple

from ..loading import python2
from ..loading.syntax import DEFINITIONS, IMPORTS, literal, top_level


class Code(NamedTuple):
    name: str
    """`function` or `Class.method`. Empty for a script."""
    line: int
    words: FrozenSet[str]
    """Its identifiers and texts, and those of whatever it uses in its own file."""
    parameters: Tuple[str, ...] = ()
    """Without `self`."""
    required: Tuple[str, ...] = ()
    parts: Sequence[ast.AST] = ()
    """Its own definition, and then those that it uses."""
    path: Path = Path()
    """Of a MATLAB file, whose name is that of its function."""

    @property
    def returns(self) -> List[ast.expr]:
        """What its own `return` statements give, from the first to the last."""
        own = (node for part in self.parts[:1] for node in ast.walk(part) if isinstance(node, ast.Return))
        return sorted((node.value for node in own if node.value), key=lambda each: each.lineno)

    def nodes(self, kind: Any) -> Iterator[Any]:
        return (node for part in self.parts for node in ast.walk(part) if isinstance(node, kind))


def outline(path: Path, source: bytes) -> List[Code]:
    """The script comes last. Raises SyntaxError."""
    if path.suffix == ".m":
        text = re.sub(r"(?m)^\s*%.*", "", source.decode("latin-1"))
        return [Code("", 1, frozenset(re.findall(r"\w+", text)), path=path)]
    tree = python2.parse(source, str(path))[0]
    definitions = _Definitions(tree)
    found = [definitions.code_of(name, node) for name, node in _functions(tree)]
    script = ast.parse("")
    script.body = [node for node in tree.body if not isinstance(node, DEFINITIONS + IMPORTS)]
    return [*found, Code("", script.body[0].lineno if script.body else 1, definitions.uses(script)[0])]


def _functions(tree: ast.Module) -> Iterator[Tuple[str, ast.FunctionDef]]:
    for node in top_level(tree):
        if isinstance(node, ast.FunctionDef):
            yield node.name, node
        for method in node.body if isinstance(node, ast.ClassDef) else ():
            if isinstance(method, ast.FunctionDef) and method.name != "__init__":
                yield f"{node.name}.{method.name}", method


class _Definitions:
    """What gives each name its meaning: a function, or an assignment to a global or to an attribute."""

    def __init__(self, tree: ast.Module) -> None:
        self._of: Dict[str, List[ast.AST]] = {}
        self._words: Dict[ast.AST, Set[str]] = {}
        at_top = set(top_level(tree))
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef) and node.name != "__init__":
                self._of.setdefault(node.name, []).append(node)
            targets = node.targets if isinstance(node, ast.Assign) else ()
            for target in (each for whole in targets for each in getattr(whole, "elts", [whole])):
                name = getattr(target, "id", "") if node in at_top else getattr(target, "attr", "")
                self._of.setdefault(name, []).append(node)
        self._of.pop("", None)

    def code_of(self, name: str, node: ast.FunctionDef) -> Code:
        words, parts = self.uses(node)
        positional = [each.arg for each in node.args.args if each.arg not in ("self", "cls")]
        required = positional[: len(positional) - len(node.args.defaults)]
        by_keyword = list(zip(node.args.kwonlyargs, node.args.kw_defaults))
        required += [each.arg for each, default in by_keyword if default is None]
        parameters = (*positional, *(each.arg for each, _ in by_keyword))
        return Code(name, node.lineno, words, parameters, tuple(required), tuple(parts))

    def uses(self, start: ast.AST) -> Tuple[FrozenSet[str], List[ast.AST]]:
        words: Set[str] = set()
        parts = [start]
        for part in parts:
            new = self._words_of(part) - words
            words |= new
            parts += [each for word in sorted(new) for each in self._of.get(word, ()) if each not in parts]
        return frozenset(words), parts

    def _words_of(self, part: ast.AST) -> Set[str]:
        if part not in self._words:
            found = (getattr(n, "id", None) or getattr(n, "attr", None) or literal(n) for n in ast.walk(part))
            self._words[part] = {word for word in found if isinstance(word, str)}
        return self._words[part]
