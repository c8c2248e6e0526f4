"""`mpii toolkit`, and what happens on a machine that lacks a part."""

import shutil
import subprocess
import sys
from importlib import metadata

import pytest

from matlab_eval import Oracle, status, toolkit
from mpii_ref import InputError


def test_status_says_how_to_get_what_is_missing(mpii, tmp_path):
    ran = mpii(
        "toolkit", "status", env={"OCTAVE_EXECUTABLE": tmp_path / "no", "MPII_TOOLKIT": tmp_path / "no"}
    )
    octave, _, toolkit, verdict = ran.stdout.splitlines()
    assert ran.returncode == 0
    assert octave.startswith("Octave   missing  install GNU Octave")
    assert toolkit.startswith("toolkit  missing")
    assert toolkit.endswith("mpii toolkit add ZIP_OR_FOLDER")
    assert verdict.startswith("Live runs need all three.")


@pytest.mark.parametrize("program", ["#!/bin/sh\nexit 1\n", "not a program"])
def test_a_broken_octave_counts_as_missing(tmp_path, monkeypatch, program):
    (tmp_path / "octave").write_text(program)
    (tmp_path / "octave").chmod(0o755)
    monkeypatch.setenv("OCTAVE_EXECUTABLE", str(tmp_path / "octave"))
    with pytest.raises(InputError, match=r"Octave is missing .*repair that installation"):
        Oracle()


@pytest.mark.live
def test_an_octave_that_cannot_find_its_library_counts_as_missing(tmp_path, monkeypatch):
    monkeypatch.setenv("OCTAVE_HOME", str(tmp_path))
    with pytest.raises(InputError, match=r"Octave is missing .*set OCTAVE_HOME"):
        Oracle()


def test_without_oct2py_the_extra_is_named(monkeypatch):
    def version(name):
        raise metadata.PackageNotFoundError(name)

    monkeypatch.setattr(status.metadata, "version", version)
    with pytest.raises(InputError, match=r"oct2py is missing .*\[octave\]"):
        Oracle()


def test_neither_importing_nor_status_loads_oct2py():
    code = "import sys, matlab_eval.status; matlab_eval.status.all_parts(); print('oct2py' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.live
def test_the_real_toolkit_is_added_from_a_zip_and_an_edit_is_named(mpii, tmp_path):
    env = {"MPII_CACHE": tmp_path / 'my "cäche"', "MPII_TOOLKIT": ""}
    (copy := tmp_path / "eval").mkdir()
    for name, content in toolkit.installed().items():
        (copy / name).write_bytes(b"\r\n".join(content.splitlines()) if name.endswith(".m") else content)
    archive = shutil.make_archive(tmp_path / "it's 姿勢", "zip", tmp_path, "eval")
    assert mpii("toolkit", "add", archive, env=env).returncode == 0
    said = mpii("toolkit", "status", env=env).stdout
    assert said.endswith(f"23 files verified in {env['MPII_CACHE'] / 'toolkit'}\nLive runs are ready.\n")

    (copy / "VOCap.m").write_text("% edited")
    ran = mpii("toolkit", "add", copy, env=env)
    assert ran.returncode == 2
    assert "VOCap.m differs" in ran.stderr
