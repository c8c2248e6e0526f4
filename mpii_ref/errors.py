"""What the user is told about their input: errors, and problems that do not stop the scoring."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and what to do about it."""


class WrongKindError(InputError):
    """Predictions in the place of ground truth, or the other way round."""


class InputWarning(UserWarning):
    """The files can be scored, but the official number may mislead."""


@dataclass(frozen=True)
class Problem:
    """Something wrong with a file, for which the official number may mislead or may not exist."""

    code: str
    """It is stable, and the message is not."""
    message: str
    rule: str = ""
    """The rule by which the toolkit raises, if it does."""
    fatal: bool = False
    """What the file means is unclear, so that the reference cannot score it either."""
    of_truth: bool = False


def printable(text: object) -> str:
    """The text on one line, with nothing that a terminal would act on."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Put the file's name before any complaint."""
    try:
        yield
    except InputError as error:
        raise type(error)(printable(f"{path}: {error}")) from error


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
