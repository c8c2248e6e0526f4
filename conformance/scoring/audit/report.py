"""An audit as text, and as JSON."""

import json
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from typing import Any

from conformance.scoring.audit.findings import Audit, Finding
from conformance.scoring.records import FORMAT_VERSION
from mpii_ref.arrays import is_present
from mpii_ref.errors import counted, printable
from mpii_ref.joints import JOINT_NAMES, SCORED

_SHOWN_ROWS = 10


def audit_text(path: Path, audit: Audit) -> str:
    people = counted(len(audit.labels.gt), "person", "people")
    lines = [f"{path}: {people}, {counted(_scored_joints(audit), 'scored joint')}", _identity(audit), ""]
    for kind, entries in {"finding": audit.findings, "note": audit.notes}.items():
        for entry in entries:
            lines.append(f"{kind}: {_message(entry)} [{entry.code}]")
            lines += [f"  {_place(each)}" for each in _people(audit, entry, _SHOWN_ROWS)]
            if len(entry.rows) > _SHOWN_ROWS:
                lines.append(f"  and {len(entry.rows) - _SHOWN_ROWS:,} more, which --json lists")
    lines.append(f"{counted(len(audit.findings), 'finding')}, {counted(len(audit.notes), 'note')}")
    return "\n".join(map(printable, lines))


def audit_json(path: Path, audit: Audit) -> str:
    def listed(entries: list[Finding]) -> list[dict[str, Any]]:
        return [{"code": e.code, "message": _message(e), "people": [*_people(audit, e)]} for e in entries]

    return json.dumps(
        {
            "format_version": FORMAT_VERSION,
            "file": str(path),
            "count": len(audit.labels.gt),
            "scored_joints": _scored_joints(audit),
            "nearest": audit.known and audit.known.id,
            "shared": audit.shared,
            "held": audit.comparison.held if audit.comparison else 0,
            "in_order": audit.comparison and audit.comparison.in_order,
            "same_as": audit.copy,
            "exact": audit.exact,
            "findings": listed(audit.findings),
            "notes": listed(audit.notes),
        }
    )


def _scored_joints(audit: Audit) -> int:
    return int(is_present(audit.labels.gt)[:, SCORED].sum())


def _identity(audit: Audit) -> str:
    if audit.known is None or audit.comparison is None:
        return "These labels have nobody in common with a known set."
    if audit.exact:
        return f"These are the exact labels of {audit.known.title}, as in {audit.copy}."
    if audit.is_original:
        return f"These are the labels of {audit.known.title}, but slightly rounded or moved."
    if audit.copy:
        return f"These are the labels of {audit.copy}, an inexact copy of {audit.known.title}."
    held, size = audit.comparison.held, len(audit.known.people)
    share = "all" if held == size else f"{held:,} of the"
    order = "" if audit.comparison.in_order else ", in another order"
    if changed := audit.shared - int(audit.comparison.intact.sum()):
        order += f", with changes in {counted(changed, 'row')}"
    besides = {"repeated row": audit.shared - held, "other row": len(audit.labels.gt) - audit.shared}
    others = "".join(f", and {counted(count, what)}" for what, count in besides.items() if count)
    return f"These labels hold {share} {size:,} people of {audit.known.title}{order}{others}."


def _message(entry: Finding) -> str:
    return f"{entry.summary}. {entry.advice}".strip()


def _people(audit: Audit, entry: Finding, most: int | None = None) -> Iterator[dict[str, Any]]:
    for row in entry.rows[:most].tolist():
        joints = [] if entry.joints is None else list(compress(JOINT_NAMES, entry.joints[row]))
        yield {"row": row + 1, "image": str(audit.labels.image_names[row]), "joints": joints}


def _place(person: dict[str, Any]) -> str:
    place = ", ".join(filter(None, [f"row {person['row']:,}", person["image"]]))
    return ": ".join(filter(None, [place, ", ".join(person["joints"])]))
