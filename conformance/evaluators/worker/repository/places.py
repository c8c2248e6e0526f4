"""A place in a scene: everybody, one person or one joint. Keys and indices lead from one to the next."""

import re
from typing import TYPE_CHECKING, Any, List, NamedTuple, Optional, Sequence, Tuple

import numpy as np

from . import arrays, poses, records, settings, survey
from .fields import Field, field_of
from .network import Unseen
from .vocabulary import ARRAYS, is_picture, joint_named, spaced

if TYPE_CHECKING:
    from .feeding import Feed

KIND = "the kind of array in a record"
LONG = "a row for each joint"
_GUESSES = ("nothing", "points", "mask", "head_box", "head_size", "missing", "zero")
_PEOPLE = r"people|persons|humans|annorects?|instances|objects|annotations|anns"


class Place(NamedTuple):
    feed: "Feed"
    side: str = ""
    """Whose poses a neutral name such as `joints` means."""
    kind: str = ""
    """`list` in JSON, `text` in CSV, and otherwise left to the search."""
    person: Optional[int] = None
    joint: Optional[int] = None
    role: str = ""
    """Of the array that is at this place, if one is."""
    third_value: str = ""
    """The question whether its points have one."""

    def knows(self, key: str) -> bool:
        return bool(self._field_of(key).role) or self.person_named(key) is not None

    def own_member(self, name: str) -> Any:
        """The checkout's own method or property of that name. It may hold a part of the metric."""
        owner = self.person is not None and survey.owner_of(self.feed.root, name)
        kind = owner and getattr(self.feed.latest["checkout"].module(owner[0]), owner[1], None)
        return vars(kind).get(name) if isinstance(kind, type) else None

    def person_named(self, key: Any) -> Optional[int]:
        """People go by their row, and their images by that number too."""
        digits = re.match(r"(?:.*/)?(\d+)(?:\D|$)", str(key)) if self.person is None else None
        row = int(digits.group(1)) - (self.feed.rows.start or 0) if digits else -1
        return row if 0 <= row < self.feed.count else None

    def joint_of(self, key: Any) -> Optional[int]:
        """The joint of this person that a number or a name means."""
        field = self._field_of(str(key))
        is_joint = self.person is not None and field.joint is not None and not field.part
        return self._place_of(str(key), field.joint or 0) if is_joint and field.role == "points" else None

    def _field_of(self, key: str) -> Field:
        if self.role == "head_box":
            field = field_of(f"head box {key}", self.feed.text)
            is_size = re.search("diag|size", key.lower())
            return Field("head_size") if is_size else field if field.part else field_of(key, self.feed.text)
        field, is_point = field_of(key, self.feed.text), self.joint is not None
        if key.isdigit() and self.person is not None:
            return Field("points", joint=int(key))
        if spaced(key) == "head" and self._means_the_head_top():
            return Field("points", joint=9)
        if is_point and key.lower() in ("id", "idx", "index", "jid", "name"):
            return Field("joint_name" if key.lower() == "name" else "joint_id")
        return field

    def _means_the_head_top(self) -> bool:
        has_name = self.role in ("gt", "pred") and "head" in survey.joint_names(self.feed.text)
        return has_name and self.feed.choose("head is a joint", (True, False))

    def field(self, key: str) -> Any:
        """Raises KeyError if there is no telling what is meant."""
        feed, field = self.feed, self._field_of(key)
        if self.person is not None:
            feed.note_person(self.person)
        row = self.person_named(key)
        if row is not None:
            return self.item(row)
        if feed.skips and self.kind != "text" and is_picture(key) and not self._is_json():
            return Unseen(key, feed)
        field = field if field.role else self._guess(key)
        role, side = feed.role_for(key, field.role), field.side or self.side
        if self.person is not None and re.fullmatch(_PEOPLE, key):
            feed.remarks["images"] = "each image has one person"
            return records.Items([self.record()], self._replace(role=""))
        if role == "unseen":
            return Unseen(key, feed)
        if role == "samples" or (key == "images" and self._is_json()):
            inner = self._replace(side=side, role="")
            return (
                inner.people()
                if self.person is None and not re.fullmatch("meta(info|data)?", key)
                else inner.record()
            )
        if role in ("name", "path"):
            feed.remarks["images"] = "each image has one person"
            rows = range(len(feed.gt))[feed.rows]
            return (
                [f"{each:09}.jpg" for each in rows] if self.person is None else f"{rows[self.person]:09}.jpg"
            )
        if role in ("joint_id", "joint_name"):
            return self._joint_label(key, role)
        if role not in (*ARRAYS, "occluded", "confidence"):
            value = 0 if role == "zero" else settings.setting(feed, key, key)
            feed.remarks.update(
                {key: f"{key} is {value} for everybody"} if role == "count" and self.person else {}
            )
            return value
        feed.facts |= {"records"} if self.person is not None and side != "pred" else set()
        is_table = key == "joints" and self.person is None and f"{key}['" in feed.text.replace('"', "'")
        if is_table and feed.choose("what joints is", (True, False)):
            return feed.joint_ids()
        if role == "points":
            role = side or feed.choose(f"whose {key} is", ("gt", "pred"))
        # In `p[0]["keypoints"]`, the 0 was no joint, but the first of the poses that were found.
        is_whole_pose = self.joint == 0 and re.search("(keypoints|joints|kps|kpts|pose)$", key)
        joint = (
            None if is_whole_pose else self.joint if field.joint is None else self._place_of(key, field.joint)
        )
        is_pose = role in ("gt", "pred")
        inner = self._replace(role=role, joint=joint, side=role if is_pose else side)
        return inner.of_poses(key).value(key, field.part)

    def of_poses(self, name: str) -> "Place":
        return self._replace(third_value=arrays.third_value(name, self.role))

    def note_missed_index(self, key: Tuple[Any, ...], axes: int) -> None:
        """An index that an array of poses lacks tells which layout is meant."""
        if len(key) > axes and self.person is not None:
            self.feed.wish(f"each {self.role} is a batch of one", 1)
        elif type(key[-1]) is int and key[-1] == 2:
            self.feed.wish(self.third_value, 1)

    def _is_json(self) -> bool:
        return self.kind == "list" and not self.feed.rows.stop

    def _guess(self, key: str) -> Field:
        role = self.feed.choose(f"what {key} is", _GUESSES)
        if role == "nothing" and self.feed.skips:
            return Field("unseen")
        if role == "nothing":
            raise KeyError(key)
        self.feed.guess(key, role)
        return Field(role)

    def _place_of(self, key: str, joint: int) -> int:
        if joint_named(key) is not None or "head" in key.lower():
            return self.feed.order.index(joint)
        return joint - self.feed.choose("the first joint's number", (0, 1))

    def _joint_label(self, key: str, role: str) -> Any:
        if self.joint is None:
            self.feed.wish(LONG, 1)
            raise KeyError(role)
        poses.wish_for_no_gaps(self)
        name = survey.joint_names(self.feed.text)[self.feed.order[self.joint]]
        is_named = bool(re.search("[\"']pelvis", self.feed.text))
        if key in ("joint", "keypoint") and self.feed.choose(f"what {key} is", (is_named, not is_named)):
            return name
        return self.shown(np.int64(self.joint)) if role == "joint_id" else name

    def value(self, name: str, part: str = "") -> Any:
        feed, is_pose = self.feed, self.role in ("gt", "pred")
        is_whole = self.person is None and self.joint is None
        if self.role == "mask" and spaced(name) == "is visible" and "sparse" in feed.facts:
            values = feed.once(name, lambda: feed.annotated() & ~feed.occluded(name, is_known=False))
        else:
            values = feed.array(name, self.role, people_first=not is_whole, part=part)
        if is_whole:
            return self.shown(values, has_parts=not part)
        if self.joint is not None and values.ndim > 1 and self.role != "head_box":
            values = values[:, self.joint]
        if self.person is None:
            return self.shown(values, has_parts=False)
        if is_pose and not part and self.joint is None:
            return poses.pose_at(self, values[self.person])
        if "corner" in part:
            return records.with_fields(self.shown(values[self.person]), dict(zip("xy", values[self.person])))
        is_batch = self.role in ("mask", "head_size") and self.is_batch_of_one()
        return self.shown(values[self.person : self.person + 1] if is_batch else values[self.person])

    def is_batch_of_one(self) -> bool:
        return not self.kind and self.feed.choose(f"each {self.role} is a batch of one", (False, True))

    def joints(self) -> List[int]:
        return poses.listed_joints(self)

    def by_joint(self) -> Any:
        return poses.by_joint(self)

    def shown(self, values: Any, has_parts: bool = True) -> Any:
        if self.kind == "text":
            return as_text(values, self.feed, self.role) if np.ndim(values) == 0 else values.tolist()
        kind = self.kind or self.feed.kind_of_array(KIND)
        place = self if has_parts else None
        if np.ndim(values) == 0 and kind != "torch":
            return values.item() if kind == "list" else values
        return self.feed.converted(np.asarray(values), kind, place)

    def item(self, index: int, natural: Any = None) -> Any:
        """A person of everybody, or a joint of a pose. `natural` is the array's own item."""
        if self.person is None and self.feed.has_people_first():
            index %= self.feed.count
            self.feed.note_person(index)
            inner = self._replace(person=index)
            if natural is None:
                return inner.record()
            if self.role in ("gt", "pred") and np.ndim(natural) == 2:
                return poses.pose_at(inner, np.asarray(natural), natural)
        elif self.joint is None and self.role in ("gt", "pred") and np.shape(natural) in ((2,), (3,)):
            inner = self._replace(joint=index % len(self.feed.order))
        else:
            return natural
        return records.placed(natural, inner)

    def record(self) -> Any:
        return records.Record(self._replace(role=""))

    def people(self) -> Any:
        everybody = self._replace(role="")
        return records.Items([self._replace(person=i).record() for i in range(self.feed.count)], everybody)

    def unpacked(self, names: Sequence[str], natural: Optional[int]) -> Optional[List[Any]]:
        """For `a, b = value`. None if its own `natural` number of items is what is meant."""
        roles = [self._field_of(name).role for name in names]
        if self.role == "head_box" and self.person is not None and natural != len(names):
            parts = {2: ("tl", "br"), 4: ("x1", "y1", "x2", "y2")}.get(len(names), ())
            return [self.field(each) for each in parts]
        if self.joint is not None:
            if roles[0] == "joint_id" and len(names) > 2:
                return [self.field(each) for each in ("joint_id", "x", "y", "visible")[: len(names)]]
            return [self.field(each) for each in ("x", "y", "visible")] if len(names) == 3 else None
        # How everybody is unpacked must not depend on how many they are.
        if natural == len(names) and (self.person is not None or not self.feed.has_people_first()):
            return None
        if self.feed.skips and names[0].lower() in ("x", "data"):
            names = ["image", *("target" if name.lower() == "y" else name for name in names[1:])]
        # In `poses, labels = ...`, the poses are not the labels.
        side = "pred" if "gt" in roles and "pred" not in roles and not self.feed.skips else self.side
        return [
            self._replace(side=side if role == "points" else self.side)._named(name)
            for name, role in zip(names, roles)
        ]

    def _named(self, name: str) -> Any:
        try:
            return self.field(name) if name else self.record()
        except KeyError:
            return Unseen(name, self.feed)


def as_text(value: Any, feed: "Feed", role: str) -> str:
    if value != value and role == "gt":
        return feed.choose("how NaN is written", ("nan", ""))
    return str(int(value)) if value.dtype.kind in "bi" else repr(float(value))
