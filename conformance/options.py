"""The options of a check, under the names that the command gives them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict

from conformance.cases import Case
from conformance.evaluators import Launch
from conformance.selection import Selection
from mpii_ref import InputError
from mpii_ref.inputs import Task
from mpii_ref.io import AnyPath, require_writable


class Options(TypedDict, total=False):
    """docs/api.md describes each. One that the command lets you repeat takes one value or several."""

    task: Task | None
    source: AnyPath | None
    python: AnyPath | None
    timeout: float
    name: str | None
    tier: str | Sequence[str] | None
    output: str | Sequence[str] | None
    case: str | Sequence[str] | None
    cases: AnyPath | Case | Sequence[AnyPath | Case] | None
    baseline: AnyPath | None
    update: bool
    data: Sequence[AnyPath] | None
    groups: AnyPath | None
    subset: AnyPath | None
    origin: int
    html: AnyPath | None
    markdown: AnyPath | None
    junit: AnyPath | None
    patch: AnyPath | None
    force: bool


@dataclass(frozen=True)
class Settings:
    """The options, once they are known to make sense together."""

    launch: Launch
    selection: Selection
    baseline: Path | None
    update: bool
    data: list[Path]
    """The ground truth, and then the prediction files."""
    groups: Path | None
    subset: Path | None
    origin: int
    report_files: dict[str, Path]
    patch: Path | None
    name: str | None
    force: bool

    def require_no_loss(self, evaluator_files: Iterable[Path | None]) -> None:
        """Raises InputError if a file that the check would write is an input, or must be kept."""
        reports, baseline = list(filter(None, [*self.report_files.values(), self.patch])), self.baseline
        written = [*reports, baseline] if baseline and self.update else reports
        if len({path.resolve() for path in written}) < len(written):
            raise InputError("two outputs have the same file. Give each its own.")
        case_files = [each for each in self.selection.saved if isinstance(each, Path)]
        read = [*self.data, self.groups, self.subset, *case_files, *evaluator_files]
        for path in reports:
            require_writable(path, [*read, baseline], force=self.force, report=True)
        if baseline and self.update:
            require_writable(baseline, read, force=True)  # Reading it refuses what is no baseline.


def settings_of(options: Options, evaluator_files: Iterable[Path]) -> Settings:
    if unknown := sorted(options.keys() - Options.__annotations__.keys()):
        raise TypeError(f"{unknown[0]!r} is no option. Choose from {', '.join(Options.__annotations__)}.")
    reports = {
        "html": options.get("html"),
        "markdown": options.get("markdown"),
        "junit": options.get("junit"),
    }
    saved = [each if isinstance(each, Case) else Path(each) for each in _listed(options.get("cases"))]
    if not saved and options.get("cases") is not None:
        raise InputError("cases is empty. Leave it out to run the whole corpus.")
    settings = Settings(
        Launch(
            options.get("task"),
            _path(options.get("source")),
            _path(options.get("python")),
            options.get("timeout", Launch.timeout),
        ),
        Selection(
            _listed(options.get("tier")), _listed(options.get("output")), _listed(options.get("case")), saved
        ),
        _path(options.get("baseline")),
        options.get("update", False),
        list(map(Path, _listed(options.get("data")))),
        _path(options.get("groups")),
        _path(options.get("subset")),
        options.get("origin", 1),
        {form: Path(path) for form, path in reports.items() if path},
        _path(options.get("patch")),
        options.get("name"),
        options.get("force", False),
    )
    _require_sense(settings)
    settings.require_no_loss(evaluator_files)
    return settings


def _require_sense(settings: Settings) -> None:
    if settings.update and not settings.baseline:
        raise InputError("--update writes a baseline. Name its file with --baseline FILE.")
    if len(settings.data) == 1:
        raise InputError("data is the ground truth's file, and then at least one file of predictions.")
    if not settings.data and (settings.groups or settings.subset or settings.origin != 1):
        raise InputError(
            "--groups, --subset and --origin describe the files of --data GT PRED. Give that too."
        )


def _path(given: AnyPath | None) -> Path | None:
    return Path(given) if given else None


def _listed(given: Any) -> list[Any]:
    return [] if given is None else [given] if isinstance(given, str | PathLike | Case) else list(given)
