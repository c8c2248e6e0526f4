"""`--exec`: programs that speak the protocol well, sloppily, or not at all."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from conformance.cases.scene import MultiScene, as_files
from conformance.evaluators.interface import Identity, Launch
from conformance.evaluators.opening import open_command
from mpii_ref import InputError
from tests.evaluators.scenes import ask, group, people, real_people, values

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_greeting_becomes_the_identity(program):
    command = program("pass", version="2", tasks=["single", "multi"], decimals=1, exact=True)
    with open_command(command, Launch()) as evaluator:
        assert evaluator.identity == Identity("program", ("single", "multi"), "2", decimals=1)
    with open_command(command, Launch(task="multi")) as evaluator:
        assert evaluator.identity.tasks == ("multi",)


def test_a_request_is_strict_json_and_holds_only_inputs(program):
    scene = people(1)
    scene.head_box[0] = [np.nan, np.inf, -np.inf, 0.1]
    echo = program("print(json.dumps({'id': request['id'], 'error': line}), flush=True)")
    with open_command(echo, Launch()) as evaluator:
        (reply,) = evaluator.ask([scene])
    assert json.loads(reply.message) == {
        "id": 1,
        "task": "single",
        "gt": scene.gt.tolist(),
        "pred": scene.pred.tolist(),
        "head_box": [[None, "Infinity", "-Infinity", 0.1]],
    }


def test_a_reader_of_files_gets_every_scene_as_files(program):
    body = """
        from scipy.io import loadmat
        files = {name: loadmat(path)[name] for name, path in request["files"].items()}
        reply({"total": files["pred"].size, "auc": len(files)})
    """
    scenes = [as_files(people(5)), MultiScene([group(), group()])]
    with open_command(program(body, tasks=["single", "multi"], reads_files=True), Launch()) as evaluator:
        assert list(map(values, evaluator.ask(scenes))) == [{"total": 5, "auc": 3}, {"total": 2, "auc": 4}]


def test_printing_between_replies_is_skipped(program):
    body = """
        print('{"level": "info"}\\n{not json}\\n[1]')
        print('{"id": "job-7", "message": "a log line"}\\nstored {"result": 3} and went on')
        print("50%...", end="")
        reply({"total": 7, "auc": float("nan")})
    """
    with open_command(program(body), Launch()) as evaluator:
        assert ask(evaluator, people()) == pytest.approx({"total": 7, "auc": np.nan}, nan_ok=True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"id": 1, "error": "no people"}', "no people"),
        ('{"id": 1}', 'neither "result" nor "error"'),
        ('{"id": 9, "result": 1}', "replied with id 9 to the request with id 1"),
        ('{"result": 1}', "replied with id None"),
        ('{"id": 1, "result": nan}', "not JSON"),
        ('{"id": 1, "result": "good"}', "must be a number"),
        ('{"id": 1, "result": ' + "[" * 5000, "not JSON"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_reply_costs_one_case(program, line, message):
    with open_command(program(f"reply(1) if request['gt'] else print({line!r}, flush=True)"), Launch()) as it:
        bad, good = it.ask([people(0), people()])
    assert bad.outcome == "crash"
    assert message in bad.message
    assert values(good) == {"total": 1}


@pytest.mark.parametrize(
    ("greeting", "message"),
    [
        ({"protocol": 2}, "speaks protocol 2, but this suite speaks 1"),
        ({"tasks": ["both"]}, "greeting does not follow .*tasks"),
        ({"decimals": -1}, "greeting does not follow .*decimals"),
        ({"error": "no licence"}, "cannot start: no licence"),
        ({"tasks": ["multi"]}, "scores the multi task only"),
    ],
)
def test_a_bad_greeting_is_one_clear_error(program, greeting, message):
    command = program("pass", **greeting)
    with pytest.raises(InputError, match=message), open_command(command, Launch(task="single")):
        pass


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "--exec is empty"),
        ("node 'open", "No closing quotation"),
        ("no-such-program", "no-such-program: No such file"),
        ("echo hello", "exited with status 0; its last output: hello\n.*greeting"),
        ("yes", "flooded its output"),
    ],
)
def test_a_bad_command_is_one_clear_error(command, message):
    with pytest.raises(InputError, match=message), open_command(command, Launch()):
        pass


@pytest.fixture(scope="module", params=[(sys.executable, "py"), ("node", "js")], ids=["python", "node"])
def example(request):
    runtime, suffix = request.param
    if not shutil.which(runtime):
        pytest.skip(f"{runtime} is not installed")
    with open_command(
        shlex.join([runtime, f"{EXAMPLES}/protocol_evaluator.{suffix}"]), Launch()
    ) as evaluator:
        yield evaluator


def test_the_examples_follow_the_rules(example):
    scene = people(3, error=15)  # On the threshold, so correct.
    scene.gt[:, 0] = np.nan  # Never annotated: 13 joints of each person remain.
    scene.pred[0, 1] = np.nan  # Missing, so wrong.
    scene.pred[0, 10, 0] = -np.inf
    scene.head_box[2], scene.pred[2, :15] = 0, scene.gt[2, :15]  # 0/0 is not counted; 15/0 is wrong.
    answer = ask(example, scene)
    assert answer["total"] == 100 * 24 / 27
    assert answer["upper_body"] == 100 * 11 / 13
    assert np.isnan(answer["joints.right_ankle"])


@pytest.mark.data
def test_the_examples_give_the_toolkits_numbers(example, data):
    toolkit = json.loads((data / "expected.json").read_text())["val/detections.mat"][
        "val/predictions/newell.h5"
    ]
    expected = [toolkit["total"], *toolkit["joints"], toolkit["upper_body"], toolkit["curve"][10]]
    assert list(ask(example, real_people(data)).values()) == pytest.approx(expected, abs=1e-9, rel=0)
