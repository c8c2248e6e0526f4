"""No module is in an import circle, whether with its siblings or with its own package."""

import ast
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[1]


def imported(path, package, modules):
    """Wherever the import stands, so also in a function or under TYPE_CHECKING."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (name if (name := f"{base}.{alias.name}") in modules else base for alias in node.names)


def circle(root, *packages):
    modules = {
        ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__"): path
        for package in packages
        for path in (root / package).rglob("*.py")
    }
    graph = {
        name: set(imported(path, ".".join(path.relative_to(root).parent.parts), modules))
        for name, path in modules.items()
    }
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def test_the_three_packages_have_none():
    assert circle(ROOT, "mpii_ref", "matlab_eval", "conformance") == []


def test_a_hidden_circle_is_found(tmp_path):
    (tmp_path / "top").mkdir()
    (tmp_path / "top/__init__.py").write_text("def thing():\n    import top.first")
    (tmp_path / "top/first.py").write_text("if TYPE_CHECKING:\n    from . import second")
    (tmp_path / "top/second.py").write_text("from top import thing")
    assert set(circle(tmp_path, "top")) == {"top", "top.first", "top.second"}
