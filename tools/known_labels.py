"""The hashes by which `mpii audit` recognises the public label sets."""

from pathlib import Path

import msgspec

from conformance.scoring.audit import KnownSet, checksum, compare, fingerprints_of, image_hashes
from mpii_ref.io import ground_truth, load_truth

# Each set's id and title, with its copies and the names that they go by. The exact copy is first.
_SETS = {
    ("validation", "the validation set"): {
        "val/detections.mat": "detections.mat and valid.json",
        "val/gt_valid.mat": "gt_valid.mat",
        "val/valid.h5": "valid.h5",
    },
    ("multi-validation", "the multi-person validation set"): {
        "multi/mpi_val_groundtruth.mat": "mpi_val_groundtruth.mat"
    },
}


def known_labels_text(folder: Path) -> str:
    sets = []
    for (id_, title), files in _SETS.items():
        copies = [ground_truth(load_truth(folder / file)) for file in files]
        people = fingerprints_of(copies[0].gt, copies[0].head_size, copies[0].occluded)
        digests = {}
        for labels, names in zip(copies, files.values(), strict=True):
            comparison = compare(labels, people)
            assert comparison, f"{names} is no copy of {title}"
            digests[comparison.digest(labels.gt)] = names
        total = round(checksum(copies[0].gt, copies[0].head_size), 3)
        images = {each for labels in copies for each in image_hashes(labels.image_names) if each}
        sets.append(KnownSet(id_, title, digests, people, total, " ".join(sorted(images)))._asdict())
    encoded = msgspec.json.encode(sets, enc_hook=lambda hashes: hashes.astype("<u8").tobytes())
    return msgspec.json.format(encoded, indent=1).decode() + "\n"
