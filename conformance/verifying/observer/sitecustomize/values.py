"""Finds the arrays that could be about joints among a program's values, and copies them.

It never imports NumPy or PyTorch, and judges by shape before it copies, since a tensor may be on a GPU.
"""

import array
import itertools
import re
import sys
import types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_JOINTS, _FLAT_POSES = (16, 14), (32, 48)
_MOST_PEOPLE = 4000  # More than any set with public labels, and fewer than a heatmap has cells.
_WHOLE_FROM = 500  # No batch has so many people.
_HEATMAP_SIDE = 96  # Some coordinate of a pose in an image's pixels is greater.
_MOST_FIELDS, _DEPTH, _SAMPLES = 64, 2, 8
_INDEX = re.compile(r"(idx|index|indices|inds?|ids?)s?$")
_BUILT_IN = type(object.__getattribute__)  # An object's own lookup might run any code.
_OPAQUE = (str, bytes, int, float, type, type(None), types.ModuleType, types.FunctionType)


class Found:
    """An array, a tensor, or nested lists of them or of numbers. It is the program's own, and may change."""

    def __init__(self, value: "Any", shape: "tuple[int, ...]", people: int, is_pose: bool) -> None:
        self.value, self.shape, self.is_pose = value, shape, is_pose
        self.is_whole = people >= _WHOLE_FROM

    def sample(self) -> bytes:
        """A few rows, the last among them. They show cheaply whether a whole set is still the same."""
        if _is_list(self.value):
            return _flat(self.value[-1 :: -(len(self.value) // _SAMPLES + 1)])
        step = max(self.shape) // _SAMPLES
        few = tuple(slice((n - 1) % step, None, step) if n > step else slice(None) for n in self.shape)
        return _flat(self.value[few])

    def copy(self) -> "tuple[str, bytes]":
        """The type of its numbers, as NumPy spells it, and their bytes."""
        if _is_list(self.value):
            return "f8", _flat(self.value)
        plain = _as_numpy(self.value)
        return plain.dtype.str, plain.tobytes()

    def is_in_image(self) -> bool:
        if not self.is_pose:
            return False
        if _is_list(self.value):
            return any(each > _HEATMAP_SIDE for each in array.array("d", _flat(self.value)))
        return bool((_as_numpy(self.value) > _HEATMAP_SIDE).any())


def find(name: str, value: "Any", depth: int = _DEPTH) -> "Iterator[tuple[str, Found]]":
    """Also within dictionaries, objects, tuples, and lists with a dictionary for each person."""
    if issubclass(type(value), _OPAQUE):
        return
    if issubclass(type(value), dict) and _MOST_FIELDS < len(value) <= _MOST_PEOPLE:
        value = list(dict.values(value))  # It has a key for each person.
    shape = _shape(value)
    if shape is not None:
        people, is_pose = _people(shape)
        if not people and len(shape) == 1 and _INDEX.search(name):
            people = shape[0]
        if 0 < people <= _MOST_PEOPLE:
            yield name, Found(value, shape, people, is_pose)
    elif depth:
        for key, part in itertools.islice(_parts(value), _MOST_FIELDS):
            yield from find(f"{name}.{key}", part, depth - 1)


def numbers(value: "Any", depth: int = _DEPTH + 1) -> "Iterator[float]":
    """The few numbers of a result. Those on a GPU are left, since reading one would make the run wait."""
    if isinstance(value, float):
        yield float(value)
    elif _is_array(value):
        if _size(value.shape) <= _MOST_FIELDS and not getattr(value, "is_cuda", False):
            yield from map(float, _as_numpy(value).ravel())
    elif depth and not issubclass(type(value), _OPAQUE):
        for _, part in itertools.islice(_parts(value), _MOST_FIELDS):
            yield from numbers(part, depth - 1)


def _parts(value: "Any") -> "Iterator[tuple[Any, Any]]":
    if issubclass(type(value), dict):
        return iter(list(itertools.islice(dict.items(value), _MOST_FIELDS)))
    if not _is_list(value):
        has_fields = type(value).__dictoffset__ and isinstance(type(value).__getattribute__, _BUILT_IN)
        return _parts(value.__dict__) if has_fields else iter(())
    if not value or type(value[0]) is not dict or len(value) > _MOST_PEOPLE:
        return enumerate(value if len(value) <= _SAMPLES else ())
    keys = [key for key, part in value[0].items() if _people(_shape(part) or ())[0]]
    people = [each for each in value if type(each) is dict]
    return ((key, [person.get(key) for person in people]) for key in keys)


def _people(shape: "tuple[int, ...]") -> "tuple[int, bool]":
    """How many people an array of this shape would be about, and whether it would hold their poses."""
    axes = [length for length in shape if length != 1]
    joints = next((each for each in _JOINTS if each in axes), None)
    if len(axes) in (1, 2) and axes[-1] in _FLAT_POSES and joints is None:
        return _size(axes[:-1]), True
    if joints is None:
        return 0, False
    axes.remove(joints)
    coordinates = next((each for each in (2, 3) if each in axes), None)
    if coordinates:
        axes.remove(coordinates)
    return (_size(axes), bool(coordinates)) if len(axes) <= 1 else (0, False)


def _shape(value: "Any") -> "tuple[int, ...] | None":
    """None for what is no array of numbers. A list is judged by its ends."""
    if _is_array(value):
        return tuple(value.shape)
    if not _is_list(value) or not value:
        return None
    first, last = (() if isinstance(each, (int, float)) else _shape(each) for each in (value[0], value[-1]))
    # A few arrays in a tuple are things of their own, such as predictions and labels.
    is_bundle = (
        len(value) <= _SAMPLES and first and _people(first)[0] and (type(value) is tuple or len(first) > 2)
    )
    return None if first is None or first != last or is_bundle else (len(value), *first)


def _is_list(value: "Any") -> bool:
    return issubclass(type(value), (list, tuple))


def _is_array(value: "Any") -> bool:
    kind = type(value)
    numpy, torch = sys.modules.get("numpy"), sys.modules.get("torch")
    if issubclass(kind, (getattr(numpy, "ndarray", ()), getattr(numpy, "generic", ()))):
        return value.dtype.kind in "biuf"
    # Copying a tensor while a graph is traced would warn, or change the graph.
    return kind is getattr(torch, "Tensor", None) and not torch._C._get_tracing_state()  # type: ignore[union-attr]


def _as_numpy(value: "Any") -> "Any":
    if not hasattr(value, "detach"):
        return sys.modules["numpy"].asarray(value)
    tensor = value.detach().cpu()
    return (tensor.float() if "bfloat" in str(tensor.dtype) else tensor).numpy()


def _flat(value: "Any") -> bytes:
    """As doubles."""
    if not _is_list(value):
        return bytes(_as_numpy(value).astype("f8").tobytes())
    if isinstance(value[0], (int, float)) or value[0] is None:
        return array.array("d", [float("nan") if each is None else each for each in value]).tobytes()
    return b"".join(map(_flat, value))


def _size(shape: "Any") -> int:
    size = 1
    for length in shape:
        size *= length
    return size
