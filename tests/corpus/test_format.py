"""The case file format. Users keep these files, so version 1 must open for good."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

from conformance.answers import KEYS, NoAnswer
from conformance.cases.case import TIERS
from conformance.cases.recording import answered
from conformance.cases.storage import cases_text, read_cases
from conformance.evaluators.official import reference_reply
from conformance.fuzz.search import drafts
from matlab_eval.mat_file import EmptyStruct
from mpii_ref import InputError
from mpii_ref.inputs import TASKS

KEPT = Path(__file__).with_name("version_1.json")
TEXT = KEPT.read_text(encoding="utf-8")


def reported(case):
    return {KEYS[slot]: case.expected.values[slot] for slot in np.flatnonzero(case.expected.reported)}


def test_a_version_1_file_opens_whole():
    single, multi, files = cases = read_cases(KEPT)
    assert (single.id, single.tier, single.rules) == ("single/kept/two-joints", "edge", ("C2", "S4"))
    assert (single.source, single.last_bit) == ("reference", (50,))
    np.testing.assert_equal(single.scene.pred[0, [0, 1, 9]], [[19, 32.5], [np.nan] * 2, [np.nan, -np.inf]])
    np.testing.assert_equal(reported(single), {"total": 50, "upper_body": np.nan, "ankle": np.nan})
    np.testing.assert_equal(multi.scene.groups[0]["pred"][:, 0], [[11, 21, 0.25], [np.nan] * 3])
    [rect] = files.scene.annolist[0]["annorect"]
    assert (rect, type(rect["x1"])) == ({"x1": 0.5, "y1": np.inf, "x2": None}, np.float32)
    assert files.scene.pred[0]["annorect"] == EmptyStruct(("objpos",))
    assert files.expected == NoAnswer("crash", "the numbers of entries differ")
    assert json.loads(cases_text(cases)) == json.loads(TEXT)


def test_a_newer_version_asks_for_an_upgrade(mpii, tmp_path):
    (path := tmp_path / "new.json").write_text('{"format": "mpii-cases", "version": 3, "cases": {}}')
    ran = mpii("check", "reference", "--cases", path)
    message = (
        f"error: {path} has format version 3, and this release reads up to 2. Upgrade mpii-conformance.\n"
    )
    assert (ran.returncode, ran.stderr) == (2, message)


@settings(max_examples=40)
@given(draft=drafts(TASKS, TIERS))
def test_a_saved_scene_gets_the_same_answer_when_read_back(tmp_path_factory, draft):
    path = tmp_path_factory.getbasetemp() / "saved.json"
    text = cases_text([answered(draft, reference_reply(draft.scene), "reference")])
    path.write_text(text, encoding="utf-8")
    [case] = read_cases(path)
    assert cases_text([answered(case, reference_reply(case.scene), "reference")]) == text


SLIPS = [
    ('"mpii-cases"', '"mpii-baseline"', "where an mpii-cases file is needed"),
    ('"9": [50, 60]', '"16": [50, 60]', "two-joints: each point must have an id from 0 to 15"),
    ("[11, 21, 0.25]", "[11, 21]", "one-pose: .* and 3 numbers"),
    ("[10, 20.5]", '[10, "nan"]', r"\$\.cases\[0\]\.people\[0\]\.gt"),
    ('"total": 50', '"total": "half"', "two-joints: .*total must be a number"),
    ('"total": 50', '"totl": 50', "two-joints: .*totl"),
    ('"ankle": 50', '"ancle": 50', "one-pose: .*ancle"),
    ('"last_bit": [50]', '"lastbit": [50]', "unknown field `lastbit`"),
    ('"last_bit": [50]', '"last_bit": [51]', r"<= 50.*last_bit"),
    ('"task": "multi"', '"task": "single"', 'one-pose: .*needs "people"'),
    ('"tier": "file"', '"tier": "core"', 'files: .*needs "people"'),
    ('"tier": "edge"', '"tier": "file"', 'two-joints: .*needs "files"'),
    ('"class": "single"', '"class": "float"', "files: .*class"),
    ('"x2": null', '"x2": [[1], [2, 3]]', "files: a list holds either structs or numbers"),
    ('"x2": null', '"2 x": null', "files: '2 x' cannot name a field"),
    (TEXT[-20:], "", "not an mpii-cases file"),
]


@pytest.mark.parametrize(("old", "new", "message"), SLIPS)
def test_a_slip_in_editing_is_named(tmp_path, old, new, message):
    assert old in TEXT
    (path := tmp_path / "edited.json").write_text(TEXT.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=f"edited.json.*{message}"):
        read_cases(path)
