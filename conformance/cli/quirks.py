"""`mpii quirks`"""

from typing import Annotated

import msgspec
import typer

from conformance.api import Case, find_cases, lookup
from conformance.cases import cases_text
from conformance.spec import QUIRKS, describe, listing


def command(
    id_: Annotated[
        str | None,
        typer.Argument(
            metavar="[ID]", help="A quirk, a rule such as M6, or a deviation or case that mpii check names."
        ),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print a JSON array of full entries.")] = False,
) -> None:
    """Explain a quirk, a rule, a deviation or a case.

    With no ID, list the quirks: where the toolkit departs from the papers. A case is printed as a case file.
    """

    found = find_cases(id_) if id_ and "/" in id_ else list(map(lookup, QUIRKS if id_ is None else [id_]))
    if isinstance(first := found[0], Case):
        print(cases_text(each for each in found if isinstance(each, Case)), end="")
    elif json:
        print(msgspec.json.format(msgspec.json.encode(found)).decode())
    else:
        print(listing() if id_ is None else describe(first))
