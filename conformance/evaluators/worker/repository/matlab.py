"""Calls a MATLAB scorer once, in an Octave that stays running."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Dict, List

import numpy as np

from ..layouts import gt_mat_variables
from ..subject import CannotStart
from .feeding import Feed
from .reading import Numbers, read_numbers
from .tree import source_files
from .vocabulary import ARRAYS, role_of

_SIGNATURE = re.compile(r"\A(?:\s|%.*)*function\s+(?:\[?([\w,\s]*?)\]?\s*=)?\s*\w+\s*(?:\(([^)]*)\))?")
_BUILT_IN = {"norm", "true", "real", "box", "index"}
_IDLE = """save mkdir delete rmdir copyfile movefile csvwrite dlmwrite imwrite saveas print clc close
    figure hold plot axis grid legend title xlabel ylabel xlim ylim drawnow pause fclose diary"""
_BODIES = {
    **dict.fromkeys(_IDLE.split(), "varargout(1:nargout) = {1};"),
    **dict.fromkeys(("h5read", "hdf5read"), "varargout = {load('pred.mat').preds};"),
    **dict.fromkeys(("exit", "quit"), "error('mpii:exit', 'it exits');"),
    "fopen": "varargout = {1, ''};",
}
"""Functions that would write, draw or wait, and readers that Octave lacks."""


class MatlabScorer:
    def __init__(self, root: Path, path: Path) -> None:
        octave = shutil.which("octave-cli") or shutil.which("octave")
        if not octave:
            raise CannotStart(f"{path.name} is MATLAB code, which runs in GNU Octave. Install Octave.")
        self._exchange = Path(tempfile.mkdtemp())
        # It runs in a copy, so that its relative paths lead into the scratch folder.
        copy = self._exchange / "checkout"
        for file, data in source_files(root, r"\.m$"):
            (copy / file.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
            (copy / file.relative_to(root)).write_bytes(data)
        self._folder = (copy / path.relative_to(root)).parent
        shadows = Path(
            shutil.copytree(str(Path(__file__).with_name("octave")), str(self._exchange / "shadows"))
        )
        for name, body in _BODIES.items():
            (shadows / f"{name}.m").write_text(f"function varargout = {name}(varargin)\n{body}\nend\n")
        signature = _SIGNATURE.match(path.read_text(errors="replace"))
        self._is_script = not signature
        self._returns, self._parameters = (
            re.findall(r"\w+", each or "") for each in (signature.groups() if signature else ("", ""))
        )
        start = "warning('off', 'all'); addpath(getenv('MPII_SHADOWS')); mpii_serve(getenv('MPII_SCORER'))"
        settings = {
            "MPII_EXCHANGE": str(self._exchange),
            "MPII_SHADOWS": str(shadows),
            "MPII_SCORER": path.stem,
        }
        self._octave: Any = subprocess.Popen(
            [octave, "--norc", "--quiet", "--no-history", "--no-line-editing", "--eval", start],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=str(self._exchange),
            env={**os.environ, **settings},
            bufsize=0,
        )

    def __call__(self, feed: Feed) -> Numbers:
        from scipy.io import loadmat, savemat

        values = np.empty(len(self._parameters), dtype=object)
        for place, name in enumerate(self._parameters):
            value = feed.argument(name)
            is_column = isinstance(value, np.ndarray) and value.ndim == 1 and _vectors(feed) == "column"
            values[place] = str(value) if isinstance(value, str) else np.asarray(value, dtype=float)
            values[place] = values[place][:, None] if is_column else values[place]
        call = {"values": values, "returns": float(len(self._returns)), "is_script": self._is_script}
        savemat(str(self._exchange / "call.mat"), {**call, "folder": str(self._folder)})
        if "pos_gt_src" in feed.text:
            feed.remarks["labels"] = "it loads the labels in the layout of gt_valid.mat"
            feed.facts.add("mask")
            labels = gt_mat_variables(feed.points("gt", marker=0.0), feed.annotated(), feed.head_box)
            labels.update(
                jnt_missing=labels["jnt_missing"] * 1.0, RELEASE_img_index=np.arange(feed.count) + 1.0
            )
            savemat(str(self._exchange / "gt.mat"), labels)
        if re.search(r"load|h(df)?5read", feed.text):
            own = {} if "pos_gt_src" in feed.text else self._own_variables(feed)
            poses = {name: own.pop(name) for name in list(own) if role_of(name) == "pred"}
            if not poses or "read" in feed.text:
                poses.update(dict.fromkeys(("preds", "pred", "predictions"), feed.array("preds", "pred")))
            if own:
                neutral = [name for name in own if role_of(name) == "points"]
                poses.update({name: feed.array(name, "pred") for name in neutral})
                savemat(str(self._exchange / "gt.mat"), {**poses, **own}, oned_as=_vectors(feed))
            savemat(str(self._exchange / "pred.mat"), poses)
        printed = self._run()
        result = loadmat(str(self._exchange / "result.mat"), simplify_cells=False)
        if result["failure"].size:
            raise RuntimeError(result["failure"][0])
        return read_numbers(tuple(map(_plain, result["returned"].ravel())), printed, self._returns)

    def _own_variables(self, feed: Feed) -> Dict[str, Any]:
        """What it reads from a file of its own layout: the fields, and the variables that it never sets."""
        code = re.sub(r"%.*", "", re.sub(r"(?<![\w)\]}.])'[^'\n]*'", "", feed.text))
        set_here = {*re.findall(r"(?<![\w.])(\w+)(?:[({].*?[)}])? *=[^=]", code), *self._parameters}
        names = {*re.findall(r"\w\.([A-Za-z]\w*)", code), *(set(re.findall(r"[A-Za-z]\w*", code)) - set_here)}
        variables = {}
        for name in sorted(names - _BUILT_IN):
            role = feed.role_for(name, role_of(name))
            if role in ARRAYS:
                variables[name] = feed.array(name, "gt" if role == "points" else role) * 1.0
        return variables

    def _run(self) -> str:
        self._octave.stdin.write(b"run\n")
        printed = b""
        while not printed.endswith(b"mpii: done\n"):
            chunk = self._octave.stdout.read(1 << 16)
            if not chunk:
                raise CannotStart("Octave ended in the middle of the script")
            printed = printed[-(1 << 20) :] + chunk
        return printed.decode(errors="replace")[: -len("mpii: done\n")]


def _vectors(feed: Feed) -> str:
    return feed.choose("the shape of vectors", ("column", "row"))


def _plain(value: Any) -> Any:
    names: List[str] = value.dtype.names or []
    return {name: _plain(value[name].item()) for name in names} if names else value
