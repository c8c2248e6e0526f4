"""The label files that a checkout holds. A scorer is checked on our cases, so its own labels are audited."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from conformance.reports import LabelFile
from conformance.scoring.audit import audit, validation_set
from mpii_ref.errors import InputError, printable
from mpii_ref.io import ground_truth, load_truth

_NAME = re.compile(r"(val|gt|truth|label|annot|detections|mpii).*\.(mat|h5|hdf5|jsonl?|gz|npz|csv)$", re.I)
# Training labels, results, COCO and the whole RELEASE take long to read, and are no validation labels.
_OTHER_NAME = re.compile(r"train|pred|result|coco|val20\d\d|mpii_human_pose_v", re.I)
_USUAL_NAME = re.compile(r"(mpii_)?(gt_val|gt_valid|val|valid|detections|detections_our_format)\.\w+")
_OTHER_FOLDER = re.compile(r"\..*|images?|site-packages|node_modules")
_DAMAGE_OF_COPIES = {"damaged-joints", "whole-pixels"}
_MOST_FOLDERS, _MOST_BYTES = 20_000, 100_000_000  # A link may lead to a whole disk of data sets.


def audit_label_files(checkout: Path) -> Iterator[LabelFile]:
    for path in _candidates(checkout):
        is_usual = bool(_USUAL_NAME.fullmatch(path.name))
        file = _judged(path, printable(path.relative_to(checkout).as_posix()), is_usual)
        if is_usual or file.status != "other":
            yield file


def _judged(path: Path, name: str, is_usual: bool) -> LabelFile:
    """Under an unusual name, a file may well be a sample, or have an origin and an order of its own."""
    try:
        found = audit(ground_truth(load_truth(path)))
    except (InputError, OSError):
        return LabelFile(name, "other", "it could not be read as MPII labels")
    known, count = found.known or validation_set(), len(found.labels.gt)
    size, faults = len(known.people), [each.summary for each in found.findings]
    if not count == found.shared == size:
        faults.insert(0, f"{found.shared:,} of its {count:,} people are among the {size:,} of {known.title}")
    if found.exact:
        return LabelFile(name, "exact", f"it holds the exact labels of {known.title}")
    if found.copy or not faults:
        damage = "; ".join(faults) or "it is slightly rounded"
        return LabelFile(
            name, "copy", f"it holds {known.title}, with small damage that is no failure: {damage}"
        )
    is_that_set = found.shared > max(count / 2, size * (0.1 if is_usual else 0.5))
    codes = {each.code for each in found.findings} - _DAMAGE_OF_COPIES
    is_rearranged = count == size and codes and codes <= {"other-order", "other-origin"}
    is_altered = (is_that_set or count == size) if is_usual else (is_that_set and not is_rearranged)
    if is_altered:
        return LabelFile(name, "altered", "; ".join(faults))
    return LabelFile(name, "other", "it holds no whole set that we know, and is not judged")


def _candidates(checkout: Path) -> Iterator[Path]:
    """Nearest first, and through links."""
    folders, seen = [checkout], {checkout.resolve()}
    for folder in folders:
        _, subfolders, files = next(os.walk(folder), ("", [], []))  # It passes over what cannot be read.
        names = [name for name in files if _NAME.search(name) and not _OTHER_NAME.search(name)]
        for path in (folder / name for name in sorted(names)):
            with suppress(OSError):
                if path.is_file() and path.stat().st_size <= _MOST_BYTES:
                    yield path
        for path in (folder / name for name in sorted(subfolders) if not _OTHER_FOLDER.fullmatch(name)):
            if path.resolve() not in seen and len(folders) < _MOST_FOLDERS:
                seen.add(path.resolve())
                folders.append(path)
