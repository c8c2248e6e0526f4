"""The steps. To add one, write a function that yields outcomes, and name it in `STEPS`."""

import os
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

from conformance import check
from conformance.cases import (
    FIXTURES,
    all_recorded_cases,
    answered,
    corpus_files,
    record,
    recorded_octave,
    scene_text,
)
from conformance.evaluators import BUILTINS, Launch, open_evaluator
from conformance.impact.cost import PATH as COSTS
from conformance.scoring.audit import KNOWN_PATH
from conformance.scoring.conventions import PATH as CONVENTIONS
from conformance.scoring.conventions import stored_conventions
from matlab_eval import Oracle
from matlab_eval.status import missing_parts
from mpii_ref import InputError
from tools import pages as generated_pages
from tools import shown_output
from tools.census import page as census_page
from tools.census.records import read_census
from tools.conventions import checked_convention, conventions_text
from tools.costs.measuring import as_text, measure_catalogue, without_measuring
from tools.costs.public_files import SKELETON
from tools.drafts import all_drafts
from tools.known_labels import known_labels_text
from tools.optional import why_no_mmeval
from tools.regenerate.outcomes import ROOT, File, Outcome, Problem, Skipped

NO_DATA = "MPII_DATA does not name a folder of the public files"
_BASELINES = {
    "examples/mmeval-baseline.json": ("mmeval", "mmeval"),
    "examples/gate/mpii-baseline.json": (
        f"{ROOT}/examples/flawed_evaluator.py:pckh",
        "../flawed_evaluator.py:pckh",
    ),
}


def data_folder() -> Path | None:
    return Path(folder) if (folder := os.environ.get("MPII_DATA")) else None


def cases() -> Iterator[Outcome]:
    """fixtures/: the toolkit's answers to new or changed cases. Needs the toolkit for those."""
    drafts, stored = all_drafts(), {case.id: case for case in all_recorded_cases()}
    known, new = {}, []
    for draft in drafts:
        if (case := stored.get(draft.id)) and scene_text(case.given) == scene_text(draft.given):
            known[draft.id] = answered(draft, case.expected, "toolkit")
        else:
            new.append(draft)
    if new and (missing := missing_parts()):
        yield Skipped(f"recording {', '.join(each.id for each in new)}", "; ".join(missing))
        return
    if new:
        with Oracle() as oracle:
            known |= {case.id: case for case in record(oracle, new)}
    for name, text in corpus_files((known[each.id] for each in drafts), recorded_octave(FIXTURES)).items():
        yield File(FIXTURES / name, text)


def costs() -> Iterator[Outcome]:
    """What each deviation costs on the public files. Needs MPII_DATA."""
    folder = data_folder()
    if not folder:
        yield Skipped("measuring", f"{NO_DATA}, so a new deviation is listed without a figure")
    elif not (folder / SKELETON).exists():
        yield Skipped("the figures for separated people", f"there is no {SKELETON}, so the stored ones stay")
    yield File(COSTS, as_text(measure_catalogue(folder) if folder else without_measuring()))


def pages() -> Iterator[Outcome]:
    """The pages of rules, quirks and deviations, with their pictures."""
    docs = ROOT / "docs"
    files = {docs / name: text for name, text in generated_pages.generated_files().items()}
    for path in sorted({*files, *generated_pages.files_in(docs)}):
        yield File(path, files.get(path))


def scoreboard() -> Iterator[Outcome]:
    """docs/evaluators.md, from the stored census."""
    yield File(census_page.PAGE, census_page.page_of(read_census()))


def conventions() -> Iterator[Outcome]:
    """The deviations from which `mpii score --as` predicts a row. Each evaluator needs its checkout."""
    known = {name: stored for name, stored in stored_conventions().items() if name in BUILTINS}
    absent = []
    for name in BUILTINS:
        try:
            with open_evaluator(name, Launch(timeout=300)) as evaluator:
                checked = checked_convention(evaluator)
        except InputError as error:
            yield Skipped(name, str(error))
            continue
        if checked and not checked.version:
            absent.append(name)  # A predicted row names the version that it is for.
        elif checked:
            known[name] = checked
        else:
            yield Problem(f"{name}: its deviations do not explain all its answers, so they predict nothing")
    if absent:
        yield Skipped(", ".join(absent), "no usable checkout. Set MPII_SOURCE_<NAME>: see docs/evaluators.md")
    yield File(CONVENTIONS, conventions_text(known))


def labels() -> Iterator[Outcome]:
    """The hashes by which `mpii audit` knows the public label sets. Needs MPII_DATA."""
    if folder := data_folder():
        yield File(KNOWN_PATH, known_labels_text(folder))
    else:
        yield Skipped("the hashes", NO_DATA)


def baselines() -> Iterator[Outcome]:
    """The baselines in examples/."""
    for path, (evaluator, name) in _BASELINES.items():
        if evaluator == "mmeval" and (why := why_no_mmeval()):
            yield Skipped(path, why)
            continue
        with TemporaryDirectory() as folder, redirect_stderr(StringIO()):
            check(evaluator, name=name, baseline=(fresh := Path(folder, "baseline.json")), update=True)
            yield File(ROOT / path, fresh.read_text(encoding="utf-8"))


def shown() -> Iterator[Outcome]:
    """The numbers in the output that the README and the docs show."""
    for path in shown_output.manual():
        text, name = path.read_text(encoding="utf-8"), path.relative_to(ROOT)
        if why := shown_output.why_skipped(text):
            yield Skipped(str(name), why)
            continue
        text, unmatched = shown_output.refreshed(text)
        yield File(path, text)
        yield from (Problem(f"{name}: {each}") for each in unmatched)


# In the order in which they run: a step may read what an earlier one wrote.
STEPS: dict[str, Callable[[], Iterator[Outcome]]] = {
    "cases": cases,
    "costs": costs,
    "scoreboard": scoreboard,
    "conventions": conventions,
    "pages": pages,
    "labels": labels,
    "baselines": baselines,
    "shown": shown,
}


def outcomes_of(name: str) -> list[Outcome]:
    return list(STEPS[name]())
