import json
from pathlib import Path

import pytest

from conformance.answers import parse_reply
from conformance.cases.scene import SingleScene
from conformance.evaluators.interface import Identity
from tests.plain_evaluator import single

ROOT = Path(__file__).parents[2]


class InProcess:
    """The plain example, with its result passed through `alter(result, scene)`."""

    def __init__(self, alter=lambda result, scene: result, name="mine", **declared):
        self.identity, self._alter = Identity(name, ("single",), **declared), alter

    def ask(self, scenes):
        for scene in scenes:
            assert isinstance(scene, SingleScene)
            altered = self._alter(single(scene.gt, scene.pred, scene.head_box), scene)
            yield parse_reply(altered) if isinstance(altered, dict | float | None) else altered


@pytest.fixture
def check_json(mpii):
    """The exit status, and the reports as strict JSON."""

    def refuse(word):
        raise ValueError(word)

    def run(*arguments, cwd=ROOT):
        result = mpii("check", *arguments, "--json", cwd=cwd)
        assert result.returncode in (0, 1), result.stderr
        return result.returncode, json.loads(result.stdout, parse_constant=refuse)

    return run
