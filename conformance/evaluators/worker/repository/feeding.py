"""One scene, in whatever form a scorer asks for it.

Names say what is wanted. Where they leave the form open, `choose` picks. binding.py searches the picks.
"""

import copy
import re
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Callable, Dict, NamedTuple, Optional, Sequence, Set, Tuple, TypeVar

import numpy as np

from ..failures import Missing
from ..layouts import head_sizes, masked
from ..subject import Array
from . import arrays, settings, survey, tables
from .fields import field_of
from .network import BATCH, SKIPS, Loader, Network, Unseen
from .places import KIND, Place
from .python2 import bare_code
from .records import Keyed, placed
from .vocabulary import ARRAYS, MPII_ORDER, TENSOR_METHODS, JointIds, is_picture, side_of, spaced

T = TypeVar("T")
_GUESSES = {
    **{"gt": "the labels", "pred": "the predictions", "points": "poses", "zero": "0"},
    **{"head_size": "the head size", "head_box": "the head box"},
}
_FORMS = (
    *("an array", "a record for each person", "a list of batches", "one record", "a file"),
    *("a list of records for each person", "a mapping from ids to arrays", "a mapping from ids to records"),
    "a tuple for each person",
)
AS_THE_CHECKOUT = "it is called as in the checkout, with"
"""Opens a question that only a failure may reopen. A fault that follows from its first option is real."""
ARGUMENT_KIND = "the kind of array"
PLAIN = {ARGUMENT_KIND: 1, KIND: 1}
"""The picks for ordinary NumPy arrays, in place of those that take any key."""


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
    absent_flag: float = 0.0
    """The third value of a joint without a label."""
    confidence: float = 1.0
    occludes: bool = True


class Binding(NamedTuple):
    picks: Dict[str, int]
    conventions: Conventions = Conventions()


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
        self.skips = False
        """Statements that need the network are skipped."""
        self.root, self.text, self._picks, self.conventions = root, text, *binding
        self.asked: Dict[str, int] = {}
        """The number of options at each choice that this call came to."""
        self.wishes: Dict[str, int] = {}
        """Picks that the scorer's behaviour calls for."""
        self.latest: Dict[str, Any] = {"batch": self}
        """The batch and the person that it has come to."""
        self.remarks: Dict[str, str] = {}
        self.facts: Set[str] = set()
        self._made: Dict[Any, Array] = {}

    def choose(self, question: str, options: Sequence[T]) -> T:
        self.asked[question] = len(options)
        return options[self._picks.get(question, 0) % len(options)]

    def wish(self, question: str, option: int) -> None:
        if question in self.asked and not self._picks.get(question):
            self.wishes[question] = option

    def part(self, start: int, count: int, is_one_person: bool = False) -> "Feed":
        """Some of the people. What is noted of them is noted here."""
        part = copy.copy(self)
        part.rows, part.is_one_person = slice(start, start + count), is_one_person
        return part

    def note_batch(self, start: int, count: int) -> None:
        self.latest["batch"] = self.part((self.rows.start or 0) + start, count)

    def note_person(self, index: int) -> None:
        self.latest["person"] = (self.rows.start or 0) + index

    @property
    def count(self) -> int:
        return len(self.gt[self.rows])

    def argument(self, name: str) -> Any:
        """The value for a parameter, or for an attribute that no constructor sets."""
        field = field_of(name, self.text)
        role = "" if re.fullmatch(r"meta\d", name) else self.role_for(name, field.role)
        if field.part and (field.side or role == "head_box"):
            return self._contained(self.array(name, field.side or role, part=field.part), None)
        if spaced(name) in ("batch idx", "batch nb"):
            return (self.rows.start or 0) // BATCH
        if self.skips and is_picture(name) and "heat" not in name:
            return Unseen(name, self)
        if role in ("network", "loader"):
            self.wish(SKIPS, 1)
            return Network(name, self) if role == "network" else Loader(self, name)
        if role in ("", "points"):
            others = ("", "gt", "pred", "head_size", "head_box", "mask", "zero")
            role = self.choose(f"what {name} is", ("gt", "pred", "joint_ids") if role else others)
            self.guess(name, role)
        if role in ("gt", "pred", "samples"):
            return self.poses(name, role)
        if role in (*ARRAYS, "occluded", "confidence"):
            return self._contained(self.array(name, role), Place(self, role=role))
        if role == "joint_ids":
            return self.joint_ids()
        return 0 if role == "zero" else settings.setting(self, name, name)

    def joint_ids(self) -> JointIds:
        return JointIds((label, joint) for joint, label in enumerate(survey.joint_names(self.text)))

    def role_for(self, name: str, role: str) -> str:
        """`head` may be a size or a box. Code with the factor 0.6 or a corner is likely to want the box."""
        if role != "head_size" or not re.fullmatch("(gt |all )?heads?", spaced(name)):
            return role
        roles = ("head_size", "head_box")
        has_corners = re.search(r"\.[36]\b|x_?(2|max)", bare_code(self.text))
        return self.choose(f"what {name} is", roles[::-1] if has_corners else roles)

    def guess(self, name: str, role: str) -> None:
        self.facts |= {"guessed"} if role in (*ARRAYS, "zero") else set()
        self.remarks.update({name: f"{name} is taken for {_GUESSES[role]}"} if role in _GUESSES else {})

    def poses(self, name: str, role: str) -> Any:
        place = Place(self, side_of(name) if role == "samples" else role)
        forms = list(_FORMS[role == "samples" :])
        if "pandas" in self.text or "df" in spaced(name).split():
            forms.insert(0 if "df" in spaced(name).split() else len(forms), "a table")
        form = self.choose(f"the form of {name}", forms)
        self.remarks.update({name: f"{name} is {form}"} if form != "an array" else {})
        if form == "a file":
            return settings.path(self, name)
        if form == "one record" or (self.is_one_person and form == _FORMS[1]):
            return self.record(place.side)
        if form == "a list of batches":
            return [place.record()]
        if form == "a table":
            return tables.frame(self, place.side)
        people = place.people() if "record" in form or role == "samples" else None
        if form == "a list of records for each person":
            return [[each] for each in people or ()]
        poses = people or self._contained(self.array(name, role), place._replace(role=role).of_poses(name))
        if "tuple" in form:
            others = [None] * self.choose(f"the other items in a tuple of {name}", (3, 2, 1, 4))
            return [(pose, *others) for pose in poses]
        return Keyed(enumerate(poses, self.rows.start or 0), place) if "mapping" in form else poses

    def record(self, side: str = "gt") -> Any:
        return Place(self, side, person=0 if self.is_one_person else None).record()

    def _contained(self, array: Array, place: Optional[Place]) -> Any:
        kind = self.kind_of_array(ARGUMENT_KIND)
        if not self.is_one_person:
            return self.converted(array, kind, place)
        if (
            place
            and place.role in ("gt", "pred")
            and kind in ("flexible", "list")
            and self.has_people_first()
        ):
            return place.item(0, self.converted(array[0], kind, None))
        return self.converted(np.asarray(array[0]), kind, place and place._replace(person=0))

    def kind_of_array(self, question: str) -> str:
        if _may_take_tensors(self.text) and self.choose("arrays are tensors", (False, True)):
            return "torch"
        return self.choose(question, ["flexible", "NumPy", "list", "float32"])

    def converted(self, array: Array, kind: str, place: Optional[Place]) -> Any:
        if kind == "float32" and array.dtype == float:
            self.remarks[kind] = "arrays are float32, since it refuses float64"
            return array.astype(np.float32)
        if kind == "torch":
            try:
                return __import__("torch").from_numpy(np.array(array, order="C"))
            except ImportError as error:
                raise Missing("torch", error) from None
        if kind == "list":
            return placed(array.tolist(), place and place._replace(kind=kind))
        return placed(array, place) if kind == "flexible" else array

    def has_people_first(self) -> bool:
        return not (self._picks.get("the axes") or self._picks.get("the labels' own axes"))

    def array(self, name: str, role: str, people_first: bool = False, part: str = "") -> Array:
        """`part` is x or y of the points, or a part of the head box."""

        make = partial(arrays.make, self, name, role, people_first, part)
        return self.once((name, role, part), make) if people_first else make()

    def once(self, key: Any, make: Callable[[], Array]) -> Array:
        """For an array from which each person's record takes a row."""
        key = (key, self.rows.start, self.rows.stop)
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    @property
    def order(self) -> Tuple[int, ...]:
        """MPII's id of each joint that the scorer gets."""
        scored = survey.scored_order(self.text)
        if scored and self.choose("it takes only the scored joints", (True, False)):
            self.facts.add("14 joints")
            return scored
        return self.conventions.order

    def annotated(self) -> Array:
        return masked(self.gt[self.rows])[1][:, self.order]

    def confidences(self) -> Array:
        self.facts.add("confidence")
        return np.full(self.annotated().shape, self.conventions.confidence)

    def occluded(self, name: str, is_known: bool = True) -> Array:
        """A scene has no occlusion. Without some, a scorer that drops occluded joints would look right.

        `is_known`: it is the field of a public file, and not merely named so.
        """
        self.facts |= set() if is_known else {"occlusion"}
        self.remarks[name] = (
            f"{name} is taken to speak of occlusion, which we give one annotated joint in five"
        )
        people = np.arange(len(self.gt))[self.rows]
        hidden: Array = self.annotated() & (np.add.outer(people, range(len(self.order))) % 5 == 4)
        return hidden & self.conventions.occludes

    def points(self, side: str, marker: Optional[float] = None) -> Array:
        """(N, 16, 2). `marker` is for a file whose layout settles how a missing label looks."""
        origin, _, unannotated, avoids_marker, unpredicted = self.conventions[:5]
        gt, pred = self.gt[self.rows][:, self.order], self.pred[self.rows][:, self.order]
        if avoids_marker:
            shift = (gt == unannotated).all(axis=2, keepdims=True) * 2.0**-10
            gt, pred = gt + shift, pred + shift
        if side == "gt":
            self.facts.add("labels as arrays" if marker is None else "labels from a file")
            # Below 0.5, `x - 1 + 1` can lose x's last bit. The labels take that trip too.
            gt = gt - (1 - origin) + (1 - origin)
            return np.where(self.annotated()[..., None], gt, unannotated if marker is None else marker)
        self.facts.add("predictions")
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

    def sizes(self, divisor: float = 1.0) -> Array:
        self.facts.add("head size")
        boxes = self.head_box[self.rows]
        return head_sizes(boxes, factor=1.0) if divisor == 0.6 else head_sizes(boxes) / divisor
