"""Answers a scorer that reads its labels or predictions from a file, under any path.

The readers of NumPy, SciPy, h5py, json and pickle are wrapped, so no file is written, and a real
label file in the checkout is never read in place of the scene.
"""

import csv
import io
import json
import os
import pickle
import re
import sys
from functools import partial
from pathlib import Path
from typing import Any, Callable, Optional

import numpy as np

from . import settings, tables
from .feeding import Feed
from .label_files import Annotation, Variables
from .loading import Checkout
from .places import Place
from .records import Items, Keyed
from .scratch import Scratch
from .stand_ins import StandIn
from .vocabulary import ARRAYS, role_of, side_of

_DATA_SUFFIXES = (
    ".mat",
    ".json",
    ".csv",
    ".npy",
    ".npz",
    ".h5",
    ".hdf5",
    ".pkl",
    ".pickle",
    ".p",
    ".pk",
    ".pckl",
    ".jsonl",
)
_INSTALLED = (sys.prefix, sys.base_prefix, os.path.expanduser("~/."))  # noqa: PTH111
"""Where packages keep their own data and settings, such as ~/.keras/keras.json."""
_TOKEN = "\0the scene as "


class FedCheckout(Checkout):
    """A checkout whose code gets the present scene from every reader."""

    feed: Feed
    """Shared by all loads, since the readers are wrapped once."""
    scratch: Scratch

    def shown_path(self, path: Path) -> Path:
        return self.scratch.mirrored(path)

    def adapt(self, name: str, value: Any) -> Any:
        if isinstance(value, StandIn) and role_of(name) == "config":
            return settings.setting(self.feed, "config", name)
        if name in ("scipy", "h5py", "hdf5storage", "mat73"):
            owner, reader = (value, "File" if name == "h5py" else "loadmat")
            owner = getattr(value, "io") if name == "scipy" else owner  # noqa: B009
            if not hasattr(getattr(owner, reader), "__fed__"):
                setattr(owner, reader, _variable_reader(getattr(owner, reader), is_mat=name != "h5py"))
        if name == "pandas" and not isinstance(value, StandIn) and not hasattr(value.read_csv, "__fed__"):
            for reader in ("read_csv", "read_table", "read_pickle", "read_json", "read_hdf", "read_parquet"):
                setattr(value, reader, _table_reader(getattr(value, reader)))
        if name in ("torch", "joblib", "mmcv", "mmengine") and not hasattr(value.load, "__fed__"):
            value.load = _object_reader(value.load)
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
    if path.endswith(".txt") and not is_data:
        side = side_of(Path(path).name)
        return side and FedCheckout.feed.choose(f"what {Path(path).name} is", (side, ""))
    if not (is_data or path.endswith(_DATA_SUFFIXES)):
        return ""
    return side_of(Path(path).name) or FedCheckout.feed.choose(
        f"what {Path(path).name} is", ("gt", "pred", "")
    )


def _path_of(file: Any) -> Path:
    return Path(file.fed_path if isinstance(file, _File) else str(file))


def _real(path: Any) -> Any:
    scratch = FedCheckout.scratch
    return (
        scratch.written(path) or scratch.for_reading(path) if isinstance(path, (str, os.PathLike)) else path
    )


def _mention(path: Any, side: str) -> Feed:
    name = _path_of(path).name
    shown = "the path that it is given" if name == "folder" else name
    FedCheckout.feed.remarks[name] = (
        f"it reads the {'labels' if side == 'gt' else 'predictions'} from {shown}"
    )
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


def _table_reader(real: Callable[..., Any]) -> Callable[..., Any]:
    def read(path: Any, *arguments: Any, **options: Any) -> Any:
        side = _side(path, is_data=True)
        if not side:
            return real(_real(path), *arguments, **options)
        feed, name = _mention(path, side), _path_of(path).name
        is_bare = options.get("header", 0) is None or "names" in options
        if name.endswith((".csv", ".txt")) and feed.choose(
            f"{name} is read by place", (is_bare, not is_bare)
        ):
            return real(io.StringIO(tables.text(feed, name, side)), *arguments, **options)
        table, index = tables.frame(feed, side), options.get("index_col")
        return table.set_index(index) if isinstance(index, (str, list)) else table

    vars(read)["__fed__"] = True
    return read


def _object_reader(real: Callable[..., Any]) -> Callable[..., Any]:
    def read(path: Any, *arguments: Any, **options: Any) -> Any:
        is_weights = re.search("model|check|ckpt|weight|best|epoch", Path(str(path)).name)
        side = "" if is_weights else _side(path, is_data=True)
        kind = "list" if str(path).endswith(".json") else ""
        return _document(path, side, kind) if side else real(path, *arguments, **options)

    vars(read)["__fed__"] = True
    return read


def _document(path: Any, side: str, kind: str = "") -> Any:
    feed, name = _mention(path, side), _path_of(path).name
    place, forms = Place(feed, side, kind), ["records", "array", "fields", "by id"]
    form = feed.choose(f"the form of {name}", forms if side == "gt" else [forms[1], forms[0], *forms[2:]])
    if form == "records":
        return Items([Annotation(place._replace(person=person)) for person in range(feed.count)], place)
    if form == "fields":
        return place.record()
    people = _array(path, side, kind)
    return Keyed(enumerate(people), place) if form == "by id" else people


def _array(path: Any, side: str, kind: str = "") -> Any:
    name = _path_of(path).stem
    role = FedCheckout.feed.role_for(name, role_of(name)) if role_of(name) in ARRAYS[3:] else side
    return Place(_mention(path, side), side, kind, role=role).of_poses(name).value(name)


class _File(io.StringIO):
    """Text is made only if it is read as text. JSON and pickles hold a token for the readers below."""

    def __init__(self, path: str, side: str) -> None:
        super().__init__()
        self.fed_path = self.name = path
        self._side, self._is_filled = side, False

    def _fill(self, by_line: bool) -> None:
        feed, path = FedCheckout.feed, self.fed_path
        if not self._is_filled:
            if path.endswith((".csv", ".txt")):
                self.write(tables.text(_mention(path, self._side), Path(path).name, self._side))
            elif by_line or path.endswith(".jsonl"):
                self.writelines(f"{_TOKEN}{path}\0{person}\n" for person in range(feed.count))
            else:
                self.write(_TOKEN + path)
            self.seek(0)
        self._is_filled = True

    def read(self, size: Optional[int] = -1) -> str:
        self._fill(by_line=False)
        return super().read(size)

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        self._fill(by_line=True)
        return super().readline(size)


def answer_readers(scratch: Scratch) -> None:
    """From now on, this process reads the scene in place of any data file."""
    FedCheckout.scratch = scratch
    loads, unpickle, load_array = json.loads, pickle.load, np.load
    dict_reader = csv.DictReader

    def open_fed(path: str) -> Any:
        side = _side(path)
        return _File(path, side) if side else None

    def read_json(text: Any, **options: Any) -> Any:
        if isinstance(text, str) and text.startswith(_TOKEN):
            path, _, person = text[len(_TOKEN) :].partition("\0")
            if person:
                return Annotation(Place(_mention(path, _side(path)), _side(path), "list", int(person)))
            return _document(path, _side(path), "list")
        return loads(text, **options)

    def read_pickle(file: Any, **options: Any) -> Any:
        if isinstance(file, _File):
            return _document(file, _side(file))
        return unpickle(file, **options)

    def read_array(path: Any, *arguments: Any, **options: Any) -> Any:
        side = _side(path, is_data=True)
        if side and str(path).endswith(".npz"):
            return Variables(_mention(path, side), side, is_mat=False)
        return _array(path, side) if side else load_array(_real(path), *arguments, **options)

    def read_text(load_text: Callable[..., Any], path: Any, *arguments: Any, **options: Any) -> Any:
        side = _side(path, is_data=True)
        if not side:
            return load_text(_real(path), *arguments, **options)
        name = _path_of(path).stem
        if role_of(name) in ARRAYS[3:]:
            return np.asarray(_array(path, side))
        return tables.numbers(_mention(path, side), name, side)[0]

    def read_rows(file: Any, *arguments: Any, **options: Any) -> Any:
        if not isinstance(file, _File):
            return dict_reader(file, *arguments, **options)
        return iter(tables.dict_rows(_mention(file, _side(file)), _side(file)))

    scratch.redirect(open_fed)
    vars(json)["loads"], vars(pickle)["load"], vars(np)["load"] = read_json, read_pickle, read_array
    vars(np).update(loadtxt=partial(read_text, np.loadtxt), genfromtxt=partial(read_text, np.genfromtxt))
    vars(csv)["DictReader"] = read_rows
