"""The contents of a label file, where the public files give some names a meaning of their own."""

import re
from typing import Any, Callable, Dict

import numpy as np

from ..layouts import JOINT_LABELS, gt_mat_variables
from .feeding import Feed
from .places import Place
from .records import Record
from .vocabulary import role_of

_CONSTANT_FIELDS = {"center": (1.0, 1.0), "objpos": (1.0, 1.0), "isValidation": 1.0}


class Variables(Record):
    """The contents of a MAT, HDF5 or NPZ file. The public files' variables have their real layouts."""

    def __init__(self, feed: Feed, side: str, is_mat: bool, squeezes: bool = False) -> None:
        super().__init__(Place(feed, side))
        self._feed, self._side, self._is_mat, self._squeezes = feed, side, is_mat, squeezes

    def __contains__(self, key: object) -> bool:
        role = role_of(str(key))
        is_other_side = self._side == "pred" and role not in ("pred", "points", "ids")
        return not is_other_side and super().__contains__(key)

    def __missing__(self, key: Any) -> Any:
        return self.setdefault(key, self._squeezed(key, role_of(key)))

    def _squeezed(self, key: str, role: str) -> Any:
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
            return (feed.annotated() & ~feed.occluded(key)).astype(float)
        value = self._field(key)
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

    def _field(self, key: str) -> Any:
        feed = self._place.feed
        makers: Dict[str, Callable[[], Any]] = {
            "joints": lambda: feed.points("gt", marker=-1.0),
            "joints_vis": lambda: feed.annotated().astype(int),
            "scale": lambda: feed.sizes(25.0),
            "scale_provided": lambda: feed.sizes(25.0),
        }
        if self._place.side == "gt" and key in makers and feed.choose("it reads valid.json", (True, False)):
            feed.facts |= {"records", "mask"} if key == "joints_vis" else {"records"}
            return feed.once(key, makers[key])[self._place.person].tolist()
        return super()._field(key)

    def __missing__(self, key: Any) -> Any:
        return _CONSTANT_FIELDS[key] if key in _CONSTANT_FIELDS else super().__missing__(key)
