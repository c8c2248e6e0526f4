"""From drafts to cases: the toolkit's answer, where it hangs on the last bit, and the corpus as files."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from conformance.answers import Answer, NoAnswer, Reply, result_reply
from conformance.cases.case import Case, Draft
from conformance.cases.scene import as_files, read_scene
from conformance.cases.storage import cases_in, cases_text, readable_json, with_thresholds
from conformance.stored import read_stored
from matlab_eval import Oracle, ToolkitFailure, ToolkitResult
from matlab_eval.toolkit import known_hashes
from mpii_ref import multi
from mpii_ref.arrays import Floats
from mpii_ref.errors import InputError
from mpii_ref.geometry import SC_BIAS, vector_length
from mpii_ref.inputs import Groups, People
from mpii_ref.joints import SCORED
from mpii_ref.single import THRESHOLDS

MANIFEST = "manifest.json"
_FORMAT, _VERSION = "mpii-corpus", 1


class _Manifest(msgspec.Struct):
    octave: str


def toolkit_reply(result: ToolkitResult | ToolkitFailure) -> Reply:
    if isinstance(result, ToolkitFailure):
        return NoAnswer("timeout" if result.kind == "timeout" else "crash", result.message)
    return result_reply(result)


def answered(draft: Draft, reply: Reply, source: Literal["toolkit", "reference"]) -> Case:
    last_bit: tuple[int, ...] = ()
    if isinstance(reply, Answer):
        reply = with_thresholds(reply)
        with suppress(InputError):  # A case that shows the reference to be wrong is worth keeping.
            last_bit = last_bit_steps(read_scene(draft.scene))
    return Case(draft.id, draft.tier, draft.rules, draft.why, draft.given, reply, last_bit, source)


def record(oracle: Oracle, drafts: Sequence[Draft]) -> Iterator[Case]:
    for draft, result in zip(drafts, oracle.run(as_files(each.scene) for each in drafts), strict=True):
        if isinstance(result, ToolkitFailure) and result.kind != "error":
            raise InputError(f"{draft.id} could not be recorded: {result.message}. Run the command again.")
        yield answered(draft, toolkit_reply(result), "toolkit")


def corpus_files(cases: Iterable[Case], octave_version: str) -> dict[str, str]:
    """The text of each file: one for each topic, and the manifest."""
    topics = defaultdict(list)
    for case in cases:
        topics[case.id.rpartition("/")[0] + ".json"].append(case)
    manifest = {
        "format": _FORMAT,
        "version": _VERSION,
        "octave": octave_version,
        "toolkit": known_hashes(),
    }
    return {name: cases_text(topic) for name, topic in topics.items()} | {MANIFEST: readable_json(manifest)}


def recorded_octave(folder: Path) -> str:
    return read_stored(folder / MANIFEST, _FORMAT, _VERSION, _Manifest).octave


def drift(folder: Path, cases: Sequence[Case], octave_version: str) -> list[str]:
    """How the files in `folder` differ from a fresh recording.

    Another Octave may word its errors differently, so then only the fact of raising is compared.
    """
    stored = {case.id: case for case in cases_in(folder)}
    if octave_version != recorded_octave(folder):
        cases = [_worded_as(case, stored.get(case.id)) for case in cases]
    fresh = {case.id: case for case in cases}
    changes = [f"{id_}: recorded, but not a case of the package" for id_ in stored if id_ not in fresh]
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
    if stored and isinstance(case.expected, NoAnswer) and isinstance(stored.expected, NoAnswer):
        return replace(case, expected=stored.expected)
    return case


_NEAR = 1e-13  # Relative: some hundred units in the last place.
_EXACT_THRESHOLDS = (0.0, 0.25, 0.5)
_LENGTHS: list[Callable[[Floats, Floats], Floats]] = [
    vector_length,
    np.hypot,
    lambda dx, dy: np.sqrt(dx * dx + dy * dy),
]


def last_bit_steps(scored: People | Groups) -> tuple[int, ...]:
    """The steps of the curve at which the usual formulas for a length do, or could, decide differently."""
    with np.errstate(all="ignore"):
        if isinstance(scored, People):
            missing = np.isnan(scored.pred)
            error = np.where(missing, np.inf, scored.pred) - scored.gt
            # Where the error is NaN, reading half a prediction as none changes nothing, except to `hypot`.
            as_none = missing.any(axis=-1) & np.isnan(error).any(axis=-1)
            error[as_none] = np.inf - scored.gt[as_none]
            return _unsteady(error[:, SCORED], scored.head_box, range(51))
        pairs = multi.pair_up(scored.people_per_group, scored.poses_per_group)
        error = scored.pred[pairs.pose] - scored.gt[pairs.person]
        return _unsteady(error[:, SCORED], scored.head_box[pairs.person], [50])


def _unsteady(error: Floats, head_box: Floats, steps: Iterable[int]) -> tuple[int, ...]:
    """Those of the `steps` that are, for (N, 14, 2) errors and (N, 4) head boxes."""
    dx, dy = error[..., 0], error[..., 1]
    width, height = (head_box[:, 2:] - head_box[:, :2]).T
    diagonals = np.stack([length(width, height) for length in _LENGTHS])[..., None]
    sizes = SC_BIAS * diagonals
    distances = np.stack([length(dx, dy) for length in _LENGTHS])[:, None] / sizes
    distances = distances.reshape(len(_LENGTHS) ** 2, *dx.shape)
    # Whole numbers and an error along one axis leave no formula anything to round.
    whole = ((diagonals % 1 == 0) & (sizes % 1 == 0)).all(axis=0) & ((dx == 0) | (dy == 0))
    if (np.isnan(distances) != np.isnan(distances[0])).any():
        return tuple(steps)  # The formulas disagree on whether a joint is counted at all.
    first, least, most = distances[0], distances.min(axis=0), distances.max(axis=0)

    def is_unsteady(threshold: float) -> bool:
        disputed = (least <= threshold) & (threshold < most)
        near = np.abs(first - threshold) < _NEAR * threshold
        exact = whole & (first == threshold) & (threshold in _EXACT_THRESHOLDS)
        return bool((disputed | near & ~exact).any())

    return tuple(step for step in steps if is_unsteady(THRESHOLDS[step]))
