"""The official structures as flat tables: an annolist, and the RELEASE record around it.

The input is what `scipy.io.loadmat(mat_dtype=True)` returns. Reading never raises for what the toolkit
would stumble over: that is flagged, since it matters only for the people who are scored.
"""

import enum
from copy import copy
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mpii_ref.arrays import Bools, Floats, Ints, is_present
from mpii_ref.errors import InputError, Problem, printable
from mpii_ref.joints import SCORED

MatValue = NDArray[Any]
HEAD_FIELDS = ("x1", "y1", "x2", "y2")
ROTATION_FIELDS = tuple(
    f"{part}_r{row}{column}" for part in ("torso", "head") for row in "123" for column in "123"
)
_IDS = {joint: joint for joint in range(16)}
_BATCH = 500


class Flag(enum.IntFlag):
    """What is irregular in one rectangle. Those about points concern scored joints only."""

    NO_ANNOPOINTS_FIELD = enum.auto()
    EMPTY_ANNOPOINTS = enum.auto()
    NO_POINT_FIELD = enum.auto()
    NO_ID_FIELD = enum.auto()
    EMPTY_X = enum.auto()
    EMPTY_Y = enum.auto()
    EMPTY_COORDINATES = enum.auto()
    INTEGER_COORDINATES = enum.auto()
    NO_SCORE = enum.auto()
    REPEATED_ID = enum.auto()
    UNKNOWN_ID = enum.auto()
    NO_HEAD_FIELD = enum.auto()
    EMPTY_HEAD_CORNER = enum.auto()
    INTEGER_HEAD_BOX = enum.auto()
    SINGLE_HEAD_BOX = enum.auto()
    NO_COORDINATE_FIELD = enum.auto()


@dataclass(frozen=True, eq=False)
class Annolist:
    """I entries (images, or groups) with R rectangles in all, one after another."""

    names: NDArray[np.str_]
    """(I,) image names; empty where there is none."""
    has_name: Bools
    """(I,) there is an `image.name`, even an empty one."""
    stray_annorect: Bools
    """(I,) `annorect` is neither a struct nor empty."""
    rects_per_entry: Ints
    head_box: Floats
    """(R, 4)"""
    position: Floats
    """(R, 2): `objpos`."""
    has_position: Bools
    scale: Floats
    rotations: Floats
    """(R, 2, 3, 3): of the torso and of the head, which the toolkit never reads. Most are NaN."""
    points: Floats
    """(R, 16, 2), NaN where absent."""
    joined: Ints
    """(K, 2) the row and id of each point that an integer class has rounded or saturated (S9)."""
    written_points: Floats
    """(K, 2) those points as the file has them."""
    present: Bools
    """(R, 16): a point with that id exists, even if its coordinates are NaN (M2)."""
    scores: Floats
    occluded: Bools
    single_class: Bools
    """(R, 16): a coordinate is stored in single precision (M10)."""
    flags: Ints
    """(R,) sets of `Flag`."""
    point_flags: NDArray[np.int16]
    """(R, 16) the flags of each point, scored or not."""
    variable: str = "pred"
    """The name under which it was saved."""
    in_cells: bool = False
    """The file has cells of structs, where the toolkit needs struct arrays."""

    def __len__(self) -> int:
        return len(self.rects_per_entry)

    @property
    def first_rect(self) -> Ints:
        """(I,) the row of each entry's first rectangle."""
        return np.cumsum(self.rects_per_entry) - self.rects_per_entry

    @property
    def entry_of_rect(self) -> Ints:
        return np.repeat(np.arange(len(self)), self.rects_per_entry)

    @property
    def problems(self) -> tuple[Problem, ...]:
        message = (
            f"the organisers' code would fail: {self.variable} has cells of structs, and not struct arrays. "
            "SciPy saves a list of dicts that way."
        )
        return (Problem("toolkit-would-fail", printable(message)),) if self.in_cells else ()

    def as_written(self) -> "Annolist":
        """With x and y not joined into one class. It is for files on which the toolkit raises."""
        if not len(self.joined):
            return self
        points = self.points.copy()
        points[tuple(self.joined.T)] = self.written_points
        return replace(self, points=points)


def annolist_of(
    rows: Floats,
    *,
    per_entry: Ints | None = None,
    head_box: Floats | None = None,
    occluded: Bools | None = None,
    names: NDArray[np.str_] | None = None,
    position: Floats | None = None,
    scale: Floats | None = None,
) -> Annolist:
    """(R, 16, 2) points, or (R, 16, 3) with scores, as a flawless annolist. By default each is one entry."""
    count = len(rows)
    per_entry = np.broadcast_to(np.intp(1), count) if per_entry is None else per_entry
    nowhere = np.broadcast_to(np.False_, (count, 16))
    unknown = np.broadcast_to(np.nan, (count, 16))
    return Annolist(
        names=np.full(len(per_entry), "") if names is None else names,
        has_name=np.ones(len(per_entry), dtype=bool),
        stray_annorect=np.zeros(len(per_entry), dtype=bool),
        rects_per_entry=per_entry,
        head_box=unknown[:, :4] if head_box is None else head_box,
        position=unknown[:, :2] if position is None else position,
        has_position=nowhere[:, 0] if position is None else is_present(position),
        scale=unknown[:, 0] if scale is None else scale,
        rotations=np.broadcast_to(np.nan, (count, 2, 3, 3)),
        points=rows[..., :2],
        joined=np.empty((0, 2), dtype=np.intp),
        written_points=np.empty((0, 2)),
        present=is_present(rows),
        scores=rows[..., 2] if rows.shape[2] == 3 else unknown,
        occluded=nowhere if occluded is None else occluded,
        single_class=nowhere,
        flags=np.broadcast_to(np.intp(0), count),
        point_flags=np.broadcast_to(np.int16(0), (count, 16)),
    )


@dataclass(frozen=True, eq=False)
class Release:
    """What RELEASE says about its images, apart from their annolist."""

    img_train: Floats
    single_person: Ints
    """(K, 2) pairs of 0-based image and person index."""


def parse_release(release: MatValue) -> Release:
    if not {"img_train", "single_person"} <= set(_fields(release)) or release.size != 1:
        raise InputError("RELEASE must be one struct with the fields img_train and single_person")
    record = release.flat[0]
    if record["single_person"].size < record["img_train"].size:
        raise InputError("RELEASE.single_person must have an entry for each image of RELEASE.img_train")
    pairs = [
        (image, int(person) - 1)
        for image, people in enumerate(record["single_person"].ravel(order="F"))
        for person in np.ravel(people)
    ]
    return Release(
        img_train=record["img_train"].ravel(order="F").astype(np.float64),
        single_person=np.array(pairs, dtype=np.intp).reshape(-1, 2),
    )


def parse_groups(groups: MatValue) -> list[tuple[int, Ints]]:
    """Every group of a groups file, in order, as its 0-based image and member indices.

    An empty group, which is never scored (M1), closes the list and tells which image is the file's last.
    """
    if groups.dtype != object:
        raise InputError("groups must be a cell with one cell of member lists for each image")
    listed = [
        (image, np.ravel(members, order="F").astype(np.intp) - 1)
        for image, of_image in enumerate(groups.ravel(order="F"))
        for members in np.ravel(of_image, order="F")
    ]
    return [*listed, (groups.size - 1, np.empty(0, dtype=np.intp))]


def parse_annolist(annolist: MatValue) -> Annolist:
    """Flatten a struct array of `image` and `annorect`."""
    if annolist.size and "annorect" not in _fields(annolist):
        raise InputError("an annolist must be a struct array with the field annorect")
    entries = annolist.ravel(order="F")
    images, annorects = _column(entries, "image"), _column(entries, "annorect")
    rects = [_records(annorect) for annorect in annorects]
    count = sum(map(len, rects))
    blank = annolist_of(
        np.full((count, 16, 2), np.nan),
        per_entry=np.array([len(of_entry) for of_entry in rects], dtype=np.intp),
        head_box=np.zeros((count, 4)),
        names=np.array([_image_name(image) for image in images], dtype=np.str_),
    )
    # To be filled in. Blank fields share arrays, and a deep copy would keep them shared.
    table = Annolist(**{name: copy(value) for name, value in vars(blank).items()})
    table.has_name[:] = ["name" in _fields(image) for image in images]
    table.stray_annorect[:] = [rect.size and not _fields(rect) for rect in annorects]
    in_order = [rect for of_entry in rects for rect in of_entry]
    changed: list[tuple[float, ...]] = []
    for start in range(0, count, _BATCH):
        point_lists = []
        for row, rect in enumerate(in_order[start : start + _BATCH], start):
            _read_position(rect, table, row)
            if "torso_r11" in rect or "head_r11" in rect:
                table.rotations[row].flat = [
                    _written_number(rect.get(field, _EMPTY)) for field in ROTATION_FIELDS
                ]
            points, flag = _point_list(rect)
            table.flags[row] = _read_head_box(rect, table, row) | flag
            point_lists.append(points)
        changed += _read_points(point_lists, table, start)
    table.flags[:] |= np.bitwise_or.reduce(table.point_flags[:, SCORED], axis=1)
    at, written = np.hsplit(np.array(changed, dtype=np.float64).reshape(-1, 4), 2)
    return replace(table, joined=at.astype(np.intp), written_points=written)


_EMPTY = np.empty((0, 0))


def _fields(value: MatValue) -> tuple[str, ...]:
    return value.dtype.names or ()


def _column(records: MatValue, field: str) -> list[MatValue]:
    return records[field].tolist() if field in _fields(records) else [_EMPTY] * len(records)


def _records(struct: MatValue) -> list[dict[str, MatValue]]:
    """The elements of a struct array; none for anything else."""
    fields = _fields(struct)
    return [dict(zip(fields, row, strict=True)) for row in struct.ravel(order="F").tolist()] if fields else []


def _number(value: MatValue) -> Any:
    return value.item() if value.size else np.nan


def _written_number(value: MatValue) -> float:
    """The annotations hold the rotations as text."""
    try:
        return float(_number(value))
    except (TypeError, ValueError):
        return np.nan


def _image_name(image: MatValue) -> str:
    name = next((record.get("name", _EMPTY) for record in _records(image)), image)
    return str(name.flat[0]) if name.size and name.dtype.kind == "U" else ""


def _read_position(rect: dict[str, MatValue], table: Annolist, row: int) -> None:
    objpos = rect.get("objpos", _EMPTY)
    table.has_position[row] = objpos.size > 0
    for position in _records(objpos)[:1]:
        table.position[row] = _number(position.get("x", _EMPTY)), _number(position.get("y", _EMPTY))
    table.scale[row] = _number(rect.get("scale", _EMPTY))


def _read_head_box(rect: dict[str, MatValue], table: Annolist, row: int) -> int:
    if not all(field in rect for field in HEAD_FIELDS):
        table.head_box[row] = np.nan
        return Flag.NO_HEAD_FIELD.value
    x1, y1, x2, y2 = corners = [rect[field] for field in HEAD_FIELDS]
    filled = bool(x1.size) + bool(y1.size), bool(x2.size) + bool(y2.size)
    if filled == (1, 1):  # Each corner is one number, so the box is a line.
        table.head_box[row, ::2] = _coordinates(x1, y1)[0], _coordinates(x2, y2)[0]
    elif all(filled):
        table.head_box[row] = *_coordinates(x1, y1), *_coordinates(x2, y2)
    elif 2 in filled:
        return Flag.EMPTY_HEAD_CORNER
    classes = {corner.dtype for corner in corners}
    if any(dtype.kind in "iu" for dtype in classes):
        if filled == (2, 2):  # The toolkit never measures such a box, so no class wins.
            table.head_box[row] = [corner.item() for corner in corners]
        return Flag.INTEGER_HEAD_BOX
    return Flag.SINGLE_HEAD_BOX if np.dtype(np.float32) in classes else 0


def _coordinates(x: MatValue, y: MatValue) -> tuple[float, float]:
    """The pair as MATLAB joins it: a lone coordinate stands for both (S10); the narrower class wins (S9)."""
    pair = _number(x if x.size else y), _number(y if y.size else x)
    if x.dtype == y.dtype:
        return pair
    integers = [np.iinfo(value.dtype) for value in (x, y) if value.dtype.kind in "iu"]
    if integers:
        finite = np.nan_to_num(pair)
        pair = np.clip(np.trunc(finite + np.copysign(0.5, finite)), integers[0].min, integers[0].max)
    elif np.float32 in (x.dtype, y.dtype):
        with np.errstate(over="ignore"):
            pair = np.float32(pair[0]), np.float32(pair[1])
    return float(pair[0]), float(pair[1])


def _point_list(rect: dict[str, MatValue]) -> tuple[MatValue, int]:
    """A rectangle's points, or none and the reason."""
    if "annopoints" not in rect:
        return _EMPTY, Flag.NO_ANNOPOINTS_FIELD.value
    annopoints = rect["annopoints"]
    if not annopoints.size:
        return _EMPTY, Flag.EMPTY_ANNOPOINTS.value
    if "point" not in _fields(annopoints):
        return _EMPTY, Flag.NO_POINT_FIELD.value
    points = annopoints["point"].flat[0].ravel(order="F")
    if points.size and "id" not in _fields(points):
        return _EMPTY, Flag.NO_ID_FIELD.value
    return points, 0


def _read_points(point_lists: list[MatValue], table: Annolist, first_row: int) -> list[tuple[float, ...]]:
    """RELEASE has half a million points, so those of many rectangles are read together, a field at a time.

    Returns the row, id, x and y of each point that an integer class has changed.
    """
    lengths = [len(points) for points in point_lists]
    row = np.repeat(np.arange(first_row, first_row + len(lengths)), lengths)
    joint = np.array([_IDS.get(id_, -1) for id_ in _numbers(_gather(point_lists, "id"))], dtype=np.intp)
    known = np.flatnonzero(joint >= 0)
    # The first point with an id wins (C3).
    first = known[np.unique(16 * row[known] + joint[known], return_index=True)[1]]
    table.flags[row[joint < 0]] |= Flag.UNKNOWN_ID.value
    table.flags[row[np.setdiff1d(known, first, assume_unique=True)]] |= Flag.REPEATED_ID.value

    at, kept = (row[first], joint[first]), first.tolist()
    xs, ys, scores, visibility = (
        list(map(_gather(point_lists, field).__getitem__, kept))
        for field in ("x", "y", "score", "is_visible")
    )
    has_fields = [{"x", "y"}.issubset(_fields(points)) for points in point_lists]
    lacking = ~np.repeat(has_fields, lengths)[first]
    unscored = np.array([not score.size for score in scores], dtype=bool)
    table.flags[at[0][lacking]] |= Flag.NO_COORDINATE_FIELD.value
    table.present[at] = True
    table.points[at] = np.transpose([_numbers(xs), _numbers(ys)])
    table.scores[at] = _numbers(scores)
    table.occluded[at] = [value in (0, "0") for value in _numbers(visibility)]
    table.point_flags[at] = unscored * Flag.NO_SCORE.value | lacking * Flag.EMPTY_COORDINATES.value
    changed: list[tuple[float, ...]] = []
    for place, (x, y) in enumerate(zip(xs, ys, strict=True)):
        if not (x.size and y.size and x.dtype.char == y.dtype.char == "d"):
            odd = at[0][place], at[1][place]
            table.points[odd] = pair = _coordinates(x, y)
            table.single_class[odd] = np.float32 in (x.dtype, y.dtype)
            table.point_flags[odd] |= (flags := _coordinate_flags(x, y))
            if flags == Flag.INTEGER_COORDINATES and pair != (written := (x.item(), y.item())):
                changed.append((*odd, *written))
    return changed


def _gather(struct_arrays: list[MatValue], field: str) -> list[MatValue]:
    return list(chain.from_iterable(_column(records, field) for records in struct_arrays if records.size))


def _numbers(values: list[MatValue]) -> list[Any]:
    return [value.item() if value.size else np.nan for value in values]


def _coordinate_flags(x: MatValue, y: MatValue) -> int:
    flags = 0
    if not (x.size and y.size):
        flags |= Flag.EMPTY_X if y.size else Flag.EMPTY_Y if x.size else Flag.EMPTY_COORDINATES
    if x.dtype.kind in "iu" or y.dtype.kind in "iu":
        flags |= Flag.INTEGER_COORDINATES
    return flags
