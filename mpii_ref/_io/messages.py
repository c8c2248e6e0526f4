"""What the readers tell the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mpii_ref._errors import InputError

# What a length means in the real data set.
_KNOWN_COUNTS = {
    2958: ("validation predictions", "validation people"),
    22246: ("predictions for Tompson's training people", "training people"),
    11731: ("test-set predictions, for all people with a position", "test people"),
    7247: ("test-set predictions", "test people"),
    6908: ("a single-person test submission", "test images"),
    1758: ("a multi-person test submission", "test groups"),
    3844: ("multi-person predictions for the training set", "training groups"),
}


@dataclass(frozen=True)
class Caveat:
    """A reason for which the official number may mislead. The code is stable, and the message is not."""

    code: str
    message: str


def printable(text: object) -> str:
    """The text on one line, with nothing that a terminal would act on."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Put the file's name before any complaint."""
    try:
        yield
    except InputError as error:
        raise InputError(printable(f"{path}: {error}")) from error


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def describe_given(count: int, unit: str) -> str:
    """
    >>> describe_given(7247, "rows")
    '7,247 rows are test-set predictions'
    """
    if count in _KNOWN_COUNTS:
        return f"{count:,} {unit} are {_KNOWN_COUNTS[count][0]}"
    return f"it has {count:,} {unit}"


def describe_wanted(count: int, unit: str) -> str:
    """
    >>> describe_wanted(2958, "people")
    '2,958 validation people'
    """
    known = _KNOWN_COUNTS[count][1] if count in _KNOWN_COUNTS else unit
    return f"{count:,} {known if known.endswith(unit) else unit}"
