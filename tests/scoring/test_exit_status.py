"""Exit status 1 is a verdict, so nothing unexpected may end with it."""

import os
import platform
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (MemoryError("Unable to allocate 171. MiB"), "out of memory (Unable to allocate 171. MiB)"),
        (ValueError("two\nlines"), "unexpected ValueError in tests.scoring.test_exit_status, line"),
        (ImportError("no h5py"), "no h5py"),
        (RecursionError(), "RecursionError"),
        (GeneratorExit(), "GeneratorExit"),
        (SystemExit("a library gives up"), "a library gives up"),
    ],
)
def test_an_unexpected_error(refusal, monkeypatch, gt, pred, error, cause):
    def fail(*_):
        raise error

    monkeypatch.setattr("mpii_ref.io.decoding._opened", fail)
    assert cause in refusal("score", gt, pred)


def test_input_that_ends_early(run, monkeypatch, gt, pred):
    def fail(*_):
        raise EOFError

    monkeypatch.setattr("mpii_ref.io.decoding._opened", fail)
    assert run("score", gt, pred).status == 2


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")
def test_a_reader_that_has_gone():
    read_end, write_end = os.pipe()
    os.close(read_end)
    command = [sys.executable, "-u", "-m", "conformance", "--version"]
    ended = subprocess.run(command, stdout=write_end, stderr=subprocess.PIPE)
    os.close(write_end)
    assert (ended.returncode, ended.stderr) == (2, b"")


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
def test_a_c_library_that_exits():
    program = (
        "import ctypes, conformance.cli as cli; cli._run = lambda: ctypes.CDLL(None).exit(1); cli.main()"
    )
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr.partition(".")[0]) == (2, "error: a library ended the process")
