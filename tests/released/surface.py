"""The public surface, as a set of facts, read only through the packages' exports and the command.

`python tests/released/surface.py`, run with a release installed, prints the facts that pin that release.
"""

import dataclasses
import hashlib
import importlib
import inspect
import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
RULES = [f"{letter}{n}" for letter, count in {"C": 7, "S": 11, "M": 11}.items() for n in range(1, count + 1)]
GT, FIRST, SECOND = (f"examples/sample/{name}" for name in ("release.mat", "baseline.npy", "improved.npy"))
GROUPS = ["--task", "multi", "--groups", "examples/sample/groups.mat"]
JSON_COMMANDS = {
    "check": [
        *("check", "examples/flawed_evaluator.py:pckh", "--data", GT, FIRST, SECOND),
        *("--baseline", "tests/check/stored/baseline-1.json"),
    ],
    "score": ["score", GT, FIRST, SECOND, "--by", "visibility", "--bootstrap"],
    "score pcp": ["score", GT, FIRST, "--metric", "pcp"],
    "score multi": ["score", GT, "examples/sample/pruned.json", *GROUPS],
    "quirks": ["quirks"],
    "rule": ["quirks", "M6"],
    "deviation": ["quirks", "head-factor"],
}


def python(*arguments):
    result = subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, encoding="utf-8")
    assert result.returncode in (0, 1), result.stderr
    assert result.stdout, result.stderr
    return result.stdout


def cold_mpii(*arguments):
    return python("-m", "conformance", *arguments)


def signatures(_):
    for package in map(importlib.import_module, ("mpii_ref", "matlab_eval", "conformance")):
        for name in package.__all__:
            yield from _described(f"{package.__name__}.{name}", getattr(package, name))


def _described(name, value):
    yield name
    if inspect.isclass(value) and issubclass(value, Exception):
        yield from (f"{name} is a {base.__name__}" for base in value.__mro__[1:-3])
    elif callable(value):
        parameters = inspect.signature(value).parameters.values()
        # A new required parameter would break callers, so the whole list of them is one fact.
        yield f"{name} requires {[each.name for each in parameters if each.default is each.empty]}"
        for place, each in enumerate(parameters):
            where = "keyword" if each.kind is each.KEYWORD_ONLY else f"{each.kind.description} {place}"
            default = "" if each.default is each.empty else f" = {each.default!r}"
            yield f"{name}({each.name}{default}): {where}"
    if inspect.isclass(value):
        if dataclasses.is_dataclass(value):
            yield from (f"{name}.{field.name}" for field in dataclasses.fields(value))
        for method, function in inspect.getmembers(value, inspect.isfunction):
            if not method.startswith("_") or method in ("__enter__", "__exit__"):
                yield from _described(f"{name}.{method}", function)


def options(mpii):
    for command in ("", "check", "score", "submit", "quirks", "fuzz", "toolkit", "record"):
        text = mpii(*command.split(), "--help")
        for flag, value in re.findall(r"^  (--[\w-]+)(?: (\S+))?", text, re.M):
            yield f"mpii {command} {flag} {'takes a value' if value else 'is a switch'}"
            for choice in re.findall(r"[\w-]+", value) if "|" in value else ():
                yield f"mpii {command} {flag} {choice}"
        for name in re.findall(r"^  (\w+)  ", text.partition("\nCommands:")[2], re.M):
            yield f"mpii {command} {name}"
        if command == "check":
            names = re.search(r"built-in\s+name:(.*?)\.", re.sub(r"(?<=-)\s+", "", text), re.S)[1]
            yield from (f"mpii check {name}" for name in re.findall(r"[\w-]+", names))


def fields(mpii):
    for name, arguments in JSON_COMMANDS.items():
        yield from (f"{name}: {path}" for path in _paths(json.loads(mpii(*arguments, "--json"))))
    header = mpii("score", GT, FIRST, "--format", "csv").splitlines()[0]
    yield from (f"csv column {place}: {name}" for place, name in enumerate(header.split(",")))


def _paths(value):
    if isinstance(value, dict):
        return {f"{key}.{path}".rstrip(".") for key, part in value.items() for path in _paths(part)}
    return set().union({""}, *map(_paths, value)) if isinstance(value, list) else {""}


def ids(mpii):
    each_rule = f"""
import sys, runpy
for rule in {RULES}:
    sys.argv[1:] = "quirks", rule, "--json"
    try: runpy.run_module("conformance", run_name="__main__")
    except SystemExit: print("\\0")
"""
    for text in python("-c", each_rule).split("\0")[:-1]:
        (rule,) = json.loads(text)
        yield f"rule {rule['id']}"
        yield from (f"deviation {id_}" for id_ in rule["deviations"])
    yield from (f"quirk {quirk['id']}" for quirk in json.loads(mpii("quirks", "--json")))
    for case in json.loads(mpii("quirks", "*/*"))["cases"]:
        kept = [case.get(key) for key in ("task", "tier", "people", "groups", "files", "expected")]
        yield f"case {case['id']} {hashlib.sha256(json.dumps(kept).encode()).hexdigest()[:10]}"


PARTS = {part.__name__: part for part in (signatures, options, fields, ids)}

if __name__ == "__main__":
    print(json.dumps({name: sorted(set(part(cold_mpii))) for name, part in PARTS.items()}, indent=0))
