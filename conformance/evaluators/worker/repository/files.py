"""Answers a scorer that reads its labels or predictions from a file, under any path.

The readers of NumPy, SciPy, h5py, json and pickle are wrapped, so no file is written, and a real
label file in the checkout is never read in place of the scene.
"""

import argparse
import io
import json
import os
import pickle
import re
import sys
from pathlib import Path
from typing import Any, Callable, Dict, List

import numpy as np

from ..layouts import JOINT_LABELS, gt_mat_variables
from .feeding import Feed
from .loading import Checkout
from .records import Record
from .scratch import Scratch
from .stand_ins import StandIn
from .vocabulary import ARRAYS, role_of, side_of

_DATA_SUFFIXES = (".mat", ".json", ".csv", ".npy", ".npz", ".h5", ".hdf5", ".pkl", ".pickle")
_CONSTANT_FIELDS = {"center": (1.0, 1.0), "objpos": (1.0, 1.0), "isValidation": 1.0}
_INSTALLED = (sys.prefix, sys.base_prefix, os.path.expanduser("~/."))  # noqa: PTH111
"""Where packages keep their own data and settings, such as ~/.keras/keras.json."""
_TOKEN = "\0the scene as "


class Variables(Record):
    """The contents of a MAT, HDF5 or NPZ file. The public files' variables have their real layouts."""

    def __init__(self, feed: Feed, side: str, is_mat: bool, squeezes: bool = False) -> None:
        super().__init__(feed, side)
        self._is_mat, self._squeezes = is_mat, squeezes

    def __contains__(self, key: object) -> bool:
        role = role_of(str(key))
        is_other_side = self._side == "pred" and role not in ("pred", "points", "ids")
        return not is_other_side and super().__contains__(key)

    def _field(self, key: str, role: str) -> Any:
        if self._squeezes and role == "joint_names":
            return np.array(JOINT_LABELS, dtype=object)
        value = self._variable(key, role)
        # A real file has many people, so only the axis that MATLAB adds to a vector goes.
        is_vector = self._squeezes and role in ("head_size", "scale", "ids") and len(value) == 1
        return value[0] if is_vector else value

    def _variable(self, key: str, role: str) -> Any:
        feed = self._feed
        key = "dataset_joints" if role == "joint_names" and self._is_mat else key
        if key in ("pos_gt_src", "jnt_missing", "headboxes_src", "dataset_joints", "pos_pred_src"):
            if key == "pos_pred_src" and self._side == "pred":
                return feed.points("pred").transpose(1, 2, 0)
            feed.facts |= {"mask"} if key == "jnt_missing" else set()
            points = feed.points("gt", marker=0.0)
            return gt_mat_variables(points, feed.annotated(), feed.head_box)[key]
        if key == "part" and self._side != "pred":
            return feed.points("gt", marker=0.0)
        if key == "normalize":
            return feed.sizes()
        if key == "visible" and not self._is_mat and re.search("[\"']part[\"']", feed.text):
            feed.remarks[key] = (
                "visible hides one annotated joint in five, since in valid.h5 it marks occlusion"
            )
            return (feed.annotated() & (np.add.outer(range(feed.count), range(16)) % 5 != 4)).astype(float)
        value = super()._field(key, role)
        if not isinstance(value, np.ndarray):
            return value
        value = value.astype(np.uint8) if value.dtype == bool and self._is_mat else value
        return np.atleast_2d(value) if self._is_mat else value

    def __enter__(self) -> "Variables":
        return self

    def close(self, *details: Any) -> None:
        pass

    __exit__ = close


class Annotation(Record):
    """A person in a JSON file. The fields of the public files have their real meanings."""

    def _field(self, key: str, role: str) -> Any:
        feed = self._feed
        makers: Dict[str, Callable[[], Any]] = {
            "joints": lambda: feed.points("gt", marker=-1.0),
            "joints_vis": lambda: feed.annotated().astype(int),
            "scale": lambda: feed.sizes(25.0),
            "scale_provided": lambda: feed.sizes(25.0),
        }
        if self._side == "gt" and key in makers:
            return feed.once(key, makers[key])[self._person].tolist()
        return super()._field(key, role)

    def __missing__(self, key: Any) -> Any:
        return _CONSTANT_FIELDS[key] if key in _CONSTANT_FIELDS else super().__missing__(key)


class FedCheckout(Checkout):
    """A checkout whose code gets the present scene from every reader."""

    feed: Feed
    """Shared by all loads, since the readers are wrapped once."""
    scratch: Scratch

    def shown_path(self, path: Path) -> Path:
        return self.scratch.mirrored(path)

    def adapt(self, name: str, value: Any) -> Any:
        if isinstance(value, StandIn) and role_of(name) == "config":
            return self.feed.setting("config", name)
        if name in ("scipy", "h5py", "hdf5storage", "mat73"):
            owner, reader = (value, "File" if name == "h5py" else "loadmat")
            owner = getattr(value, "io") if name == "scipy" else owner  # noqa: B009
            if not hasattr(getattr(owner, reader), "__fed__"):
                setattr(owner, reader, _variable_reader(getattr(owner, reader), is_mat=name != "h5py"))
        return value

    def outside(self, name: str) -> Any:
        if name.partition(".")[0] == "scipy":
            __import__("scipy.io")
        return super().outside(name)


def _side(path: Any, is_data: bool = False) -> str:
    """Whose file this is, or empty if it is to be read as it stands."""
    path = str(path) if isinstance(path, (str, os.PathLike)) else getattr(path, "fed_path", "")
    installed = path.startswith(_INSTALLED) and not path.startswith(str(FedCheckout.feed.root))
    if not path or installed or FedCheckout.scratch.written(path) or "cache" in Path(path).name:
        return ""
    if not (is_data or path.endswith(_DATA_SUFFIXES)):
        return ""
    return side_of(Path(path).name) or FedCheckout.feed.choose(
        f"what {Path(path).name} is", ("gt", "pred", "")
    )


def _real(path: Any) -> Any:
    scratch = FedCheckout.scratch
    return (
        scratch.written(path) or scratch.for_reading(path) if isinstance(path, (str, os.PathLike)) else path
    )


def _mention(path: Any, side: str) -> Feed:
    name = Path(getattr(path, "fed_path", path)).name
    FedCheckout.feed.remarks[name] = f"it reads the {'labels' if side == 'gt' else 'predictions'} from {name}"
    return FedCheckout.feed


def _variable_reader(real: Callable[..., Any], is_mat: bool) -> Callable[..., Any]:
    def read(path: Any, *arguments: Any, **options: Any) -> Any:
        if not is_mat and (*arguments, options.get("mode", "r"))[0] not in ("r", "r+"):
            return real(FedCheckout.scratch.for_writing(path), *arguments, **options)
        side = _side(path, is_data=True)
        if not side:
            return real(_real(path), *arguments, **options)
        squeezes = bool(options.get("squeeze_me") or options.get("simplify_cells"))
        return Variables(_mention(path, side), side, is_mat, squeezes)

    vars(read)["__fed__"] = True
    return read


def _document(path: str, side: str, convert: Callable[[Any], Any]) -> Any:
    feed, name = _mention(path, side), Path(path).name
    forms = ["records", "array", "fields"] if side == "gt" else ["array", "records", "fields"]
    form = feed.choose(f"the form of {name}", forms)
    if form == "records":
        return [Annotation(feed, side, person, convert) for person in range(feed.count)]
    return Record(feed, side, None, convert) if form == "fields" else convert(_array(path, side))


def _array(path: Any, side: str) -> Any:
    name = Path(getattr(path, "fed_path", path)).stem
    return _mention(path, side).array(name, role_of(name) if role_of(name) in ARRAYS[3:] else side)


def _table(path: str, side: str) -> str:
    feed = _mention(path, side)
    rows = feed.array(Path(path).stem, side, people_first=True).reshape(feed.count, -1).tolist()
    name = feed.choose(f"a name opens each row of {Path(path).name}", (["image"], []))
    return "".join(",".join([*name, *map(repr, row)]) + "\n" for row in rows)


class _File(io.StringIO):
    def __init__(self, path: str, side: str) -> None:
        super().__init__(_table(path, side) if path.endswith(".csv") else _TOKEN + path)
        self.fed_path = self.name = path


def answer_readers(scratch: Scratch) -> None:
    """From now on, this process reads the scene in place of any data file."""
    FedCheckout.scratch = scratch
    loads, unpickle, load_array, load_text = json.loads, pickle.load, np.load, np.loadtxt
    parse = argparse.ArgumentParser.parse_known_args

    def open_fed(path: str) -> Any:
        side = _side(path)
        return _File(path, side) if side else None

    def read_json(text: Any, **options: Any) -> Any:
        if isinstance(text, str) and text.startswith(_TOKEN):
            return _document(text[len(_TOKEN) :], _side(text[len(_TOKEN) :]), lambda value: value.tolist())
        return loads(text, **options)

    def read_pickle(file: Any, **options: Any) -> Any:
        if isinstance(file, _File):
            return _document(file.fed_path, _side(file), lambda value: value)
        return unpickle(file, **options)

    def read_array(path: Any, *arguments: Any, **options: Any) -> Any:
        side = _side(path, is_data=True)
        if side and str(path).endswith(".npz"):
            return Variables(_mention(path, side), side, is_mat=False)
        return _array(path, side) if side else load_array(_real(path), *arguments, **options)

    def read_text_array(path: Any, *arguments: Any, **options: Any) -> Any:
        side = _side(path, is_data=True)
        if not side:
            return load_text(_real(path), *arguments, **options)
        values = _array(path, side)
        return values.reshape(len(values), -1) if values.ndim > 2 else values

    def parse_options(parser: argparse.ArgumentParser, *arguments: Any, **options: Any) -> Any:
        """As if run with its defaults, and with a value for each option that needs one."""
        given: List[str] = []
        for action in parser._actions:
            is_file = re.search("path|pred|gt|ann|dataset|split", f"{role_of(action.dest)} {action.dest}")
            if action.nargs != 0 and (action.required or (action.default in (None, "") and is_file)):
                role = role_of(action.dest)
                value = (
                    FedCheckout.feed.path(action.dest)
                    if role in ARRAYS
                    else FedCheckout.feed.setting(action.dest, action.dest)
                )
                given += [
                    *action.option_strings[:1],
                    str(
                        next(iter(action.choices or [value]))
                        if value not in (action.choices or [value])
                        else value
                    ),
                ]
        return parse(parser, given)

    scratch.redirect(open_fed)
    vars(json)["loads"], vars(pickle)["load"], vars(np)["load"] = read_json, read_pickle, read_array
    vars(np)["loadtxt"] = read_text_array
    argparse.ArgumentParser.parse_known_args = parse_options  # type: ignore[assignment,method-assign]
    argparse.ArgumentParser.parse_args = lambda *arguments, **options: parse_options(arguments[0])[0]  # type: ignore[method-assign]
