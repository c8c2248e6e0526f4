"""`mpii quirks`"""

from typing import Annotated

import msgspec
import typer

from conformance.cases import cases_text
from conformance.reports import Line, describe, listing, print_parts
from conformance.selection import Selection
from conformance.spec import QUIRKS, look_up, search
from mpii_ref import InputError

_WORDS = "Words to search for, or the id of a quirk, a rule such as M6, a deviation or a case."


def command(
    words: Annotated[list[str] | None, typer.Argument(metavar="[WORDS]...", help=_WORDS)] = None,
    json: Annotated[bool, typer.Option("--json", help="Print a JSON array of full entries.")] = False,
) -> None:
    """Search for a quirk, a rule, a deviation or a case, and explain it.

    With no WORDS, list the quirks: where the toolkit departs from the papers. A case prints as a case file.
    """

    query = " ".join(words or [])
    if "/" in query and " " not in query:
        if not (cases := Selection(patterns=[query]).cases()):
            raise InputError(f"no case matches {query!r}. `mpii check reference --json` lists them all.")
        print(cases_text(cases), end="")
        return
    # If nothing is found, look_up raises and names the nearest ids.
    ids = (search(query) or [query]) if words else list(QUIRKS)
    if json:
        entries = list(map(look_up, ids[:1] if ids[0] == query.strip().lower() else ids))
        print(msgspec.json.format(msgspec.json.encode(entries)).decode())
    elif not words:
        print_parts(listing(ids))
    else:
        print_parts(describe(look_up(ids[0])))
        if ids[1:]:
            print_parts([Line(title="Other matches:", gap=True), *listing(ids[1:])])
