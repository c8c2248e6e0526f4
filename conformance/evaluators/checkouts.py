"""Opens the scorer of a folder or a source file."""

import shlex
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from conformance.evaluators.builtin import ADAPTERS, checkout_version
from conformance.evaluators.discovery import Candidate, Found, find, has_own_arguments, may_be_published
from conformance.evaluators.glue_file import glue_for
from conformance.evaluators.interface import Evaluator, Launch, ScorerSource
from conformance.evaluators.official import open_toolkit
from conformance.evaluators.proof import prove
from conformance.evaluators.protocol import printable
from conformance.evaluators.remote import require_posix
from conformance.evaluators.worker.repository import python2
from conformance.evaluators.worker.repository.binding import NOT_PROVEN
from conformance.evaluators.worker.repository.tree import root_of
from conformance.evaluators.workers import open_worker
from mpii_ref import InputError

_SUFFIXES = (".py", ".m")
_LISTED, _TRIED, _CALLERS_TRIED = 8, 3, 2
_NEARLY_AS_LIKELY, _WORTH_LISTING = 0.7, 3
_SEEN = {
    "proxy": "{} scores heatmaps during training. That is not PCKh, and it is not checked.",
    "heatmaps": "{} works on heatmaps, not in the image. That is not PCKh, and it is not checked.",
}
_UNCHECKED = {
    "averaging": "It gets all people at once here, but {} seems to give it some at a time. "
    "How the results are then combined is not checked, and a mean of them has another Total.",
    "options": "Its caller, {}, gives it options or head sizes of its own. "
    "Those are not checked, and they may change Total.",
}
_OTHERS = {
    "other_pck": "is a PCK that names no head size",
    "other_data": "seems to be used for another data set",
}


@dataclass(frozen=True)
class Checkout:
    spec: str
    root: Path
    file: Path | None = None
    name: str | None = None
    """With a file, the one scorer that is meant. Empty for a script."""

    @cached_property
    def found(self) -> Found:
        return find(self.root, self.file)

    def scorers(self, launch: Launch) -> list[Candidate]:
        """Those that may be meant, the likeliest first. Raises InputError if there is none."""
        tasks = {"scorer": "single", "function": "multi", "adapter": "multi"}
        scorers = [
            each for each in self.found.scorers if launch.task in (None, tasks.get(each.kind, launch.task))
        ]
        if self.file and self.name is not None and not self.found.unreadable:
            asked = Candidate(PurePosixPath(self.file.relative_to(self.root)), self.name, 1, "scorer")
            known = [each for each in self.found.candidates if each.name == self.name]
            return [each if each in scorers else _as_runnable(each) for each in known] or [asked]
        if not scorers:
            task = f" for the {launch.task} task" if launch.task else ""
            headline = f"found no MPII scorer{task} in {self.spec} (source files read: {self.found.files})."
            advice = "If it has one, name it as FOLDER::file.py:function. See docs/repositories.md."
            raise InputError("\n".join([headline, *self.also_seen([]), advice]))
        return scorers

    def attempts(self, launch: Launch) -> list[Candidate]:
        """What to try, in order: the likeliest scorer, its callers, and those that are nearly as likely.

        A caller that averages or sets options goes first, since the Total in a paper is its own.
        """
        first, *others = self.scorers(launch)
        rivals = [
            each for each in others[: _TRIED - 1] if each.likelihood >= _NEARLY_AS_LIKELY * first.likelihood
        ]
        callers = [each for each in self.callers(first) if not each.trains][:_CALLERS_TRIED]
        order = [*callers, first, *rivals] if _callers_matter(first) else [first, *rivals, *callers]
        return list({each.selector: each for each in order}.values())[: _TRIED + 1]

    def callers(self, scorer: Candidate) -> list[Candidate]:
        """Those that count. None does if the scorer was asked for by name."""
        return list(filter(may_be_published, scorer.callers)) if self.name is None else []

    def argument(self, candidate: Candidate) -> str:
        """What selects it."""
        folder = self.spec if Path(self.spec).expanduser().is_dir() else self.spec.partition("::")[0]
        return shlex.quote(
            f"{folder if Path(folder).expanduser().is_dir() else self.root}::{candidate.selector}"
        )

    def also_seen(self, used: list[Candidate]) -> list[str]:
        others = [each for each in self.found.scorers if each.selector not in {one.selector for one in used}]
        listed = [each for each in others if each.likelihood >= _WORTH_LISTING][:_LISTED]
        notes = [f"Also found {each}. To check it, give {self.argument(each)}" for each in listed]
        if len(others) > len(listed):
            notes.append(f"Less likely candidates, which --dry-run lists: {len(others) - len(listed)}.")
        for kind, sentence in _SEEN.items():
            seen = [each for each in self.found.candidates if each.kind == kind and each not in used]
            notes += map(sentence.format, seen[:1])
        for each in [each for each in self.found.candidates if each.kind in _OTHERS and not used][:_LISTED]:
            notes.append(f"{each} {_OTHERS[each.kind]}. To try it, give {self.argument(each)}")
        notes += [
            f"A file that may hold a scorer has a syntax error: {each}." for each in self.found.unreadable[:3]
        ]
        return list(map(printable, notes))


def _as_runnable(candidate: Candidate) -> Candidate:
    return replace(candidate, kind="adapter" if candidate.adapter else "scorer")


def checkout_of(spec: str) -> Checkout | None:
    """None if `spec` is no folder or source file, or if it names a function written for this suite."""
    path = Path(spec).expanduser()
    if path.is_dir():
        return Checkout(spec, path.resolve())
    if path.is_file() and path.suffix in _SUFFIXES:
        return Checkout(spec, root_of(path.resolve()), path.resolve())
    folder, _, selector = spec.rpartition("::")
    if folder and (root := Path(folder).expanduser().resolve()).is_dir():
        file, _, name = (selector, "", "") if selector.endswith(_SUFFIXES) else selector.rpartition(":")
        if not (root / file).is_file() or ".." in Path(file).parts or Path(file).is_absolute():
            raise InputError(
                f"{folder} has no file {file or selector!r}. --dry-run lists what can be selected."
            )
        return Checkout(spec, root, root / file, name)
    place, _, name = spec.rpartition(":")
    path = Path(place.removesuffix(":")).expanduser().resolve()
    if path.suffix == ".py" and path.is_file():
        checkout = Checkout(spec, root_of(path), path, name)
        if any(each.name == name for each in checkout.found.candidates):
            return checkout if has_own_arguments(python2.parse(path.read_bytes(), place)[0], name) else None
    return None


@contextmanager
def open_checkout(checkout: Checkout, launch: Launch) -> Iterator[Evaluator]:
    """If the likeliest scorer cannot be called, the next is tried, provided that it is nearly as likely."""
    if launch.source:
        raise InputError(
            f"--source is for a built-in name. Leave it out, since {checkout.spec} is the source."
        )
    require_posix()
    scorers = checkout.scorers(launch)
    attempts = checkout.attempts(launch)
    tried: list[Candidate] = []
    failures: list[str] = []
    for scorer in attempts:
        tried.append(scorer)
        with ExitStack() as stack:
            try:
                evaluator = stack.enter_context(_open(checkout.root, scorer, launch))
                if scorer.kind != "scorer":
                    prove(evaluator, str(scorer))
            except InputError as error:
                failures.append(str(error))
                is_alike = all(each.file == scorer.file for each in attempts)
                if NOT_PROVEN in str(error) or is_alike or scorer.adds:
                    continue
                break
            passed_over = _passed_over(scorer, tried[:-1])
            notes = (f"Found {scorer}.", *passed_over, *evaluator.identity.notes, *checkout.also_seen(tried))
            version = checkout_version(checkout.root) or evaluator.identity.version
            callers = checkout.callers(scorer) if _callers_matter(scorer) else []
            unchecked = printable(str(callers[0])) if callers else ""
            evaluator.identity = replace(
                evaluator.identity,
                name=checkout.spec,
                version=version,
                notes=notes,
                unchecked=unchecked,
                checkout=checkout.root,
                scorer=ScorerSource(checkout.root / scorer.file, scorer.line, scorer.name),
            )
            yield evaluator
            return
    lines = [f"no verdict on {checkout.spec}.", *failures, *checkout.also_seen(tried)]
    raise InputError("\n".join([*lines, *glue_for(checkout.root, scorers[0])]))


def _passed_over(scorer: Candidate, tried: list[Candidate]) -> list[str]:
    callers = {each.selector for each in scorer.callers}
    notes = [
        f"The likelier {each} could not be called, and is not checked."
        for each in tried
        if each.selector not in callers and scorer.selector not in {one.selector for one in each.callers}
    ]
    if _callers_matter(scorer):
        notes.append(_UNCHECKED[scorer.callers[0].adds].format(scorer.callers[0]))
    return notes


def _callers_matter(scorer: Candidate) -> bool:
    return bool(scorer.callers) and all(each.adds for each in scorer.callers)


def _open(root: Path, scorer: Candidate, launch: Launch) -> AbstractContextManager[Evaluator]:
    path = root / scorer.file
    if scorer.kind == "toolkit":
        entries = {"single": "evaluatePCKh.m", "multi": "evaluateAP.m"}
        lacking = [task for task, name in entries.items() if not path.with_name(name).is_file()]
        if len(lacking) == 2:
            raise InputError(f"{scorer} is incomplete: it has no {' and no '.join(entries.values())}.")
        task = launch.task or ("multi" if "single" in lacking else "single" if lacking else None)
        return open_toolkit(replace(launch, source=path.parent, task=task))
    arguments = {
        "scorer": ["scorer", str(root), str(path), scorer.name],
        "function": ["function", str(path), scorer.name, "multi"],
        "adapter": ["entry", ADAPTERS.get(scorer.adapter, ""), str(root), str(path)],
    }
    return open_worker(printable(str(scorer)), arguments[scorer.kind], launch)
