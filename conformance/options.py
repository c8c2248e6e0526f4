"""The options of a check, under the names that the command gives them."""

from collections.abc import Callable, Iterable, Sequence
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


class Settings:
    """The options, once they are known to make sense together."""

    def __init__(self, options: Options) -> None:
        if unknown := sorted(options.keys() - Options.__annotations__.keys()):
            raise TypeError(f"{unknown[0]!r} is no option. Choose from {', '.join(Options.__annotations__)}.")
        given: Callable[..., Any] = options.get
        saved = [each if isinstance(each, Case) else Path(each) for each in _listed(given("cases"))]
        if not saved and given("cases") is not None:
            raise InputError("cases is empty. Leave it out to run the whole corpus.")
        source, python = _path(given("source")), _path(given("python"))
        self.launch = Launch(given("task"), source, python, given("timeout", Launch.timeout))
        tiers, outputs, patterns = map(_listed, (given("tier"), given("output"), given("case")))
        self.selection = Selection(tiers, outputs, patterns, saved)
        self.baseline, self.update = _path(given("baseline")), given("update", False)
        self.data = list(map(Path, _listed(given("data"))))
        """The ground truth, and then the prediction files."""
        self.groups, self.subset = _path(given("groups")), _path(given("subset"))
        self.origin = given("origin", 1)
        forms = {"html": given("html"), "markdown": given("markdown"), "junit": given("junit")}
        self.report_files = {form: Path(path) for form, path in forms.items() if path}
        self.patch, self.name, self.force = _path(given("patch")), given("name"), given("force", False)
        if self.update and not self.baseline:
            raise InputError("--update writes a baseline. Name its file with --baseline FILE.")
        if len(self.data) == 1:
            raise InputError("data is the ground truth's file, and then at least one file of predictions.")
        if not self.data and (self.groups or self.subset or self.origin != 1):
            raise InputError("--groups, --subset and --origin describe the files of --data. Give that too.")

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


def _path(given: AnyPath | None) -> Path | None:
    return Path(given) if given else None


def _listed(given: Any) -> list[Any]:
    return [] if given is None else [given] if isinstance(given, str | PathLike | Case) else list(given)
