"""The dicts and objects in which a scorer may want its people."""

from typing import TYPE_CHECKING, Any, Callable, Dict, Optional

from ..subject import Array
from .vocabulary import ARRAYS, role_of

if TYPE_CHECKING:
    from .feeding import Feed


class Record(Dict[str, Any]):
    """A dict or an object, for one person or for all, that has whichever field is asked for."""

    def __init__(
        self,
        feed: "Feed",
        side: str,
        person: Optional[int] = None,
        convert: Callable[[Array], Any] = lambda value: value,
    ) -> None:
        super().__init__()
        self._feed, self._side, self._person, self._convert = feed, side, person, convert
        self._rows = feed.rows

    def __missing__(self, key: Any) -> Any:
        if not isinstance(key, str) or key not in self:
            raise KeyError(key)
        rows, self._feed.rows = self._feed.rows, self._rows  # A meter may keep a record until the end.
        try:
            return self.setdefault(key, self._field(key, role_of(key)))
        finally:
            self._feed.rows = rows

    def _field(self, key: str, role: str) -> Any:
        feed, person = self._feed, self._person
        side = role if role in ("gt", "pred") else self._side or "gt"
        if role == "samples" or "instances" in key or (role == "gt" and key.startswith(("meta", "anno"))):
            is_list = person is None and not key.startswith("meta")
            return feed.records(side, self._convert) if is_list else Record(feed, side, person, self._convert)
        if role in ("name", "path"):
            people = range(len(feed.gt))[feed.rows]
            return [f"{each:09}.jpg" for each in people] if person is None else f"{people[person]:09}.jpg"
        if role not in ARRAYS:
            return feed.setting(key, key)
        values = feed.array(
            key, side if role in ("points", "x", "y") else role, person is not None or role in ("x", "y")
        )
        values = values[..., "xy".index(role)] if role in ("x", "y") else values
        if person is None:
            return self._convert(values)
        is_batch = role in ("gt", "pred", "points", "mask", "head_size") and feed.choose(
            "each record is a batch of one", (False, True)
        )
        return self._convert(values[person : person + 1] if is_batch else values[person])

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or bool(role_of(str(key)))

    def __bool__(self) -> bool:
        return True

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self:
            raise AttributeError(name)
        return self[name]

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401


class ById(Dict[Any, Any]):
    """Each person's item, under their index or the name of their image."""

    def __missing__(self, key: Any) -> Any:
        if not (isinstance(key, str) and key.partition(".")[0].isdigit()):
            raise KeyError(key)
        return self[int(key.partition(".")[0])]
