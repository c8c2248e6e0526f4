"""What stands for a scorer's configuration."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, Iterator

from . import survey
from .network import Unseen
from .stand_ins import StandIn
from .vocabulary import JointNames, role_of, side_of, spaced

if TYPE_CHECKING:
    from .feeding import Feed

_READERS = {
    ".mat": "loadmat",
    ".json": r"json\.load",
    ".jsonl": "splitlines",
    ".csv": "csv",
    ".npy": r"\b(np|numpy)\.load\(",
    ".npz": "npz",
    ".h5": "h5py",
    ".pkl": "pickle",
    ".txt": "loadtxt|genfromtxt|readlines",
}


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
        return setting(self._feed, name, f"{self._name}.{name}")

    def __getitem__(self, key: Any) -> Any:
        return getattr(self, key) if isinstance(key, str) else str(self)[key]

    def __eq__(self, other: object) -> bool:
        """Which of its modes is meant, as in `if self.norm == "head"`, is a guess."""
        if type(other) is not str or role_of(self._name.rpartition(".")[2]) not in ("", "scale"):
            return str(self) == other
        own = survey.setting(self._feed.root, self._name.rpartition(".")[2], self._feed.text, texts=True)
        if own:
            self._feed.remarks[self._name] = f"{self._name} is {own[0]!r}, as in {own[1]}"
            return bool(own[0] == other)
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

    def __iter__(self) -> Iterator[str]:
        """Its letters must not pass for a list, such as that of the joints to leave out."""
        if role_of(self._name.rpartition(".")[2]) in ("path", "split", "dataset", "name"):
            return iter(str(self))
        raise LookupError(f"the checkout gives no single value for {self._name}")

    __hash__ = str.__hash__

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        """Beside a network, a function that we were to supply is a part of its decoding."""
        if not self._feed.skips:
            raise TypeError(f"{self._name} is a function that we cannot supply")
        return Unseen(self._name, self._feed.latest["batch"])

    def __truediv__(self, name: str) -> Path:
        return Path(str(self), name)

    def __bool__(self) -> bool:
        """A switch that the checkout does not set is off."""
        is_switch = role_of(self._name.rpartition(".")[2]) == ""
        if is_switch:
            self._feed.remarks[self._name] = f"{self._name} is taken to be off"
        return not is_switch

    def get(self, name: str, default: Any = None) -> Any:
        value = getattr(self, name, default)
        return default if isinstance(value, Setting) and default is not None else value


def path(feed: "Feed", name: str) -> Setting:
    """A file is answered by its name, and its suffix matters only to code that looks at it."""
    if re.search(r"dir|folder|root|prefix|save", name.lower()) or not side_of(name):
        return Setting(feed, name, "folder")
    named = [each for each in _READERS if each[1:] in name.lower()]
    likeliest = sorted(_READERS, key=lambda each: not re.search(_READERS[each], feed.text))
    suffix = feed.choose(f"the suffix of {name}", named or likeliest)
    return Setting(feed, name, ("pred" if side_of(name) == "pred" else "gt_valid") + suffix)


def setting(feed: "Feed", name: str, full_name: str) -> Any:
    """A value that is no part of the scene: the checkout's own if it has one, or else MPII's."""
    role = role_of(name)
    if role == "path":
        return path(feed, name)
    if re.search(r"\b(epoch|step|iteration)$", spaced(name)):
        return 0
    if role == "logger":
        return StandIn("logger", NameError(name))
    if role == "joint_names":
        return JointNames(survey.joint_names(feed.text))
    if role == "count":
        return feed.choose(f"the value of {name}", (0, feed.count) if "train" in name else (feed.count, 0))
    if role == "split" or role == "dataset" or spaced(name) == "dataset":
        options = ("valid", "val") if role == "split" else ("mpii", "MPII")
        return Setting(
            feed, full_name, feed.choose(f"the value of {name}", options) if name != "DATASET" else "mpii"
        )
    usual = {"threshold": 0.5, "factor": 0.6, "joint_count": len(feed.order)}
    if role not in ("config", "network") and (role or not (name.isupper() and "_" not in name)):
        own = None if role == "joint_count" else survey.setting(feed.root, name, feed.text)
        if own or role in usual:
            value, origin = (own[0], f"as in {own[1]}") if own else (usual[role], "which we supply")
            if role != "joint_count":
                feed.remarks[full_name] = f"{full_name} is {value}, {origin}"
            return value
    if role in ("gt", "pred") and not name.isupper():
        return path(feed, name)
    if role == "joint_set":
        raise AttributeError(f"the checkout gives no single value for {full_name}")
    return Setting(feed, full_name, "mpii")
