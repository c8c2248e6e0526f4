"""`mpii quirks`"""

from typing import Annotated

import typer


def command(
    id_: Annotated[
        str | None,
        typer.Argument(
            metavar="[ID]", help="A quirk, a rule such as M6, or a deviation or case that mpii check names."
        ),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print a JSON array of full entries.")] = False,
) -> None:
    """Explain where the toolkit departs from the papers.

    With no ID, list the quirks, those that matter most first. A case is printed as a case file.
    """
    import msgspec

    from conformance._quirks import terminal
    from conformance._quirks.catalogue import QUIRKS
    from conformance._quirks.entries import look_up

    if id_ and "/" in id_:
        from conformance._cases.storage import cases_text
        from conformance._selection import Selection
        from mpii_ref import InputError

        if not (cases := Selection(patterns=[id_]).cases()):
            raise InputError(f"no case matches {id_!r}. `mpii check reference --json` lists them all.")
        print(cases_text(cases), end="")
    elif json:
        entries = list(map(look_up, QUIRKS if id_ is None else [id_]))
        print(msgspec.json.format(msgspec.json.encode(entries)).decode())
    else:
        print(terminal.listing() if id_ is None else terminal.describe(look_up(id_)))
