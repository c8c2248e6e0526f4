import os
import shlex
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from conformance.evaluators import BUILTINS
from conformance.evaluators.builtin import variable
from conformance.evaluators.interface import Launch
from conformance.evaluators.opening import open_evaluator
from tests.evaluators.scenes import ask, mixed_scene, people


@pytest.fixture(scope="module")
def evaluator(request):
    """The built-in evaluator that the test names. Only mmeval needs no environment variable."""
    name = request.param
    variables = [variable("source", name), variable("python", name)]
    if name != "mmeval" and not any(map(os.environ.get, variables)):
        pytest.skip(f"no {name}: set {' or '.join(variables[: 1 + bool(BUILTINS[name].requirement)])}")
    with open_evaluator(name, Launch(timeout=300)) as opened:
        yield opened


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write source code into the current folder, which is a fresh one with an awkward name."""
    folder = tmp_path / 'it\'s a "földer" 姿'
    folder.mkdir()
    monkeypatch.chdir(folder)

    def write_file(name, source):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(source), encoding="utf-8")
        return path

    return write_file


@pytest.fixture
def program(write):
    """The command for a Python program that prints `greeting`, then runs `body` on each `request`."""

    def command(body, **greeting):
        greeting = {"protocol": 1, "name": "program", "tasks": ["single"], **greeting}
        lines = [
            "import json, os, sys, time",
            "def refuse(word): raise ValueError(word)",
            "def reply(result): print(json.dumps({'id': request['id'], 'result': result}), flush=True)",
            f"print(json.dumps({greeting!r}), flush=True)",
            "for line in sys.stdin:",
            "    request = json.loads(line, parse_constant=refuse)",
            *(f"    {line}" for line in dedent(body).splitlines()),
        ]
        return shlex.join([sys.executable, str(write("program.py", "\n".join(lines)))])

    return command


@pytest.fixture
def total(write):
    """The Total of `mixed_scene` by the repository of these files, and the notes of its report."""

    def score(files, spec="repo", **launch):
        for name, source in files.items():
            write(f"repo/{name}", source)
        before = {path: path.stat().st_mtime_ns for path in Path.cwd().rglob("*")}
        with open_evaluator(spec, Launch(**launch)) as evaluator:
            ask(evaluator, people(3))  # Nothing of an earlier scene may stay.
            answer = ask(evaluator, mixed_scene())
        assert {path: path.stat().st_mtime_ns for path in Path.cwd().rglob("*")} == before
        return answer["total"], " ".join(evaluator.identity.notes)

    return score
