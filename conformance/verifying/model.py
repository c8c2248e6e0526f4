"""The verdict on one printed row. Its fields are the JSON format, so none may ever change."""

from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec.structs import replace

from conformance.text import json_text
from conformance.verifying.text import Row

FORMAT_VERSION = 1
Status = Literal["official", "off", "consistent", "unknown"]
Stage = Literal["labels", "selection", "formula", "printing"]


class VerifiedOutput(msgspec.Struct, frozen=True):
    printed: float
    status: Status
    official: float | None = None
    range: tuple[float, float] | None = None
    """For a row alone, where the official value must lie."""
    computed: float | None = None
    """The toolkit's value on the labels at hand, which is the official one if they are a known set."""
    decimals: int = 2


class VerifiedCause(msgspec.Struct, frozen=True):
    id: str
    stage: Stage
    says: str
    outputs: tuple[str, ...]
    where: str | None
    confirmed: bool
    """It was seen directly, or it predicts numbers that it was not fitted to."""


class LabelsUsed(msgspec.Struct, frozen=True):
    file: str
    known: str | None
    """The id of the known set whose labels these are."""


class Verification(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    name: str
    evidence: Literal["run", "predictions", "row"]
    outputs: dict[str, VerifiedOutput]
    causes: tuple[VerifiedCause, ...] = ()
    labels: LabelsUsed | None = None
    predictions: str | None = None
    """Where the predictions were seen."""
    notes: tuple[str, ...] = ()

    def to_json(self) -> str:
        return json_text(self)


def unknown(row: Row, why: str) -> Verification:
    outputs = {
        key: VerifiedOutput(one.value, "unknown", decimals=one.decimals) for key, one in row.numbers.items()
    }
    return Verification(name=row.name, evidence="run", outputs=outputs, notes=(why,))


def withheld(verdict: Verification, status: Status, why: str) -> Verification:
    """The same, with no verdict where it had this status."""
    if all(each.status != status for each in verdict.outputs.values()):
        return verdict
    outputs = {
        key: replace(each, status="unknown", official=None) if each.status == status else each
        for key, each in verdict.outputs.items()
    }
    causes = () if status == "off" else verdict.causes
    return replace(verdict, outputs=outputs, causes=causes, notes=tuple(dict.fromkeys([why, *verdict.notes])))


def exit_status(rows: Sequence[Verification], narrowed: bool) -> int:
    """Unless outputs were named, only a Total has to be known."""
    outputs = [each for row in rows for each in row.outputs.values()]
    if any(each.status == "off" for each in outputs):
        return 1
    totals = [row.outputs["total"] for row in rows if "total" in row.outputs]
    needed = totals if totals and not narrowed else outputs
    return 0 if needed and all(each.status != "unknown" for each in needed) else 2
