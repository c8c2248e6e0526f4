"""`mpii quirks`"""

from typing import Annotated

import msgspec
import typer

from conformance.api import find_cases
from conformance.cases import cases_text
from conformance.spec import QUIRKS, describe, listing, look_up, search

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
        print(cases_text(find_cases(query)), end="")
        return
    # If nothing is found, look_up raises and names the nearest ids.
    ids = (search(query) or [query]) if words else list(QUIRKS)
    if json:
        entries = list(map(look_up, ids[:1] if ids[0] == query.strip().lower() else ids))
        print(msgspec.json.format(msgspec.json.encode(entries)).decode())
    elif not words:
        print(listing(ids))
    else:
        print(describe(look_up(ids[0])))
        if ids[1:]:
            print(f"\nOther matches:\n{listing(ids[1:])}")
