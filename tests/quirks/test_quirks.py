import json
import re
from pathlib import Path

import pytest

from conformance.cases import case_named
from conformance.cases.storage import all_recorded_cases
from conformance.deviations.catalogue import CATALOGUE
from conformance.impact.cost import Cost
from conformance.reports.entries import cost_text, describe
from conformance.reports.formats import as_text
from conformance.spec.entries import look_up, witness_in
from conformance.spec.quirks import QUIRKS
from conformance.spec.rules import RULES
from conformance.spec.searching import _KEYWORDS, TEXTS, search
from conformance.text import told_apart
from mpii_ref import InputError
from tools import pages

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    docs = tmp_path_factory.mktemp("docs")
    (docs / "quirks").mkdir()
    (docs / "quirks/left-over.svg").write_text("")
    pages.write_pages(docs)
    return contents(docs)


def contents(docs):
    return {
        path.relative_to(docs).as_posix(): path.read_text(encoding="utf-8") for path in pages.files_in(docs)
    }


def test_pages_are_fresh(written):
    assert contents(DOCS) == written, f"stale: run {pages.COMMAND}"


def test_no_sentence_breaks_a_table(written):
    for text in written.values():
        for table in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
            assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1, table[:200]


def test_every_rule_has_a_case_and_every_reference_a_rule():
    counts = {"C": 7, "S": 11, "M": 11}
    assert list(RULES) == [f"{letter}{n + 1}" for letter, count in counts.items() for n in range(count)]
    assert {rule for case in all_recorded_cases() for rule in case.rules} == set(RULES)
    assert {deviation.rule for deviation in CATALOGUE.values()} <= set(RULES)


def test_every_rule_is_in_a_quirk_or_as_published():
    in_quirks = {rule for quirk in QUIRKS.values() for rule in quirk.rules.split()}
    assert set(RULES) - in_quirks == {"S5"}
    assert in_quirks <= set(RULES)


def test_an_id_names_one_thing():
    ids = [id_.lower() for id_ in (*QUIRKS, *RULES, *CATALOGUE)]
    assert len(set(ids)) == len(ids)


@pytest.mark.parametrize("id_", QUIRKS)
def test_every_quirk_is_proved_by_a_recorded_case(id_):
    entry = look_up(id_)
    assert entry.comparisons
    for comparison in entry.comparisons:
        toolkit, other = told_apart(comparison.witness.toolkit, comparison.witness.other)
        assert toolkit != other
        assert case_named(comparison.witness.case).source == "toolkit"
        assert f"toolkit {toolkit}, otherwise {other}" in as_text(describe(entry)).plain


def test_a_case_on_which_both_agree_is_no_witness():
    strict = CATALOGUE["strict-threshold"].example()
    assert witness_in(case_named("single/threshold/all-far"), strict) is None
    assert witness_in(case_named("single/entries/too-few"), strict) is None


@pytest.mark.parametrize(
    ("id_", "shown"),
    [
        ("empty-groups", "from 79.31 to 88.99. Counting their people as missed gives 41.66"),
        ("m6", "Quirks empty-groups"),
        (" S5 ", "as the papers say"),
        ("head_top_only", "Head toolkit 50, otherwise 100 Cost Head -0.89"),
        ("pixel-offset", "moved by (1, 1) px"),
        ("crash-on-one-group", "otherwise raises Cost No figure. It does not raise on the public files."),
    ],
)
def test_quirks_rules_and_deviations_are_explained(id_, shown):
    assert shown in " ".join(as_text(describe(look_up(id_))).plain.split())


@pytest.mark.parametrize(
    ("given", "hint"), [("emty-group", "empty-groups"), ("M12", "M1"), ("shift", "silent-shift")]
)
def test_an_unknown_id_gets_a_hint(given, hint):
    with pytest.raises(InputError, match=rf"Did you mean .*{hint}\b"):
        look_up(given)


def test_small_differences_stay_visible():
    assert told_apart(50.0, 50.00004) == ("50", "50.00004")
    assert cost_text(Cost(0, "", 0, "at.0.1", -0.0026)) == "PCKh@0.1 -0.0026"
    assert cost_text(Cost(float("nan"), "hip", 2, "auc", 9)) == "Total undefined, Hip +2.00"
    assert cost_text(Cost(0, "", 0, "", 0)) == "no change"


def test_the_command_lists_the_quirks(mpii):
    result = mpii("quirks")
    assert result.returncode == 0
    assert re.findall(r"^([a-z-]+)  ", result.stdout, re.MULTILINE) == list(QUIRKS)


def test_json_is_strict(mpii):
    (entry,) = json.loads(mpii("quirks", "ap-area", "--json").stdout, parse_constant=pytest.fail)
    witness = entry["comparisons"][-1]["witness"]
    assert (entry["kind"], entry["rules"]) == ("quirk", ["M8", "M9"])
    assert (witness["toolkit"], witness["other"]) == (pytest.approx(1300 / 14), None)


def test_an_unknown_id_is_bad_usage(mpii):
    result = mpii("quirks", "\x1b[2J", "--json")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("error: no quirk, rule or deviation matches '\\x1b[2J'.")


@pytest.mark.parametrize(
    ("words", "first"),
    [
        ("Mean@0.1", "at-next-threshold"),
        ("why is mean@0.1 too high?", "at-next-threshold"),
        ("upper neck", "head-column"),
        ("upper_neck", "head-column"),
        ("heatmap", "fixed-normaliser"),
        ("Heatmaps", "fixed-normaliser"),
        ("training accuracy", "fixed-normaliser"),
        ("visibility", "occluded-joints"),
        ("0.6", "sc-bias"),
        ("normalization", "sc-bias"),
        ("0-based", "raw-coordinates"),
        ("Mean", "pooled-total"),
        ("mAP", "ap-area"),
        ("ties", "tied-scores"),
        ("Hungarian", "optimal-assignment"),
        ("threshold", "threshold"),
    ],
)
def test_words_find_their_entry_first(words, first):
    assert search(words)[0] == first


@pytest.mark.parametrize("words", ["", "the", "banana", "emty-group", "M12", "(.*"])
def test_a_search_may_find_nothing(words):
    assert search(words) == []


def test_every_id_finds_itself_and_every_keyword_has_an_entry():
    assert [search(id_)[0] for id_ in TEXTS] == list(TEXTS)
    assert set(_KEYWORDS) <= set(TEXTS)


def test_the_command_explains_the_best_match_and_lists_the_others(mpii):
    result = mpii("quirks", "upper", "neck")
    best, _, others = result.stdout.partition("Other matches:\n")
    assert (result.returncode, best.split()[0], others.split()[0]) == (0, "head-column:", "head-top-only")
    found = json.loads(mpii("quirks", "upper neck", "--json").stdout)
    assert [entry["id"] for entry in found[:2]] == ["head-column", "head-top-only"]


@pytest.mark.parametrize("id_", ["threshold", "Threshold"])
def test_an_id_that_is_also_a_word_gives_one_entry_as_json(mpii, id_):
    assert [entry["id"] for entry in json.loads(mpii("quirks", id_, "--json").stdout)] == ["threshold"]
