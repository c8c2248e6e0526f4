"""What the toolkit gave for one case."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from mpii_ref._arrays import Floats
from mpii_ref._joints import COLUMNS


@dataclass(frozen=True, eq=False)
class ToolkitResult:
    """Full-precision values in percent. What a task does not have is None or empty."""

    joints: Floats
    columns: dict[str, float]
    total: float
    row: str
    """The LaTeX row, as returned for a method called "method"."""
    upper_body: float | None = None
    curve: Floats | None = None
    auc: float | None = None
    distances: Floats | None = None
    """(N, 14) errors in head sizes."""
    precision: list[Floats] = field(default_factory=list)
    recall: list[Floats] = field(default_factory=list)


@dataclass(frozen=True)
class ToolkitFailure:
    kind: Literal["error", "timeout", "died"]
    """Only "error" is the toolkit's own answer. The others are Octave's fate."""
    message: str


def read_result(path: Path) -> ToolkitResult | ToolkitFailure:
    from scipy.io import loadmat

    saved = loadmat(path, mat_dtype=True)
    if "error" in saved:
        return ToolkitFailure("error", "".join(saved["error"]).strip())
    try:
        cells = saved["scaled_row"].item().split("\\\\")[0].split("&")[1:]
        table = [float(cell) / saved["scale"].item() for cell in cells]
        columns = dict(zip(COLUMNS, table[:7], strict=True))
        joints, row = saved["values"].ravel()[:14], saved["row"].item()
        if "curves" not in saved:
            precision, recall = (
                [100 * part.ravel() for part in saved[n].flat] for n in ("precision", "recall")
            )
            return ToolkitResult(joints, columns, table[-1], row, precision=precision, recall=recall)
        curve, auc, distances = saved["curves"][:, -1], saved["auc"].item(), np.atleast_3d(saved["distances"])
        return ToolkitResult(joints, columns, table[-1], row, table[-2], curve, auc, distances[0].T)
    except (ValueError, IndexError) as error:  # Only an edited copy gets here.
        return ToolkitFailure("error", f"the results are not laid out as the toolkit's are: {error}")
