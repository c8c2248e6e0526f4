"""The arrays, lists, dicts and objects in which a scorer may want its people.

Each stands at a place in the scene, and has whichever field is asked for. So nesting needs no search.
"""

from contextlib import suppress
from typing import TYPE_CHECKING, Any, Dict, Iterator, List, Optional

import numpy as np

from .unpacking import names_unpacked

if TYPE_CHECKING:
    from .places import Place

_INDEX = (int, np.integer)


class _AtPlace:
    _place: "Optional[Place]" = None

    def _field(self, key: str) -> Any:
        if self._place is None:
            raise KeyError(key)
        fields = vars(self).setdefault("_fields", {})
        if key not in fields:
            fields[key] = self._place.field(key)
        return fields[key]

    def __getattr__(self, name: str) -> Any:
        place = self._place
        if place and name in ("items", "keys", "values"):
            return getattr(self._as_mapping(place), name)
        member = place and not name.startswith("_") and place.own_member(name)
        if member:
            with suppress(AttributeError, KeyError):
                return member.__get__(self)
        is_method = place and f".{name}(" in place.feed.text
        if place and not name.startswith("_") and (place.knows(name) or not (is_method or name == "T")):
            with suppress(KeyError):
                value = self[name]  # type: ignore[index]
                return (lambda *arguments: value) if is_method else value
        kind = (
            "numpy.ndarray" if isinstance(self, np.ndarray) else "list" if isinstance(self, list) else "dict"
        )
        raise AttributeError(f"{kind!r} object has no attribute {name!r}")

    def _as_mapping(self, place: "Place") -> Any:
        if place.person is not None:
            return place.by_joint()
        rows = range(len(place.feed.gt))[place.feed.rows]
        return Keyed({row: self._person(index) for index, row in enumerate(rows)}, place)

    def _person(self, index: int) -> Any:
        return self[index]  # type: ignore[index]

    def _has(self, key: Any) -> bool:
        place = self._place
        if place is None or place.person is None:
            return place is not None and place.knows(str(key))
        joint = place.joint_of(key)
        return place.knows(str(key)) if joint is None else joint in place.joints()

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if self._has(key) else default  # type: ignore[index]

    def _each(self, count: int) -> Iterator[Any]:
        for index in range(count):
            yield self[index]  # type: ignore[index]
        if self._place and self._place.person is None:
            self._place.feed.latest.pop("person", None)

    def _unpacked(self, natural: Optional[int]) -> Optional[List[Any]]:
        """Its items if the scorer is unpacking it, in which case the names say what they are."""
        names = names_unpacked(depth=2)
        return self._place.unpacked(names, natural) if names and self._place else None


class Values(_AtPlace, np.ndarray):
    """An array. It also passes for a tensor in code that only unwraps tensors."""

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            row = self._place and self._place.person_named(key)
            return self._field(key) if row is None else self[row]
        try:
            item = super().__getitem__(key)
        except IndexError:
            if self._place and isinstance(key, tuple):
                self._place.note_missed_index(key, self.ndim)
            raise
        if self._place and self._place.person is None and isinstance(key, slice) and key.start is not None:
            self._place.feed.note_batch(key.start, len(item))
        if self._place is None or not isinstance(key, _INDEX):
            return item
        return self._place.item(int(key), item)

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, str):
            vars(self).setdefault("_fields", {})[key] = value
        else:
            super().__setitem__(key, value)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._unpacked(len(self)) or self._each(len(self)))

    def __contains__(self, key: Any) -> bool:
        return self._has(key) if self._place else key in np.asarray(self)

    def __bool__(self) -> bool:
        return bool(self._place and self.size > 1) or bool(np.asarray(self))

    def __array_wrap__(self, result: Any, *details: Any) -> Any:
        return result.view(Values) if result.ndim else np.asarray(result)[()]

    @property
    def diagonal(self) -> Any:
        is_box = self._place and self._place.role == "head_box"
        return self.__getattr__("diagonal") if is_box else np.asarray(self).diagonal

    def item(self, *index: Any) -> Any:
        """A dict that NumPy has saved is taken out in this way."""
        return self if self._place and self.size > 1 and not index else super().item(*index)

    def cpu(self, *arguments: Any, **options: Any) -> "Values":
        return self

    detach = numpy = cuda = to = cpu


class Items(_AtPlace, List[Any]):
    def __init__(self, items: Any, place: "Optional[Place]" = None) -> None:
        super().__init__(items)
        self._place = place

    def __getitem__(self, key: Any) -> Any:
        place = self._place
        if isinstance(key, str):
            row = place and place.person_named(key)
            return self._field(key) if row is None else self[row]
        item = super().__getitem__(key)
        if place and isinstance(key, _INDEX) and type(item) is list:
            self[key] = item = place.item(int(key), item)
        elif place and isinstance(key, _INDEX) and place.person is None:
            place.feed.note_person(int(key))
        return item

    def __iter__(self) -> Iterator[Any]:
        return iter(self._unpacked(len(self)) or self._each(len(self)))

    def __contains__(self, key: Any) -> bool:
        is_key = self._place and isinstance(key, (str, *_INDEX)) and np.ndim(self[:1] or 0) != 1
        return self._has(key) if is_key or isinstance(key, str) else super().__contains__(key)


class Keyed(_AtPlace, Dict[Any, Any]):
    """A real mapping, of people or of joints, in which any spelling of a key is found."""

    def __init__(self, items: Any, place: "Place") -> None:
        super().__init__(items)
        self._place: Place = place

    def __missing__(self, key: Any) -> Any:
        place = self._place
        row, joint = place.person_named(key), place.joint_of(key)
        if row is not None:
            return self[row + (place.feed.rows.start or 0)]
        if joint is not None and joint not in place.joints():
            raise KeyError(key)
        return self._field(str(key))

    def __contains__(self, key: Any) -> bool:
        return self._has(key)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._unpacked(None) or self.keys())


class Record(_AtPlace, Dict[Any, Any]):
    """A dict or an object, for everybody or for one person."""

    def __init__(self, place: "Place") -> None:
        super().__init__()
        self._place: Place = place

    def __missing__(self, key: Any) -> Any:
        place = self._place
        if isinstance(key, _INDEX) and place.person is None and place.feed.skips:
            return self._field(place.feed.choose(f"item {key} of a batch", [*_BATCH[key:], *_BATCH[:key]]))
        if not isinstance(key, (str, *_INDEX)):
            raise KeyError(key)
        return self._field(str(key))

    def __contains__(self, key: Any) -> bool:
        return super().__contains__(key) or self._has(key)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._unpacked(None) or (self.values() if self._place.person is None else self.keys()))

    def __bool__(self) -> bool:
        return True

    def _person(self, index: int) -> Any:
        return self._place.item(index)

    def items(self) -> Any:
        return self._as_mapping(self._place).items()

    def keys(self) -> Any:
        return self._as_mapping(self._place).keys()

    def values(self) -> Any:
        return self._as_mapping(self._place).values()


_BATCH = ("image", "joints", "mask", "head_size", "meta", "head_box")


def with_fields(value: Any, fields: Dict[str, Any]) -> Any:
    if isinstance(value, _AtPlace):
        vars(value)["_fields"] = fields
    return value


def objects(items: List[Any], place: "Place") -> Any:
    array = np.empty(len(items), dtype=object)
    for index, item in enumerate(items):
        array[index] = item
    return placed(array, place)


def placed(value: Any, place: "Optional[Place]") -> Any:
    if isinstance(value, list):
        return Items(value, place)
    if isinstance(value, np.ndarray):
        value = value.view(Values)
        value._place = place
    return value
