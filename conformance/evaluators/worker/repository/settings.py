"""What stands for a scorer's configuration."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from .vocabulary import role_of

if TYPE_CHECKING:
    from .feeding import Feed


class Setting(str):
    """A configuration object, a section of one, or a text in one: only its use tells which."""

    _feed: "Feed"
    _name: str

    def __new__(cls, feed: "Feed", name: str, text: str) -> "Setting":
        setting = super().__new__(cls, text)
        setting._feed, setting._name = feed, name
        return setting

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._feed.setting(name, f"{self._name}.{name}")

    def __getitem__(self, key: Any) -> Any:
        return getattr(self, key) if isinstance(key, str) else str(self)[key]

    def __eq__(self, other: object) -> bool:
        """Which of its modes is meant, as in `if self.norm == "head"`, is a guess."""
        if type(other) is not str or role_of(self._name.rpartition(".")[2]) not in ("", "scale"):
            return str(self) == other
        self._feed.facts.add("guessed")
        is_meant = self._feed.choose(
            f"{self._name} is {other}",
            (True, False) if other.lower() in ("mpii", "head", "pckh") else (False, True),
        )
        self._feed.remarks[f"{self._name} {other}"] = (
            f"{self._name} is taken {'not ' * (not is_meant)}to be {other!r}"
        )
        return is_meant

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    def __truediv__(self, name: str) -> Path:
        return Path(str(self), name)

    def __bool__(self) -> bool:
        """A switch that the checkout does not set is off."""
        is_switch = not role_of(self._name.rpartition(".")[2])
        if is_switch:
            self._feed.remarks[self._name] = f"{self._name} is taken to be off"
        return not is_switch

    def get(self, name: str, default: Any = None) -> Any:
        value = getattr(self, name)
        return default if isinstance(value, Setting) and default is not None else value
