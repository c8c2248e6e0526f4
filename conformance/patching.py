"""`--patch`: a diff of the known edits, which is written only after a patched copy has been checked."""

import difflib
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from conformance.evaluators import Identity, edits_for, source_lines
from conformance.reports import Patch, Report
from mpii_ref.errors import InputError, printable
from mpii_ref.io import replacing

_COPIED = (".py", ".m", ".yaml", ".yml", ".json", ".mat", ".h5")
_MOST_BYTES = 5_000_000
_USUAL = {"head": "head-top-only", "at.0.1": "at-next-threshold", "total": "total-mean-of-joints"}
_RANK = {"official": 2, "equal": 2, "unknown": 1, "off": 0}


def write_patch(path: Path, report: Report, identity: Identity, check: Callable[[str], Report]) -> Patch:
    """`check` takes what `mpii check` takes. The checkout is only read."""
    scorer, checkout = identity.scorer, identity.checkout
    if not (scorer and checkout and scorer.file.resolve().is_relative_to(checkout.resolve())):
        return Patch(reason="that needs a scorer whose file lies in a checkout")
    file, before = scorer.file.resolve().relative_to(checkout.resolve()), source_lines(scorer.file)
    # One mistake can hide another, so the usual edit is tried too where an output is off for no known reason.
    unexplained = [each.output for each in report.safety if each.status == "off" and not each.causes]
    after, mends = list(before), []
    for deviation in dict.fromkeys([*report.deviations, *(_USUAL.get(each, "") for each in unexplained)]):
        if edits := dict(edits_for(deviation, scorer, after)):
            after = [edits.get(index, line) for index, line in enumerate(after)]
            mends.append(deviation)
    if not mends:
        return Patch(reason="no known edit fits this scorer")

    with tempfile.TemporaryDirectory(prefix=".mpii-") as scratch:
        copy = Path(scratch, checkout.name)
        with suppress(shutil.Error):  # The check of the copy shows whether an unreadable file is needed.
            shutil.copytree(checkout, copy, symlinks=True, ignore=_needless, copy_function=shutil.copyfile)
        (copy / file).parent.mkdir(parents=True, exist_ok=True)
        (copy / file).write_bytes("".join(after).encode(errors="surrogateescape"))
        try:
            patched = check(f"{copy}::{file}:{scorer.code.name}".removesuffix(":"))
        except InputError:
            return Patch(reason="a copy with the known edits could not be run")
    if not _is_mended(report, patched, mends):
        return Patch(reason="on a copy, the known edits did not do what they should")

    # Without a `diff --git` line, git takes the paths from the current folder, and not from its top.
    name = file.as_posix() + ("\t" if " " in file.as_posix() else "")
    diff = difflib.unified_diff(before, after, f"a/{name}", f"b/{name}")
    lines = [f"# Written by mpii-conformance. It mends {', '.join(mends)}.\n"]
    lines += (line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in diff)
    with replacing(path) as written:
        written.write_bytes("".join(lines).encode(errors="surrogateescape"))
    paths = printable(str(path.absolute())), printable(str(checkout))
    return Patch(*paths, mends, patched.deviations, patched.safety)


def _needless(folder: str, names: list[str]) -> list[str]:
    paths = [Path(folder, name) for name in names if not name.startswith(".")]
    files = [path for path in paths if path.suffix in _COPIED and path.is_file()]
    small = [path for path in files if path.stat().st_size < _MOST_BYTES]
    return list(set(names) - {path.name for path in (*small, *filter(Path.is_dir, paths))})


def _is_mended(report: Report, patched: Report, mends: list[str]) -> bool:
    """The causes are gone, no output is lost or worse, and what is still off has causes that we know."""
    rank_of = {each.output.partition(".")[0]: _RANK[each.status] for each in patched.safety}
    if any(rank_of.get(each.output.partition(".")[0], -1) < _RANK[each.status] for each in report.safety):
        return False
    return set(mends).isdisjoint(patched.deviations) and (patched.explained or all(rank_of.values()))
