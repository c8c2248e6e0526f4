"""The verdict on one printed row. Its fields are the JSON format, so none may ever change."""

from collections.abc import Sequence
from typing import Literal

import msgspec

from conformance.text import json_text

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


def exit_status(rows: Sequence[Verification], narrowed: bool) -> int:
    """Unless outputs were named, only a Total has to be known."""
    outputs = [pair for row in rows for pair in row.outputs.items()]
    if any(output.status == "off" for _, output in outputs):
        return 1
    needed = [output for key, output in outputs if narrowed or key == "total"] or [
        each for _, each in outputs
    ]
    return 0 if needed and all(output.status != "unknown" for output in needed) else 2
