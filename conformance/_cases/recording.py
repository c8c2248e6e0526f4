"""Turning designs into cases by asking the toolkit, and laying the corpus out as files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

import msgspec

from conformance._answers import NoAnswer, Reply
from conformance._cases.case import Case, Design, Raises
from conformance._cases.last_bit import last_bit_steps
from conformance._cases.storage import VERSION, cases_text, read_cases, readable_json, with_thresholds
from conformance._evaluators.official import toolkit_reply
from conformance._reading import read_scene
from conformance._scenes import as_files
from conformance._stored import read_stored
from matlab_eval import Oracle, ToolkitFailure
from matlab_eval._toolkit import known_hashes
from mpii_ref._errors import InputError

MANIFEST = "manifest.json"
_FORMAT = "mpii-corpus"


class _Manifest(msgspec.Struct):
    octave: str


def answered(design: Design, reply: Reply, source: Literal["toolkit", "reference"]) -> Case:
    raises = isinstance(reply, NoAnswer)
    expected = Raises(reply.message) if isinstance(reply, NoAnswer) else with_thresholds(reply)
    last_bit: tuple[int, ...] = ()
    if not raises:
        with suppress(InputError):  # A case that shows the reference to be wrong is worth keeping.
            last_bit = last_bit_steps(read_scene(design.scene))
    return Case(design.id, design.tier, design.rules, design.why, design.scene, expected, last_bit, source)


def record(oracle: Oracle, designs: Sequence[Design]) -> Iterator[Case]:
    for design, result in zip(designs, oracle.run(as_files(each.scene) for each in designs), strict=True):
        if isinstance(result, ToolkitFailure) and result.kind != "error":
            raise InputError(f"{design.id} could not be recorded: {result.message}. Run the command again.")
        yield answered(design, toolkit_reply(result), "toolkit")


def corpus_files(cases: Iterable[Case], octave_version: str) -> dict[str, str]:
    """The text of each file: one for each topic, and the manifest."""
    topics = defaultdict(list)
    for case in cases:
        topics[case.id.rpartition("/")[0] + ".json"].append(case)
    manifest = {
        "format": _FORMAT,
        "version": VERSION,
        "octave": octave_version,
        "toolkit": known_hashes(),
    }
    return {name: cases_text(topic) for name, topic in topics.items()} | {MANIFEST: readable_json(manifest)}


def recorded_octave(folder: Path) -> str:
    return read_stored(folder / MANIFEST, _FORMAT, VERSION, _Manifest).octave


def drift(folder: Path, cases: Sequence[Case], octave_version: str) -> list[str]:
    """How the files in `folder` differ from a fresh recording.

    Another Octave may word its errors differently, so then only the fact of raising is compared.
    """
    stored = {case.id: case for path in sorted(folder.glob("*/*.json")) for case in read_cases(path)}
    if octave_version != recorded_octave(folder):
        cases = [_worded_as(case, stored.get(case.id)) for case in cases]
    fresh = {case.id: case for case in cases}
    changes = [f"{id_}: recorded, but no longer designed" for id_ in stored if id_ not in fresh]
    for id_, case in fresh.items():
        if id_ not in stored:
            changes.append(f"{id_}: not recorded")
        elif cases_text([case]) != cases_text([stored[id_]]):
            changes.append(f"{id_}: differs")
    files = corpus_files(cases, recorded_octave(folder)).items()
    return changes or [
        f"{name}: differs" for name, text in files if (folder / name).read_bytes() != text.encode()
    ]


def _worded_as(case: Case, stored: Case | None) -> Case:
    if stored and isinstance(case.expected, Raises) and isinstance(stored.expected, Raises):
        return replace(case, expected=stored.expected)
    return case
