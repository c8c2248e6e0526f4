"""Opens the scorer of a folder or a source file, or declines."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from conformance.evaluators.drivers import toolkit
from conformance.evaluators.drivers.names import role_of
from conformance.evaluators.finding import SUFFIXES, UNREAD, Checkout, Scorer
from conformance.evaluators.interface import Evaluator, Launch
from conformance.evaluators.loading.tree import root_of
from conformance.evaluators.official import open_toolkit
from conformance.evaluators.proof import proven
from conformance.evaluators.remote import connect_worker
from mpii_ref import InputError
from mpii_ref.errors import counted, printable
from mpii_ref.inputs import TASKS

_LISTED, _TRIED = 5, 3
_HEATMAPS = "seems to score heatmaps, as during training. That is not PCKh"
_VERIFY = "To judge the number that it prints, put `mpii verify --` before its evaluation command."
_GUESSES = {"gt": "labels", "pred": "pred", "mask": "annotated", "threshold": "0.5", "head_box": "head_box"}
_GUESSES["head_size"] = "glue.head_sizes(head_box)"
_GLUE = """\
To check its arithmetic, save this glue as mpii_glue.py, finish it, and run `mpii check mpii_glue.py:single`.

from conformance import glue

scorer = glue.load({file!r}{name})

def single(gt, pred, head_box):
    # gt, pred = glue.zero_based(gt, pred)  # If it adds 1 to the predictions.
    labels, annotated = glue.masked(gt)
    with glue.labels_at("annot/gt_valid.mat", gt, head_box):  # If it reads the labels from a file.
        result = scorer({arguments})  # If it prints: glue.printed(scorer, ...)
    return glue.read_table(result, fractions=False)"""


class Declined(InputError):
    """There is no verdict on a checkout. That says nothing against its code."""

    scorer: Scorer | None = None
    """The likeliest that was found. It has a family if it was called, and failed the proof."""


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
        if any(map(_has_own_arguments, checkout.scorers + checkout.unknown)):
            return checkout
    return None


def _has_own_arguments(scorer: Scorer) -> bool:
    """Whether its parameters show that it is neither `single(gt, pred, head_box)` nor `multi(groups)`."""
    first, second, third, *_ = (*map(role_of, scorer.code.required), "", "", "")
    if first in ("pred", "pred_file", "config") or second == "gt":
        return True
    return bool(scorer.family) and (third in ("head_size", "mask") or len(scorer.code.required) not in (1, 3))


def likely_scorers(checkout: Checkout, launch: Launch) -> list[Scorer]:
    """Those that may be meant, the likeliest first. Raises Declined if there is none."""
    for_mpii = [each for each in checkout.scorers if checkout.only or not each.is_for_other_data]
    if scorers := [each for each in for_mpii if each.scores(launch.task)]:
        return scorers
    task, counts = f" for the {launch.task} task" if launch.task else "", checkout.suffixes
    files = counted(sum(counts[suffix] for suffix in SUFFIXES), "source file")
    lines = [f"no verdict on {checkout.spec}: found no MPII scorer of a known family{task} in its {files}."]
    for each in checkout.unknown[:_LISTED]:
        lines.append(f"Found {each}, which {_HEATMAPS if each.takes_heatmaps else 'has its own interface'}.")
    if unread := [counted(counts[each], UNREAD[each]) for each in UNREAD if counts[each]]:
        lines.append(f"Lua and notebooks are not read, and it has {' and '.join(unread)}.")
    likeliest = next((each for each in checkout.unknown if not each.takes_heatmaps), None)
    raise _declined([*lines, *also_seen(checkout, [])], likeliest)


def also_seen(checkout: Checkout, used: list[Scorer], limit: int | None = _LISTED) -> list[str]:
    folder = checkout.spec.partition("::")[0]
    folder = folder if Path(folder).expanduser().is_dir() else str(checkout.root)
    others = [each for each in checkout.scorers if not any(map(each.is_part_of, used))]
    notes = []
    for each in others[:limit]:
        remark = ", which seems to be for another data set" if each.is_for_other_data else ""
        argument = shlex.quote(f"{folder}::{each.selector}")
        notes.append(f"Also found {each}{remark}. To check it, give {argument}")
    if len(others) > len(notes):
        notes.append(f"Less likely scorers, which --dry-run lists: {len(others) - len(notes)}.")
    for file, error in list(checkout.unreadable.items())[:limit]:
        notes.append(f"A file that may hold a scorer has a syntax error: {file}, {error}.")
    return notes


@contextmanager
def open_checkout(checkout: Checkout, launch: Launch) -> Iterator[Evaluator]:
    """If the likeliest scorer cannot be called, one beside it may be, such as the one that it calls."""
    if launch.source:
        raise InputError(f"--source is for a built-in name. Leave it out: {checkout.spec} is the source.")
    scorers = likely_scorers(checkout, launch)
    attempts = [each for each in scorers if each.file.parent == scorers[0].file.parent][:_TRIED]
    failures: list[str] = []
    for scorer in attempts:
        with ExitStack() as stack:
            try:
                evaluator = _open(scorer, launch, stack)
            except InputError as error:
                failures += f"{scorer} could not be driven: {error}".splitlines()
                continue
            others = also_seen(checkout, attempts[: attempts.index(scorer) + 1])
            notes = [f"Found {scorer}.", *failures, *evaluator.identity.notes, *others]
            evaluator.identity = replace(
                evaluator.identity,
                name=checkout.spec,
                version=checkout_version(checkout.root) or evaluator.identity.version,
                notes=tuple(map(printable, notes)),
                checkout=checkout.root,
                scorer=scorer,
            )
            yield evaluator
            return
    lines = [f"no verdict on {checkout.spec}.", *failures, *also_seen(checkout, attempts)]
    raise _declined(lines, attempts[0])


def _open(scorer: Scorer, launch: Launch, stack: ExitStack) -> Evaluator:
    assert scorer.family
    if scorer.family is toolkit.FAMILY:
        folder = scorer.file.parent
        tasks = [task for task in TASKS if (folder / toolkit.ENTRY_POINTS[task]).is_file()]
        task = launch.task or (tasks[0] if len(tasks) == 1 else None)
        return stack.enter_context(open_toolkit(replace(launch, source=folder, task=task)))
    arguments = [scorer.family.name, os.path.relpath(scorer.root), str(scorer.relative), scorer.code.name]
    return proven(stack.enter_context(connect_worker("the scorer", arguments, [scorer.root], launch)), scorer)


def _declined(lines: list[str], scorer: Scorer | None) -> Declined:
    error = Declined("\n".join(map(printable, [*lines, _VERIFY, *_glue_for(scorer)])))
    error.scorer = scorer
    return error


def _glue_for(scorer: Scorer | None) -> list[str]:
    if not scorer or scorer.file.suffix != ".py" or (scorer.family and scorer.family.task == "multi"):
        return ["To check a scorer's arithmetic, write a few lines of glue: see docs/repositories.md."]
    arguments = ", ".join(f"{each}={_GUESSES.get(role_of(each), '...')}" for each in scorer.code.required)
    name = f", {scorer.code.name!r}" if scorer.code.name else ""
    return _GLUE.format(file=str(scorer.file), name=name, arguments=arguments).splitlines()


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
