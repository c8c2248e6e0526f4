"""fixtures/schema.json admits what we write, and refuses what we refuse."""

import json
import re
from typing import get_args

import pytest
from jsonschema import Draft202012Validator

from conformance.cases import FIXTURES, Generator, read_cases
from tests.corpus.test_format import SLIPS, TEXT

SCHEMA = json.loads((FIXTURES / "schema.json").read_text(encoding="utf-8"))
VALIDATOR = Draft202012Validator(SCHEMA)
FILES = {f"{path.parent.name}/{path.stem}": path for path in sorted(FIXTURES.glob("*/*.json"))}


def test_it_is_a_schema_that_knows_every_generator():
    Draft202012Validator.check_schema(SCHEMA)
    assert SCHEMA["$defs"]["recipe"]["properties"]["generator"]["enum"] == list(get_args(Generator))


def test_the_first_case_of_each_file_follows_it():
    assert len(FILES) > 30
    for path in FILES.values():
        tree = json.loads(path.read_text(encoding="utf-8"))
        VALIDATOR.validate(tree | {"cases": tree["cases"][:1]})


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_every_case_follows_it(name):
    VALIDATOR.validate(json.loads(FILES[name].read_text(encoding="utf-8")))


@pytest.mark.parametrize(("old", "new"), [slip[:2] for slip in SLIPS if slip[1]])
def test_it_refuses_each_slip_that_the_reader_refuses(old, new):
    assert VALIDATOR.is_valid(json.loads(TEXT))
    assert not VALIDATOR.is_valid(json.loads(TEXT.replace(old, new)))


def test_a_recipe_needs_version_2():
    tree = json.loads((FIXTURES / "multi/crowd.json").read_text(encoding="utf-8"))
    assert not VALIDATOR.is_valid(tree | {"version": 1})


def test_the_readmes_example_is_a_case_file(tmp_path):
    [example] = re.findall(r"```json\n(.*?)```", (FIXTURES / "README.md").read_text(encoding="utf-8"), re.S)
    VALIDATOR.validate(json.loads(example))
    (path := tmp_path / "example.json").write_text(example, encoding="utf-8")
    assert read_cases(path)[0].outputs["total"] == 100
