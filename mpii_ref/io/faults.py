"""Whose fault an error in decoding is: the file's, or our own."""

import traceback
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from mpii_ref.errors import InputError, printable

# The code that parses a file's bytes. On damaged bytes it raises nearly every kind of error.
_PARSERS = ("scipy.io.", "h5py.", "zipfile", "gzip", "numpy.lib.format", "numpy.lib._format_impl")


class DecoderError(RuntimeError):
    """A fault of this package or of its installation, which says nothing about the file."""


def damaged(cause: str) -> InputError:
    return InputError(f"it is damaged or not laid out as MPII files are ({cause}). Copy or save it again.")


@contextmanager
def blaming() -> Iterator[None]:
    """Turn an error into an InputError if a parser raised it, and into a DecoderError if our code did."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        stack = traceback.walk_tb(error.__traceback__)
        frames = [(frame.f_globals.get("__name__", ""), line) for frame, line in stack]
        module, line = [frame for frame in frames if frame[0].startswith(("mpii_ref.", *_PARSERS))][-1]
        if module.startswith(_PARSERS) or isinstance(error, zlib.error):
            raise damaged(printable(error)[:120] or type(error).__name__) from error
        raise DecoderError(f"{type(error).__name__} in {module}, line {line}: {error}") from error
