"""A report on one evaluator. Its fields are the JSON format, so they can be added to but never changed."""

import html
from importlib import import_module
from typing import Any, Literal

import msgspec

from conformance.cases import Tier
from conformance.gate import Gate
from conformance.impact import Cost, Impact, Safety, Standing
from conformance.text import json_text
from conformance.verdicts import FAILURES, Outcome, WrongValue
from mpii_ref.inputs import Task

FORMAT_VERSION = 1


class CaseResult(msgspec.Struct, frozen=True):
    id: str
    task: Task
    tier: Tier
    outcome: Outcome
    message: str
    wrong: list[WrongValue]
    why: str
    """What the case is about."""

    @property
    def failed(self) -> bool:
        return self.outcome in FAILURES


class Tally(msgspec.Struct, frozen=True):
    """The cases of one task and tier."""

    task: Task
    tier: Tier
    verdict: Literal["pass", "fail", "unjudged"]
    outcomes: dict[Outcome, int]


class OutputVerdict(msgspec.Struct, frozen=True):
    task: Task
    output: str
    verdict: Literal["pass", "fail", "not_reported"]
    judged: dict[Tier, int]
    wrong: dict[Tier, int]


class RuleVerdict(msgspec.Struct, frozen=True):
    rule: str
    verdict: Literal["pass", "broken", "unexplained", "untested"]
    """`pass`: the causes, which break other rules, account for all that its cases show."""


class Cause(msgspec.Struct, frozen=True):
    id: str
    task: Task
    parameter: Any
    rule: str
    says: str
    fix: str
    outputs: list[str]
    cases: int
    """The failing cases in which it has a part."""
    witness: CaseResult
    """With the one value that shows this cause."""
    equally: dict[str, str]
    """Other deviations that fit the answers just as well, with their sentences."""
    cost: Cost | None
    cost_parameter: Any
    """The parameter at which the cost was measured, which is always `parameter`."""
    cost_data: str
    """The files or the scene that it was measured on."""
    reorders: bool
    """It changes the ranking of the user's prediction files."""
    confirmed: bool
    """It predicted answers that it was not fitted to. Otherwise it is only suspected."""
    where: str | None = None
    """`file:line` in the checkout, if an edit is known."""


class LabelFile(msgspec.Struct, frozen=True):
    file: str
    status: Literal["exact", "copy", "altered", "other"]
    says: str


class Patch(msgspec.Struct, frozen=True):
    file: str | None = None
    folder: str | None = None
    """Where to apply it."""
    mends: list[str] = []
    remains: list[str] = []
    safety: list[Safety] = []
    """As `remains`, from the check of a patched copy."""
    reason: str = ""
    """Why none was written."""


class Report(msgspec.Struct, frozen=True):
    format_version: int
    suite_version: str
    name: str
    version: str
    conforms: bool
    explained: bool
    repeatable: bool
    """It gave the same answers when it was asked again."""
    safety: list[Safety]
    impact: list[Impact]
    deviations: list[str]
    causes: list[Cause]
    """Costliest first."""
    unexplained: list[CaseResult]
    """Smallest first."""
    tiers: list[Tally]
    outputs: list[OutputVerdict]
    ignored_keys: list[str]
    """In its results, and naming no output."""
    rules: list[RuleVerdict]
    ranking: list[Standing]
    """The user's prediction files, officially and as the evaluator scored them."""
    gate: Gate | None
    cases: list[CaseResult]
    cautions: list[str]
    """What is no failure here, but may do harm in use."""
    notes: list[str]
    """How the evaluator was found and called."""
    label_files: list[LabelFile] = []
    patch: Patch | None = None

    @property
    def altered(self) -> list[LabelFile]:
        return [each for each in self.label_files if each.status == "altered"]

    @property
    def title(self) -> str:
        return f"{self.name} {self.version}".strip()

    @property
    def accepted(self) -> bool:
        return self.gate.passed if self.gate else self.conforms

    def to_json(self) -> str:
        """As `mpii check --json` prints it: in ASCII, with NaN as null."""
        return json_text(self)

    def __repr__(self) -> str:
        return str(import_module(f"{__package__}.summary").plain_text(self))

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{html.escape(repr(self))}</pre>'
