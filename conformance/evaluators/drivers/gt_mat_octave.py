"""The script that loads `gt_valid.mat`, in its original MATLAB. It runs in an Octave that stays running."""

import os
import shutil
import subprocess
import tempfile
from functools import lru_cache
from pathlib import Path
from typing import Any, Tuple

from ..loading.failures import CannotStart
from .calling import Caller
from .family import Family
from .files import IN_PLACE_OF_LABELS, label_variables, savemat
from .gt_mat import VARIABLES
from .layouts import Array
from .tables import read_output

_IDLE = """save mkdir delete rmdir copyfile movefile csvwrite dlmwrite imwrite saveas print clc close
    figure hold plot axis grid legend title xlabel ylabel xlim ylim drawnow pause fclose diary"""
_BODIES = {
    **dict.fromkeys(_IDLE.split(), "varargout(1:nargout) = {1};"),
    # MATLAB reverses the axes of an HDF5 array.
    **dict.fromkeys(("h5read", "hdf5read"), "varargout = {permute(load('').preds, [3 2 1])};"),
    **dict.fromkeys(("exit", "quit"), "error('mpii:exit', 'it exits');"),
    "fopen": "varargout = {1, ''};",
}
"""Functions that would write, draw or wait, and readers that Octave lacks."""
_START = "warning('off', 'all'); addpath(getenv('MPII_EXCHANGE')); mpii_serve(getenv('MPII_SCORER'))"
_DONE, _FAILED = b"mpii: done\n", "mpii: failed: "


def score(caller: Caller, gt: Array, pred: Array, head_box: Array) -> Any:
    caller.note(IN_PLACE_OF_LABELS)
    octave, exchange = _octave_for(caller.path)
    variables = label_variables(gt, pred, head_box)
    # MATLAB's integers would round every product.
    savemat(str(exchange / "case.mat"), {**variables, "jnt_missing": 1.0 * variables["jnt_missing"]})
    printed, failed, message = _run(octave).partition(_FAILED)
    if failed:
        raise RuntimeError(message.strip())
    return read_output(None, printed, caller.note)


@lru_cache(maxsize=None)
def _octave_for(script: Path) -> Tuple[Any, Path]:
    """The process, and the folder in which it finds each case."""
    program = shutil.which("octave-cli") or shutil.which("octave")
    if not program:
        raise CannotStart(f"{script.name} is MATLAB code, which runs in GNU Octave. Install Octave.")
    exchange = Path(tempfile.mkdtemp(), "exchange")
    shutil.copytree(str(Path(__file__).with_name("octave")), str(exchange))
    for name, body in _BODIES.items():
        (exchange / f"{name}.m").write_text(f"function varargout = {name}(varargin)\n{body}\nend\n")
    octave = subprocess.Popen(
        [program, "--norc", "--quiet", "--no-history", "--no-line-editing", "--eval", _START],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "MPII_EXCHANGE": str(exchange), "MPII_SCORER": str(script)},
        bufsize=0,
    )
    return octave, exchange


def _run(octave: Any) -> str:
    octave.stdin.write(b"run\n")
    printed = b""
    while not printed.endswith(_DONE):
        chunk = octave.stdout.read(1 << 16)
        if not chunk:
            raise CannotStart("Octave ended in the middle of the script")
        printed = printed[-(1 << 20) :] + chunk
    return printed[: -len(_DONE)].decode(errors="replace")


FAMILY = Family(
    "gt_mat_octave",
    b"pos_gt_src",
    lambda code: code.words >= VARIABLES,
    score,
    suffix=".m",
    reads_labels=True,
)
