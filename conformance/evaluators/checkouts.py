"""Opens the scorer of a folder or a source file."""

import shlex
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from conformance.evaluators.builtin import ADAPTERS, checkout_version
from conformance.evaluators.discovery import Candidate, Found, find, has_own_arguments
from conformance.evaluators.glue_file import glue_for
from conformance.evaluators.interface import Evaluator, Launch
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
_LISTED, _TRIED = 8, 3
_NEARLY_AS_LIKELY, _WORTH_LISTING = 0.7, 3
_SEEN = {
    "proxy": "{} scores heatmaps during training. That is not PCKh, and it is not checked.",
    "heatmaps": "{} works on heatmaps, not in the image. That is not PCKh, and it is not checked.",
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
            return [each if each in scorers else replace(each, kind="scorer") for each in known] or [asked]
        if not scorers:
            task = f" for the {launch.task} task" if launch.task else ""
            headline = f"found no MPII scorer{task} in {self.spec} (source files read: {self.found.files})."
            advice = "If it has one, name it as FOLDER::file.py:function. See docs/repositories.md."
            raise InputError("\n".join([headline, *self.also_seen([]), advice]))
        return scorers

    def argument(self, candidate: Candidate) -> str:
        """What selects it."""
        folder = self.spec if Path(self.spec).expanduser().is_dir() else self.spec.partition("::")[0]
        return shlex.quote(
            f"{folder if Path(folder).expanduser().is_dir() else self.root}::{candidate.selector}"
        )

    def also_seen(self, used: list[Candidate]) -> list[str]:
        others = [each for each in self.found.scorers if each not in used]
        listed = [each for each in others if each.likelihood >= _WORTH_LISTING][:_LISTED]
        notes = [f"Also found {each}. To check it, give {self.argument(each)}" for each in listed]
        if len(others) > len(listed):
            notes.append(f"Less likely candidates, which --dry-run lists: {len(others) - len(listed)}.")
        for kind, sentence in _SEEN.items():
            seen = [each for each in self.found.candidates if each.kind == kind and each not in used]
            notes += map(sentence.format, seen[:1])
        for each in [each for each in self.found.candidates if each.kind == "other_pck" and not used][
            :_LISTED
        ]:
            notes.append(f"{each} is a PCK that names no head size. To try it, give {self.argument(each)}")
        notes += [
            f"A file that may hold a scorer has a syntax error: {each}." for each in self.found.unreadable[:3]
        ]
        return list(map(printable, notes))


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
    rivals = [
        each for each in scorers[1:_TRIED] if each.likelihood >= _NEARLY_AS_LIKELY * scorers[0].likelihood
    ]
    tried: list[Candidate] = []
    failures: list[str] = []
    for scorer in [scorers[0], *rivals]:
        tried.append(scorer)
        with ExitStack() as stack:
            try:
                evaluator = stack.enter_context(_open(checkout.root, scorer, launch))
                if scorer.kind != "scorer":
                    prove(evaluator, str(scorer))
            except InputError as error:
                failures.append(str(error))
                if NOT_PROVEN in str(error) or all(each.file == scorer.file for each in rivals):
                    continue
                break
            passed_over = [
                f"The likelier {each} could not be called, and is not checked." for each in tried[:-1]
            ]
            notes = (f"Found {scorer}.", *passed_over, *evaluator.identity.notes, *checkout.also_seen(tried))
            version = checkout_version(checkout.root) or evaluator.identity.version
            evaluator.identity = replace(evaluator.identity, name=checkout.spec, version=version, notes=notes)
            yield evaluator
            return
    lines = [f"no verdict on {checkout.spec}.", *failures, *checkout.also_seen(tried)]
    raise InputError("\n".join([*lines, *glue_for(checkout.root, scorers[0])]))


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
