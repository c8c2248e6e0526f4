"""Opens the scorer of a folder or a source file, or declines."""

import shlex
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from conformance.evaluators.declining import declined
from conformance.evaluators.drivers import toolkit
from conformance.evaluators.drivers.names import role_of
from conformance.evaluators.finding import SUFFIXES, UNREAD, Found, Scorer, find
from conformance.evaluators.interface import Evaluator, Launch, ScorerSource
from conformance.evaluators.loading.tree import root_of
from conformance.evaluators.official import open_toolkit
from conformance.evaluators.proof import proven
from conformance.evaluators.workers import open_driver
from mpii_ref import InputError
from mpii_ref.errors import counted, printable
from mpii_ref.inputs import TASKS

_LISTED, _TRIED = 5, 3
_HEATMAPS = "seems to score heatmaps, as during training. That is not PCKh"
_SUPPLIED = "We supply the head sizes, so the way in which the project computes them is not checked."


@dataclass(frozen=True)
class Checkout:
    spec: str
    root: Path
    file: Path | None = None
    name: str | None = None
    """With a file, the one scorer that is meant. Empty for a script."""

    @cached_property
    def found(self) -> Found:
        return find(self.root, self.file, self.name)

    def scorers(self, launch: Launch) -> list[Scorer]:
        """Those that may be meant, the likeliest first. Raises Declined if there is none."""
        found = self.found
        for_mpii = [each for each in found.scorers if self.file or not each.is_for_other_data]
        if scorers := [each for each in for_mpii if each.scores(launch.task)]:
            return scorers
        task = f" for the {launch.task} task" if launch.task else ""
        files = counted(sum(found.files[suffix] for suffix in SUFFIXES), "source file")
        lines = [f"no verdict on {self.spec}: found no MPII scorer of a known family{task} in its {files}."]
        for each in found.unknown[:_LISTED]:
            lines.append(
                f"Found {each}, which {_HEATMAPS if each.takes_heatmaps else 'has its own interface'}."
            )
        if unread := [counted(found.files[each], UNREAD[each]) for each in UNREAD if found.files[each]]:
            lines.append(f"Lua and notebooks are not read, and it has {' and '.join(unread)}.")
        likeliest = next((each for each in found.unknown if not each.takes_heatmaps), None)
        raise declined([*lines, *self.also_seen([])], self.root, likeliest)

    def also_seen(self, used: list[Scorer], limit: int | None = _LISTED) -> list[str]:
        folder = self.spec.partition("::")[0]
        folder = folder if Path(folder).expanduser().is_dir() else str(self.root)
        others = [each for each in self.found.scorers if not any(map(each.is_part_of, used))]
        notes = []
        for each in others[:limit]:
            remark = ", which seems to be for another data set" if each.is_for_other_data else ""
            argument = shlex.quote(f"{folder}::{each.selector}")
            notes.append(f"Also found {each}{remark}. To check it, give {argument}")
        if len(others) > len(notes):
            notes.append(f"Less likely scorers, which --dry-run lists: {len(others) - len(notes)}.")
        for place in self.found.unreadable[:limit]:
            notes.append(f"A file that may hold a scorer has a syntax error: {place}.")
        return notes


def checkout_of(spec: str) -> Checkout | None:
    """None if `spec` is no folder or source file, or if it names a function written for this suite."""
    path = Path(spec).expanduser()
    if path.is_dir():
        return Checkout(spec, path.resolve())
    if path.is_file() and path.suffix in SUFFIXES:
        return Checkout(spec, root_of(path.resolve()), path.resolve())
    folder, _, selector = spec.rpartition("::")
    if folder and (root := Path(folder).expanduser().resolve()).is_dir():
        file, _, name = (selector, "", "") if selector.endswith(SUFFIXES) else selector.rpartition(":")
        if not (root / file).is_file() or ".." in Path(file).parts or Path(file).is_absolute():
            raise InputError(f"{folder} has no file {file or selector!r}. --dry-run lists its scorers.")
        return Checkout(spec, root, root / file, name)
    place, _, name = spec.rpartition(":")
    path = Path(place.removesuffix(":")).expanduser().resolve()
    if path.suffix == ".py" and path.is_file():
        checkout = Checkout(spec, root_of(path), path, name)
        if any(map(_has_own_arguments, checkout.found.scorers + checkout.found.unknown)):
            return checkout
    return None


def _has_own_arguments(scorer: Scorer) -> bool:
    """Whether its parameters show that it is neither `single(gt, pred, head_box)` nor `multi(groups)`."""
    first, second, third, *_ = (*map(role_of, scorer.code.required), "", "", "")
    if first in ("pred", "pred_file", "config") or second == "gt":
        return True
    return bool(scorer.family) and (third in ("head_size", "mask") or len(scorer.code.required) not in (1, 3))


@contextmanager
def open_checkout(checkout: Checkout, launch: Launch) -> Iterator[Evaluator]:
    """If the likeliest scorer cannot be called, one beside it may be, such as the one that it calls."""
    if launch.source:
        raise InputError(f"--source is for a built-in name. Leave it out: {checkout.spec} is the source.")
    scorers = checkout.scorers(launch)
    attempts = [each for each in scorers if each.file.parent == scorers[0].file.parent][:_TRIED]
    failures: list[str] = []
    for scorer in attempts:
        assert scorer.family
        with ExitStack() as stack:
            try:
                evaluator, notes = stack.enter_context(_open(checkout.root, scorer, launch))
            except InputError as error:
                failures += f"{scorer} could not be driven: {error}".splitlines()
                continue
            others = checkout.also_seen(attempts[: attempts.index(scorer) + 1])
            file, code = checkout.root / scorer.file, scorer.code
            evaluator.identity = replace(
                evaluator.identity,
                name=checkout.spec,
                version=checkout_version(checkout.root) or evaluator.identity.version,
                notes=tuple(map(printable, [f"Found {scorer}.", *failures, *notes, *others])),
                checkout=checkout.root,
                scorer=ScorerSource(file, code.line, code.name, scorer.family.name),
            )
            yield evaluator
            return
    lines = [f"no verdict on {checkout.spec}.", *failures, *checkout.also_seen(attempts)]
    raise declined(lines, checkout.root, attempts[0])


@contextmanager
def _open(root: Path, scorer: Scorer, launch: Launch) -> Iterator[tuple[Evaluator, list[str]]]:
    if scorer.family is toolkit.FAMILY:
        folder = (root / scorer.file).parent
        tasks = [task for task in TASKS if (folder / toolkit.ENTRY_POINTS[task]).is_file()]
        task = launch.task or (tasks[0] if len(tasks) == 1 else None)
        with open_toolkit(replace(launch, source=folder, task=task)) as copy:
            yield copy, []
        return
    with open_driver(root, scorer, launch) as driven:
        evaluator, notes = proven(driven, scorer, root)
        yield evaluator, [*driven.notes, *notes, *([_SUPPLIED] if driven.identity.supplied else [])]


def checkout_version(source: Path) -> str:
    """The commit, marked if Python files were edited since. Empty for a folder that is no repository."""
    if not (source / ".git").exists() or not shutil.which("git"):
        return ""
    commit = _git(source, "rev-parse", "--verify", "--short=8", "HEAD")
    edited = commit and _git(source, "status", "--porcelain", "--untracked-files=no", "--", "*.py")
    return f"{commit}-edited" if edited else commit


def _git(source: Path, *arguments: str) -> str:
    # With optional locks, `status` rewrites the checkout's index.
    command = ["git", "--no-optional-locks", "-C", str(source), *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace").stdout.strip()
