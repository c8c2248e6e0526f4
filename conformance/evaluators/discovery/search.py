"""One pass over a checkout. Only the few files that speak of PCK or head sizes are parsed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from conformance.evaluators.builtin import ADAPTERS, adapter_of
from conformance.evaluators.discovery.candidates import (
    HEAD,
    HEATMAPS,
    RUNNABLE,
    Candidate,
    Code,
    candidate_of,
    names_other_data,
)
from conformance.evaluators.discovery.python_files import code_in, parameters_of
from conformance.evaluators.discovery.usage import Sources, callers_of, is_for_other_data, users_of
from conformance.evaluators.worker.repository import python2
from conformance.evaluators.worker.repository.tree import source_files
from conformance.evaluators.worker.subject import CannotStart
from mpii_ref import InputError

_SCORES = re.compile(f"pck|{HEAD}".encode())
_FACTOR = re.compile(rb"(?<![\d.])0?\.[36] ?\*|\* ?0?\.[36]\b|/ ?heads?\b")
_ACCURACY = re.compile(rb"def \w*acc")
_TOOLKIT_FILES = ("evaluatePCKh.m", "evaluateAP.m", "assignGTmulti.m")
_LOOKED_UP = 3
"""The number of scorers whose users are looked for."""
_MULTI_LIKELIHOOD = 5
"""Below a clear single-person scorer, and above a doubtful one."""


@dataclass
class Found:
    candidates: list[Candidate] = field(default_factory=list)
    """The likeliest first."""
    unreadable: list[str] = field(default_factory=list)
    """Files that may hold a scorer, each with its syntax error."""
    files: int = 0

    @property
    def scorers(self) -> list[Candidate]:
        return [each for each in self.candidates if each.kind in RUNNABLE]


def find(root: Path, only: Path | None = None) -> Found:
    """Search the checkout, or `only` one file of it."""
    found = Found()
    files = [(only, only.read_bytes())] if only else _sources(root)
    python: dict[PurePosixPath, bytes] = {}
    for path, source in files:
        found.files += 1
        file = PurePosixPath(path.relative_to(root))
        python.update({file: source} if path.suffix == ".py" else {})
        try:
            found.candidates += (_in_matlab if path.suffix == ".m" else _in_python)(path, file, source)
        except (SyntaxError, RecursionError) as error:
            where = (
                f"line {error.lineno}: {error.msg}"
                if isinstance(error, SyntaxError)
                else "it is nested too deeply"
            )
            found.unreadable += [f"{file}, {where}"] if only or _SCORES.search(source.lower()) else []
    found.candidates.sort(key=lambda each: (-round(each.likelihood, 6), len(each.file.parts)))
    likeliest = found.scorers[:_LOOKED_UP]
    found.candidates = [_in_use(each, python) if each in likeliest else each for each in found.candidates]
    return found


def _in_use(scorer: Candidate, sources: Sources) -> Candidate:
    if scorer.kind == "adapter":
        is_other = names_other_data(str(scorer.file)) and "mpii" not in str(scorer.file).lower()
        return replace(scorer, kind="other_data") if is_other else scorer
    if scorer.kind != "scorer" or not scorer.name or b"pos_gt_src" in sources[scorer.file]:
        return scorer
    users = users_of(scorer, sources)
    if is_for_other_data(users):
        return replace(scorer, kind="other_data")
    return replace(scorer, callers=tuple(callers_of(scorer, users)))


def _sources(root: Path) -> Iterator[tuple[Path, bytes]]:
    try:
        yield from source_files(root, r"\.(py|m)$")
    except CannotStart as error:
        raise InputError(str(error)) from error


def _in_python(path: Path, file: PurePosixPath, source: bytes) -> Iterable[Candidate]:
    for name in ADAPTERS:
        entry = adapter_of(name).entry
        if entry and (place := source.find(f"def {entry.function}(".encode())) >= 0:
            line = source.count(b"\n", 0, place) + 1
            return [Candidate(file, entry.function, line, "adapter", _MULTI_LIKELIHOOD, name)]
    lowered = source.lower()
    is_proxy = _ACCURACY.search(lowered) and re.search(HEATMAPS.encode(), lowered)
    is_mpii = b"head" in lowered and (b"mpii" in lowered or bool(_FACTOR.search(lowered)))
    # Configurations name metrics by the thousand, and compute nothing.
    if not (_SCORES.search(lowered) or is_proxy or is_mpii) or not re.search(rb"def |print|log", lowered):
        return []
    tree, _ = python2.parse(source, str(path))
    found = []
    for code in code_in(tree):
        if parameters_of(tree, code.name) == ["groups"] and "head_box" in code.words:
            found.append(Candidate(file, code.name, code.line, "function", _MULTI_LIKELIHOOD))
        elif candidate := candidate_of(file, code):
            # Code that walks the toolkit's structures can only be fed by an adapter.
            is_translation = b"annorect" in source and b"pos_gt_src" not in source
            found.append(replace(candidate, likelihood=candidate.likelihood - 9 * is_translation))
    return found


def _in_matlab(path: Path, file: PurePosixPath, source: bytes) -> Iterable[Candidate]:
    toolkit = next((name for name in _TOOLKIT_FILES if path.with_name(name).is_file()), None)
    if toolkit:
        return [Candidate(file, "", 1, "toolkit", _MULTI_LIKELIHOOD)] if path.name == toolkit else []
    words = re.sub(r"^\s*%.*", "", source.decode("latin-1").lower(), flags=re.M)
    words += " pckh" * (b"pckh" in source.lower())
    measures = bool(re.search(r"sqrt|norm|hypot", words) and re.search("[<>]", words))
    candidate = candidate_of(file, Code("", 1, f"{words} {file.stem.lower()}", measures))
    return [candidate] if candidate else []
