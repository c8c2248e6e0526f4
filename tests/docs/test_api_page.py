"""docs/api.md keeps up with the public interface."""

import dataclasses
import inspect
import re

import pytest

import conformance
import matlab_eval
import mpii_ref
from conformance.options import Options
from tools.shown_output import ROOT

PAGE = (ROOT / "docs/api.md").read_text(encoding="utf-8")
PUBLIC = {
    f"{package.__name__}.{name}": getattr(package, name)
    for package in (conformance, mpii_ref, matlab_eval)
    for name in package.__all__
}
WORDS = set(re.findall(r"`(\w+)[`(]", PAGE))
# The page says that these have no public attributes, or only some.
PRIVATE_FIELDS = {"mpii_ref.Groups", "conformance.Case"}


def test_the_page_has_every_public_name_and_no_other():
    assert set(re.findall(r"`((?:conformance|mpii_ref|matlab_eval)\.\w+)", PAGE)) == set(PUBLIC)


def test_every_option_of_check_has_a_row():
    table = PAGE.partition("| Option | Meaning |")[2].partition("\n\n")[0]
    named = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|(.*?)\|", table, re.M)))
    assert sorted(named) == sorted(["exec", *Options.__annotations__])


def test_every_glue_function_has_a_row_with_its_signature():
    rows = [
        f"| `{name}{bare_signature(getattr(conformance.glue, name))}` |" for name in conformance.glue.__all__
    ]
    assert [row for row in rows if row not in PAGE] == []


def bare_signature(function):
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))


def fields(record):
    if dataclasses.is_dataclass(record):
        return [field.name for field in dataclasses.fields(record)]
    return getattr(record, "__struct_fields__", [])


@pytest.mark.parametrize(
    "name", [name for name in PUBLIC if fields(PUBLIC[name]) and name not in PRIVATE_FIELDS]
)
def test_every_field_of_a_record_is_described(name):
    assert set(fields(PUBLIC[name])) - WORDS == set()


@pytest.mark.parametrize(("name", "shown"), re.findall(r"`((?:mpii_ref|matlab_eval)\.\w+)(\(.*?\))`", PAGE))
def test_a_signature_is_the_real_one(name, shown):
    assert shown == bare_signature(PUBLIC[name])
