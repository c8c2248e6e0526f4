"""The `mpii` command. Each subcommand has a module, which is imported only when it is named."""

import atexit
import ctypes
import gc
import io
import os
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Annotated, cast

import typer

# In the order of the help text. Each module has a `command`: a function, or a Typer app of its own.
_COMMANDS = {
    "verify": "Say whether the numbers of a run, a log or a table are official.",
    "check": "Check evaluators against the toolkit, and say why they differ.",
    "score": "Compute the official numbers for prediction files.",
    "submit": "Make or check a submission file for the test set.",
    "convert": "Rewrite labels or predictions in another layout.",
    "audit": "Say which labels these are, and what is wrong with them.",
    "quirks": "Search the quirks, rules and deviations, or explain one.",
    "scorer": "Print a short PCKh scorer that conforms, to copy.",
    "fuzz": "Search for a scene on which an evaluator is wrong.",
    "toolkit": "Set up the official toolkit for live runs.",
    "record": "Record the live toolkit's answers to the cases.",
}
_ENDED = b"error: a library ended the process. If memory is capped, allow the command more.\n"


def _print_version(wanted: bool) -> None:
    if wanted:
        from mpii_ref import __version__

        print(f"mpii-conformance {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Check MPII Human Pose evaluators against the official toolkit, and compute the official numbers.

    Exit status: 0 fine, 1 does not conform or gate failed, 2 bad usage, bad input or any other error.
    """


def _app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback()(_options)
    named = next((word for word in arguments if not word.startswith("-")), None)
    for name, summary in _COMMANDS.items():
        command = import_module(f"{__name__}.{name}").command if name == named else lambda: None
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, short_help=summary)(command)
    return app


def main() -> None:
    # Imports make many objects and no garbage. Searching them, now and at exit, is a tenth of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Unwind on SIGTERM as on Ctrl-C, so that child processes and scratch files go too.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        # A redirected stream on Windows has a code page, which lacks most letters.
        cast(io.TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8", errors="backslashreplace")
        with _native_exit_as_error():
            _run()
    except (SystemExit, KeyboardInterrupt):
        raise
    except BaseException as error:  # Python would exit with 1, which here is a verdict.
        with suppress(OSError):
            print(f"error: {_describe(error)}", file=sys.stderr)
        sys.exit(2)


def _run() -> None:
    try:
        _app(sys.argv[1:])(prog_name="mpii")
    except SystemExit as stop:
        if isinstance(stop.code, str):
            raise RuntimeError(stop.code) from stop
        # Typer itself exits with 1 when the output's pipe is closed, or the input ends too early.
        if stop.code == 1 and isinstance(stop.__context__, BrokenPipeError | typer.Abort):
            sys.exit(2)
        raise


@contextmanager
def _native_exit_as_error() -> Iterator[None]:
    """OpenBLAS calls exit(1) when it cannot get memory, and that status would read as a verdict.

    Only glibc is known to let an exit handler be taken away again, so elsewhere this does nothing.
    """
    if sys.platform != "linux" or not hasattr(libc := ctypes.CDLL(None), "gnu_get_libc_version"):
        yield
        return
    armed = ctypes.c_bool(True)

    @ctypes.CFUNCTYPE(None, ctypes.c_void_p)  # type: ignore[untyped-decorator]
    def handler(_: object) -> None:
        if armed:
            try:
                os.write(2, _ENDED)
            finally:
                os._exit(2)

    libc["__cxa_atexit"](handler, None, ctypes.byref(armed))
    try:
        yield
    finally:
        armed.value = False
        libc["__cxa_finalize"](ctypes.byref(armed))  # It runs the handler, and then forgets it.


def _describe(error: BaseException) -> str:
    """It imports nothing of ours, since an import may be what has failed."""
    errors = sys.modules.get("mpii_ref.errors")
    if isinstance(error, OSError) and error.filename and error.errno:
        return f"{error.filename}: {os.strerror(error.errno)}"
    if isinstance(error, OSError) or (errors and isinstance(error, errors.InputError)):
        return str(error)
    text = " ".join(str(error).split())
    if isinstance(error, MemoryError):
        return f"out of memory{f' ({text})' if text else ''}. Allow the command more, or give it less data."
    *_, (frame, line) = traceback.walk_tb(error.__traceback__)
    return (
        f"unexpected {type(error).__name__} in {frame.f_globals.get('__name__')}, line {line}: {text}. "
        "This is no verdict on your files, but a bug in mpii-conformance or a fault of its installation."
    )
