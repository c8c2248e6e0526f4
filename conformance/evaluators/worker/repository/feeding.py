"""One scene, in whatever form a scorer asks for it.

Names say what is wanted. Where they leave the form open, `choose` picks. binding.py searches the picks.
"""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Sequence, Set, Tuple, TypeVar

import numpy as np

from ..failures import Missing
from ..layouts import JOINT_LABELS, head_sizes, masked
from ..subject import Array
from . import survey
from .python2 import bare_code
from .records import ById, Record
from .settings import Setting
from .stand_ins import StandIn
from .vocabulary import ARRAYS, MPII_ORDER, TENSOR_METHODS, JointNames, role_of, side_of, spaced

T = TypeVar("T")
_AXES = {
    "people, joints, xy": (0, 1, 2),
    "joints, xy, people": (1, 2, 0),
    "xy, joints, people": (2, 1, 0),
    "people, xy, joints": (0, 2, 1),
    "joints, people, xy": (1, 0, 2),
    "people, 1, joints, xy": (0, 1, 2),
    "people, joints times xy": (0, 1, 2),
}
_GUESSES = {"gt": "the labels", "pred": "the predictions", "zero": "0"}
_FORMS = ("an array", "a record for each person", "a list of batches", "one record", "a file")
_MORE_FORMS = (
    "a list of records for each person",
    "a mapping from ids to arrays",
    "a mapping from ids to records",
    "a tuple for each person",
)


class Conventions(NamedTuple):
    """What calibration.py measures."""

    origin: int = 1
    """The coordinate of the first pixel in its predictions. MPII's labels have 1."""
    order: Tuple[int, ...] = MPII_ORDER
    """MPII's id of each of its joints."""
    unannotated: float = 0.0
    """The coordinate that marks a joint without a label."""
    avoids_marker: bool = False
    """It takes only that very point for the marker, so a real label there is moved off it."""
    unpredicted: float = np.nan


class Binding(NamedTuple):
    picks: Dict[str, int]
    conventions: Conventions = Conventions()


class Tensor(np.ndarray):
    """An array for code that only unwraps tensors."""

    def numpy(self) -> Array:
        return np.asarray(self)

    def cpu(self) -> "Tensor":
        return self

    detach = cpu


def _as_array(value: Array) -> Array:
    return value


def _as_list(value: Array) -> Any:
    return value.tolist()


@lru_cache(maxsize=1)
def _may_take_tensors(text: str) -> bool:
    return bool(re.search(rf"torch|\.({TENSOR_METHODS})\(|\.size\(", text))


class Feed:
    def __init__(self, scene: Sequence[Array], binding: Binding, root: Path, text: str) -> None:
        """`text` is the scorer's source file."""
        self.gt, self.pred, self.head_box = scene
        self.rows = slice(None)
        """The people of the present batch."""
        self.is_one_person = False
        """Arrays have no axis for people."""
        self.root, self.text, self._picks, self._conventions = root, text, *binding
        self.asked: Dict[str, int] = {}
        """The number of options at each choice that this call came to."""
        self.remarks: Dict[str, str] = {}
        self.facts: Set[str] = set()
        self._made: Dict[Any, Array] = {}

    def choose(self, question: str, options: Sequence[T]) -> T:
        self.asked[question] = len(options)
        return options[self._picks.get(question, 0) % len(options)]

    @property
    def count(self) -> int:
        return len(self.gt[self.rows])

    def argument(self, name: str) -> Any:
        """The value for a parameter, or for an attribute that no constructor sets."""
        role = role_of(name)
        if role in ("", "points", "x", "y"):
            options = (
                ("gt", "pred", "joint_ids")
                if role
                else ("", "gt", "pred", "head_size", "head_box", "mask", "zero")
            )
            role = self.choose(f"what {name} is", options)
            self.facts |= {"guessed"} if role in (*ARRAYS, "zero") else set()
            self.remarks.update({name: f"{name} is taken for {_GUESSES[role]}"} if role in _GUESSES else {})
        if role in ("gt", "pred", "samples"):
            return self._poses(name, role)
        if role in ARRAYS:
            return self._contained(self.array(name, role))
        if role == "joint_ids":
            return {label: joint for joint, label in enumerate(JOINT_LABELS)}
        return 0 if role == "zero" else self.setting(name, name)

    def _poses(self, name: str, role: str) -> Any:
        side = side_of(name) if role == "samples" else role
        form = self.choose(f"the form of {name}", (*_FORMS, *_MORE_FORMS)[role == "samples" :])
        self.remarks.update({name: f"{name} is {form}"} if form != "an array" else {})
        if form == "a file":
            return self.path(name)
        if form in ("a list of batches", "one record"):
            return (
                Record(self, side, 0 if self.is_one_person else None)
                if form == "one record"
                else [Record(self, side)]
            )
        if "record" in form:
            records = self.records(side, self.choose("the values in a record", (_as_array, _as_list)))
            if "mapping" in form:
                return ById(enumerate(records))
            return [[each] for each in records] if form in _MORE_FORMS else records
        poses = self._contained(self.array(name, role))
        if "tuple" in form:
            others = [None] * self.choose(f"the other items in a tuple of {name}", (3, 2, 1, 4))
            return [(pose, *others) for pose in poses]
        return poses if form == "an array" else ById(enumerate(poses))

    def records(self, side: str, convert: Callable[[Array], Any]) -> List[Record]:
        return [Record(self, side, person, convert) for person in range(self.count)]

    def _contained(self, array: Array) -> Any:
        array = np.asarray(array[0]) if self.is_one_person else array
        tensors = ["torch"] if _may_take_tensors(self.text) else []
        kind = self.choose("the kind of array", ["NumPy", "unwrapped", *tensors, "list", "float32"])
        if kind == "float32" and array.dtype == float:
            self.remarks[kind] = "arrays are float32, since it refuses float64"
            return array.astype(np.float32)
        if kind == "torch":
            try:
                return __import__("torch").from_numpy(np.ascontiguousarray(array))
            except ImportError as error:
                raise Missing("torch", error) from None
        return array.tolist() if kind == "list" else array.view(Tensor) if kind == "unwrapped" else array

    def array(self, name: str, role: str, people_first: bool = False) -> Array:
        def make() -> Array:
            return np.array(self._make(name, role, people_first), order="C")

        return self.once((name, role), make) if people_first else make()

    def once(self, key: Any, make: Callable[[], Array]) -> Array:
        """For an array from which each person's record takes a row."""
        if (key, self.rows.start) not in self._made:
            self._made[key, self.rows.start] = make()
        return self._made[key, self.rows.start]

    def _make(self, name: str, role: str, people_first: bool) -> Array:
        if spaced(name) in ("head", "heads"):
            role = self.choose(f"what {name} is", ("head_size", "head_box"))
        if role in ("head_box", "head_size", "scale"):
            return self._boxes(name) if role == "head_box" else self._sizes(name, role)
        if role == "ids":
            return np.arange(len(self.gt))[self.rows]
        axes = "people, joints, xy" if people_first else self.choose("the axes", list(_AXES))
        if role in ("mask", "missing"):
            return self._mask(name, role, axes)
        points = self.points(role)
        if self.choose(f"a third value in {name}", (False, True)):
            flags = self.annotated() if role == "gt" else np.ones(points.shape[:2])
            points = np.dstack([points, flags])
        if not people_first:
            self.remarks["axes"] = f"arrays have the axes ({axes})"
        points = points.transpose(_AXES[axes])
        return (
            points[:, None]
            if ", 1," in axes
            else points.reshape(len(points), -1)
            if "times" in axes
            else points
        )

    @property
    def order(self) -> Tuple[int, ...]:
        """MPII's id of each joint that the scorer gets."""
        scored = survey.scored_order(self.text)
        if scored and self.choose("it takes only the scored joints", (True, False)):
            self.facts.add("14 joints")
            return scored
        return self._conventions.order

    def annotated(self) -> Array:
        return masked(self.gt[self.rows])[1][:, self.order]

    def points(self, side: str, marker: Optional[float] = None) -> Array:
        """(N, 16, 2). `marker` is for a file whose layout settles how a missing label looks."""
        origin, _, unannotated, avoids_marker, unpredicted = self._conventions
        gt, pred = self.gt[self.rows][:, self.order], self.pred[self.rows][:, self.order]
        if avoids_marker:
            shift = (gt == unannotated).all(axis=2, keepdims=True) * 2.0**-10
            gt, pred = gt + shift, pred + shift
        if side == "gt":
            self.facts.add("labels as arrays" if marker is None else "labels from a file")
            # Below 0.5, `x - 1 + 1` can lose x's last bit. The labels take that trip too.
            gt = gt - (1 - origin) + (1 - origin)
            return np.where(self.annotated()[..., None], gt, unannotated if marker is None else marker)
        if not np.isnan(unpredicted):
            pred = np.where(np.isnan(pred).any(axis=2, keepdims=True), unpredicted, pred)
        return self._as_its_network_gives(pred - (1 - origin))

    def _as_its_network_gives(self, pred: Array) -> Array:
        order = MPII_ORDER[: pred.shape[1]]
        if "labels as arrays" not in self.facts and self.choose(
            "the predictions have another order", (False, True)
        ):
            named = survey.named_orders(self.root, exact=False) or {MPII_ORDER: ""}
            order = self.choose("that order", list(named))
            self.remarks["order"] = f"predictions have the {len(order)} joints that {named[order]} names"
        if self.choose("y before x", (False, True)):
            self.remarks["yx"], pred = "predictions have y before x", pred[..., ::-1]
        return pred[:, order]

    def _mask(self, name: str, role: str, axes: str) -> Array:
        mask = self.annotated()
        self.facts.add("mask")
        hides = role == "missing" or (spaced(name) == "mask" and self.choose("the mask hides", (False, True)))
        self.remarks[name] = f"{name} marks the joints that are {'not ' * hides}annotated"
        mask = (mask ^ hides).astype(self.choose(f"the type of {name}", (bool, float, int)))
        width = self.choose(f"the shape of {name}", (0, 1, 3, 2))
        if width:
            return mask[..., None].repeat(width, axis=2).transpose(_AXES[axes])
        return mask if axes.startswith("people") else mask.T

    def _boxes(self, name: str) -> Array:
        boxes = self.head_box[self.rows]
        corners = boxes.reshape(-1, 2, 2)
        layouts = {
            "x1, y1, x2, y2": boxes,
            "two corners": corners,
            "two corners, with people last": corners.transpose(1, 2, 0),
            "x1, y1, x2, y2, with people last": boxes.T,
            "x, y, width, height": np.hstack([corners.min(axis=1), abs(corners[:, 1] - corners[:, 0])]),
        }
        layout = self.choose(f"the layout of {name}", list(layouts))
        self.remarks[name] = f"{name} is the head box, as {layout}"
        return layouts[layout]

    def _sizes(self, name: str, role: str) -> Array:
        # A scorer that has the factor 0.6 in its source may apply it to what it is given.
        measures = {} if "diag" in name.lower() else {"the head size": 1.0}
        if not measures or re.search(r"\.6\b|(?i:sc_bias)", bare_code(self.text)):
            measures["the head box's diagonal"] = 0.6
        measures.update({"MPII's scale": 25.0} if "scale" in name.lower() else {})
        measure = self.choose(f"what {name} measures", list(measures))
        self.remarks[name] = f"{name} is {measure}"
        self.facts |= {"guessed"} if role == "scale" else set()
        sizes = self.sizes(measures[measure])
        width = self.choose(f"the shape of {name}", (0, 1, 2, 16))
        return sizes[:, None].repeat(width, axis=1) if width else sizes

    def sizes(self, divisor: float = 1.0) -> Array:
        self.facts.add("head size")
        boxes = self.head_box[self.rows]
        return head_sizes(boxes, factor=1.0) if divisor == 0.6 else head_sizes(boxes) / divisor

    def path(self, name: str) -> Setting:
        """A file is answered by its name, and its suffix matters only to code that looks at it."""
        if re.search(r"dir|folder|root|prefix|save", name.lower()) or not side_of(name):
            return Setting(self, name, "folder")
        suffixes = [
            each for each in (".mat", ".json", ".csv", ".npy", ".h5", ".pkl") if each[1:] in name.lower()
        ]
        suffix = self.choose(
            f"the suffix of {name}", suffixes or (".mat", ".json", ".csv", ".npy", ".h5", ".pkl")
        )
        return Setting(self, name, ("pred" if side_of(name) == "pred" else "gt_valid") + suffix)

    def setting(self, name: str, full_name: str) -> Any:
        """A value that is no part of the scene: the checkout's own if it has one, or else MPII's."""
        role = role_of(name)
        if role == "path":
            return self.path(name)
        if role == "logger":
            return StandIn("logger", NameError(name))
        if role == "joint_names":
            return JointNames(JOINT_LABELS)
        if role == "count":
            return self.choose(
                f"the value of {name}", (0, self.count) if "train" in name else (self.count, 0)
            )
        if role == "split" or role == "dataset" or spaced(name) == "dataset":
            options = ("valid", "val") if role == "split" else ("mpii", "MPII")
            return Setting(
                self, full_name, self.choose(f"the value of {name}", options) if name != "DATASET" else "mpii"
            )
        usual = {"threshold": 0.5, "factor": 0.6, "joint_count": len(self.order)}
        if role in usual or (not role and not (name.isupper() and "_" not in name)):
            own = None if role == "joint_count" else survey.setting(self.root, name, self.text)
            if own or role:
                value, origin = (own[0], f"as in {own[1]}") if own else (usual[role], "which we supply")
                if role != "joint_count":
                    self.remarks[full_name] = f"{full_name} is {value}, {origin}"
                return value
        return Setting(self, full_name, "mpii")
