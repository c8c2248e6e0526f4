"""What a scorer gets in place of its project's configuration: paths, the name of the split, and the like."""

import logging
from pathlib import Path
from typing import Any, Callable, Dict

from .names import role_of

_SECTIONS = ("DATASET", "DATA", "MODEL", "TEST", "VAL", "EVAL", "DEBUG")


class _Place(str):
    """A path, for code that takes it for a text and for code that takes it for a Path."""

    def __truediv__(self, name: str) -> Path:
        return Path(self, name)


PREDICTION_FILE = _Place("pred.mat")
WITHOUT_EFFECT: Dict[str, Any] = {
    "folder": _Place("."),
    "file": _Place("gt_valid.mat"),
    "pred_file": PREDICTION_FILE,
    "split": "valid",
    "name": "mpii",
    "joint_count": 16,
    "switch": False,
    "epoch": 0,
    "logger": logging.getLogger(),
}
"""By role. None of these has a part in the arithmetic, since the drivers answer the reading of files."""


class Settings:
    """Has only the settings whose meaning is known. A scorer that needs another gets no verdict."""

    def __init__(self, note: Callable[[str], None], prefix: str = "") -> None:
        self._note, self._prefix = note, prefix

    def __getattr__(self, name: str) -> Any:
        role, is_outermost = role_of(name), self._prefix.count(".") < 2
        if role == "config" or (name.upper() in _SECTIONS and is_outermost and self._prefix):
            return Settings(self._note, f"{self._prefix}{name}.")
        if role == "threshold":
            self._note(f"We set {self._prefix}{name} to 0.5. The project's own value for it is not checked.")
            return 0.5
        if name == "u2a_mapping":  # Forks of Microsoft's multi-view code convert from a union of skeletons.
            return {joint: joint for joint in range(16)}
        if role in WITHOUT_EFFECT:
            return WITHOUT_EFFECT[role]
        raise AttributeError(f"we have no value for {self._prefix}{name}")

    __getitem__ = __getattr__
