"""Why a scorer cannot be run, as exceptions and as short messages."""

import shlex
import sys
import traceback
from pathlib import Path
from typing import List

# Where the name to install is not the name to import.
_DISTRIBUTIONS = {
    "cv2": "opencv-python-headless",
    "mmcv": "mmcv-lite",
    "PIL": "pillow",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}
_OURS = (str(Path(__file__).parents[1]), str(Path(__file__).parents[2] / "glue.py"))


class CannotStart(Exception):
    """The message names the cause and what to do about it."""


class Missing(BaseException):
    """Scoring needs what a stand-in replaces. It is no Exception, so that scorers seldom catch it."""

    raised: List["Missing"] = []  # noqa: RUF012
    """For the scorer that does catch it."""

    def __init__(self, name: str, cause: BaseException) -> None:
        super().__init__(name)
        self.name, self.cause = name, cause
        Missing.raised.append(self)


def describe(error: BaseException) -> str:
    """The exception, and the innermost place outside the numerical libraries. No source text is quoted."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(("<", *_OURS))
        and not {"numpy", "scipy", "importlib"} & set(Path(frame.filename).parts)
    ]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {str(error)[:2000]}{place}"


def describe_start(error: BaseException) -> str:
    if isinstance(error, CannotStart):
        return str(error)
    if isinstance(error, Missing):
        return f"scoring needs {error.name}, which could not be loaded: {describe_start(error.cause)}"
    if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        requirement = _DISTRIBUTIONS.get(error.name, error.name)
        return f"{describe(error)}. If it is a package, {how_to_install(requirement)}"
    return f"{describe(error)}. Fix that, or pick the interpreter that it runs in with --python."


def how_to_install(requirement: str, python: str = sys.executable) -> str:
    command = f"{shlex.quote(python)} -m pip install {shlex.quote(requirement)}"
    return f"run `{command}`, or pick an interpreter that has it with --python."
