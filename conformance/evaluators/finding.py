"""Finds the scorers of the known families in a checkout, by reading its source. Nothing is run."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from conformance.evaluators.drivers import FAMILIES, toolkit
from conformance.evaluators.drivers.family import Family
from conformance.evaluators.drivers.names import spaced
from conformance.evaluators.drivers.outline import Code, outline
from conformance.evaluators.loading import python2
from conformance.evaluators.loading.failures import CannotStart
from conformance.evaluators.loading.syntax import literal
from conformance.evaluators.loading.tree import files_in, source_of
from mpii_ref import InputError

SUFFIXES = (".py", ".m")
UNREAD = {".lua": "Lua file", ".ipynb": "notebook"}
_OTHER_DATA = re.compile(
    r"\b(h(uman)? m|mpi inf|coco\w*|jhmdb|posetrack|lsp|lip|hand|face|trb\w*|crowdpose|aic)\b"
)
_SIDELINES = {"tests", "third_party", "thirdparty", "old", "backup", "deprecated"}
_SCORES = re.compile(r"(?i)pck(?!\w*\.)|(^|\.)(accuracy|eval|evaluate|add|update|compute)$")
"""The name of a function that may be a scorer."""
_MOST_OTHERS = 12
"""Files to parse only in order to say what was found."""


@dataclass(frozen=True)
class Scorer:
    root: Path
    """The top of its checkout."""
    file: Path
    code: Code
    family: Family | None
    """None for code that is only named like a scorer."""

    def __str__(self) -> str:
        what = "the copy of the toolkit" if self.family is toolkit.FAMILY else self.code.name or "the script"
        return f"{what} ({self.relative}, line {self.code.line})"

    @property
    def relative(self) -> Path:
        return self.file.relative_to(self.root)

    @property
    def selector(self) -> str:
        return f"{self.relative}:{self.code.name}" if self.code.name else str(self.relative)

    def scores(self, task: str | None) -> bool:
        return self.family is not None and (task is None or self.family.task in (None, task))

    def is_part_of(self, other: "Scorer") -> bool:
        return self is other or any(part in other.code.parts for part in self.code.parts[:1])

    @property
    def takes_heatmaps(self) -> bool:
        return not self.code.words.isdisjoint({"argmax", "get_max_preds", "get_preds", "getPreds"})

    @property
    def is_for_other_data(self) -> bool:
        place = f"{self.relative} {self.code.name}"
        is_mpii = "mpii" in place.lower() and "trb" not in place.lower()  # MPII-TRB has 40 joints.
        return not is_mpii and bool(_OTHER_DATA.search(spaced(place)))


class Checkout:
    """What a search finds in `root`, or in `only` one file of it. `spec` is what the user called it."""

    def __init__(self, spec: str, root: Path, only: Path | None = None, name: str | None = None) -> None:
        """With a `name`, only that code counts. It is empty for a script."""
        self.spec, self.root, self.only, self.name = spec, root, only, name
        self.suffixes: Counter[str] = Counter()
        self.unreadable: dict[Path, str] = {}
        """Files that may hold a scorer, each with its syntax error."""
        known, others = [], []
        for path in [only] if only else _files(root, *SUFFIXES, *UNREAD):
            self.suffixes[path.suffix] += 1
            source = source_of(path) if path.suffix in SUFFIXES else b""
            families = [f for f in FAMILIES.values() if f.suffix == path.suffix and re.search(f.sign, source)]
            if families or only:
                known += [each for each in self._code_in(path, families) if each.family]
            if path.suffix == ".py" and (only or re.search(rb"PCK|pck", source)) and b"def " in source:
                others.append(path)
        self.scorers = sorted((each for each in known if name in (None, each.code.name)), key=_rank)
        """The likeliest first."""
        self.unknown = [] if self.scorers else sorted(self._unknown_in(others), key=_rank_by_name)

    def _unknown_in(self, paths: list[Path]) -> Iterator[Scorer]:
        paths = sorted(paths, key=lambda path: not re.search("(?i)mpii|pck|eval|metric", path.name))
        for each in (each for path in paths[:_MOST_OTHERS] for each in self._code_in(path, [])):
            is_meant = _seems_to_score(each) if self.name is None else each.code.name == self.name
            if is_meant and (self.only or _SIDELINES.isdisjoint(each.relative.parts)):
                yield each

    def _code_in(self, path: Path, families: list[Family]) -> list[Scorer]:
        """A caller goes before what it calls, since it may change the result. The script comes last."""
        try:
            codes = outline(path, source_of(path))
        except (SyntaxError, RecursionError) as error:
            where = f"line {error.lineno}: {error.msg}" if isinstance(error, SyntaxError) else None
            self.unreadable[path.relative_to(self.root)] = where or "nested too deeply"
            return []
        found = [
            Scorer(self.root, path, code, next((each for each in families if each.recognises(code)), None))
            for code in codes
        ]
        called = {part for each in found if each.family for part in each.code.parts[1:]}
        found.sort(key=lambda each: (not each.code.name, not called.isdisjoint(each.code.parts[:1])))
        return found


def _seems_to_score(scorer: Scorer) -> bool:
    name, parts = scorer.code.name, scorer.code.parts
    if not _SCORES.search(name):
        return False
    return scorer.takes_heatmaps or bool(re.search("(?i)pck|head", name + ast.dump(parts[0])))


def _rank_by_name(scorer: Scorer) -> tuple[bool, bool, int]:
    name = scorer.code.name.lower()
    return "pckh" not in name, "pck" not in name, -len(scorer.code.parts)


def _files(root: Path, *suffixes: str) -> Iterator[Path]:
    try:
        yield from files_in(root, *suffixes)
    except CannotStart as error:
        raise InputError(str(error)) from error


def _rank(scorer: Scorer) -> tuple[object, ...]:
    assert scorer.family
    return (
        not _SIDELINES.isdisjoint(scorer.relative.parts),
        list(FAMILIES).index(scorer.family.name),
        "mpii" not in str(scorer.relative).lower(),
        len(scorer.relative.parts),
        len(scorer.file.name),  # mpii.py goes before mpii_noisy.py.
    )


def file_that_lists(root: Path, places: set[int]) -> Path | None:
    """One with a list of 16 joints' names that has pelvis and thorax at these places."""
    for path in _files(root, ".py"):
        with suppress(SyntaxError, RecursionError):
            source = source_of(path)
            for node in ast.walk(python2.parse(source, str(path))[0]) if b"thorax" in source.lower() else ():
                names = [str(literal(each)).lower() for each in getattr(node, "elts", ())]
                if len(names) == 16 and {names[place] for place in places} == {"pelvis", "thorax"}:
                    return path.relative_to(root)
    return None
