"""A scene as rows: of text, of a `csv.DictReader`, or of a pandas table."""

import re
from typing import TYPE_CHECKING, Any, Dict, List, Tuple

import numpy as np

from ..failures import Missing
from .fields import field_of
from .places import LONG, Place, as_text

if TYPE_CHECKING:
    from .feeding import Feed

_COLUMNS: List[str] = []
"""Those that the scorer has asked a table for. A real table cannot make them as they are asked for."""
_PEOPLE = ("person", "sample")
_LACKS_A_COLUMN = re.compile(r"'(DataFrame\w*|Series|Pandas)' object has no attribute|Usecols do not match")


def numbers(feed: "Feed", name: str, side: str) -> Tuple[Any, List[str]]:
    """A row for each person, and what each column holds. A row of labels may have the head too."""
    points = feed.array(name, side, people_first=True).reshape(feed.count, -1)
    places = ["", "head_box before", "head_box after", "head_size before", "head_size after"]
    role, _, place = feed.choose(f"the head in {name}", places if side == "gt" else [""]).partition(" ")
    head = feed.array(f"{role} of {name}", role).reshape(feed.count, -1) if role else points[:, :0]
    parts = [(head, role), (points, side)][:: 1 if place == "before" else -1]
    return np.hstack([part for part, _ in parts]), [each for part, each in parts for _ in part.T]


def text(feed: "Feed", name: str, side: str) -> str:
    feed.facts |= {"records"} if side == "gt" else set()
    values, roles = numbers(feed, name, side)
    rows = [[as_text(each, feed, role) for each, role in zip(row, roles)] for row in values]
    if feed.choose(f"a name opens each row of {name}", (True, False)):
        rows = [[f"{person:09}.jpg", *row] for person, row in enumerate(rows)]
    if feed.choose(f"{name} has a header", (False, True)):
        rows.insert(0, [f"c{column}" for column in range(len(rows[0]))])
    separator = "," if name.endswith(".csv") else feed.choose(f"the separator in {name}", " ,\t")
    return "".join(separator.join(row) + "\n" for row in rows)


def dict_rows(feed: "Feed", side: str) -> List[Any]:
    return [place.record() for place in _places(feed, side, "text", feed.choose(LONG, (False, True)))]


def _places(feed: "Feed", side: str, kind: str, is_long: bool, has_gaps: bool = False) -> List[Place]:
    people = [Place(feed, side, kind, person) for person in range(feed.count)]
    if not is_long:
        return people
    feed.remarks[LONG] = "a table has a row for each joint"
    everything = list(range(len(feed.order)))
    return [each._replace(joint=j) for each in people for j in (everything if has_gaps else each.joints())]


def frame(feed: "Feed", side: str) -> Any:
    try:
        pandas = __import__("pandas")
    except ImportError as error:
        raise Missing("pandas", error) from None
    feed.facts |= {"table", "records"}
    fields = {name: field_of(name, feed.text) for name in _COLUMNS}
    has_both = not side or feed.choose("one table has both sides", (False, True))
    names = [name for name, field in fields.items() if has_both or _belongs(field.role, field.side, side)]
    roles = {field.role for field in fields.values()}
    rows = _places(feed, side, "NumPy", bool(roles & {"joint_id", "joint_name"}), "mask" in roles)
    columns: Dict[str, Any] = {name: _column(rows, name) for name in names}
    return pandas.DataFrame(columns, index=range(len(rows)))


def _belongs(role: str, owner: str, side: str) -> bool:
    if role in ("gt", "pred", "points"):
        return owner in ("", side)
    return side == "gt" or role not in ("head_box", "head_size", "scale", "mask", "missing", "occluded")


def _column(rows: List[Place], name: str) -> List[Any]:
    values = [row.field("person_id" if name in _PEOPLE else name) for row in rows]
    return [str(each) if isinstance(each, str) else each for each in values]


def learns_columns(feed: "Feed", error: BaseException) -> bool:
    """Whether the error names columns that no table had, and that the next will have."""
    if "table" not in feed.facts or not (isinstance(error, KeyError) or _LACKS_A_COLUMN.search(str(error))):
        return False
    suffixes = re.findall(r"""["'](_\w+)["']""", "".join(re.findall(r"suffixes ?=.*", feed.text)))
    asked = [re.sub(f"({'|'.join(suffixes)})$", "", each) for each in re.findall(r"'([\w .-]+)'", str(error))]
    new = [name for name in dict.fromkeys(asked) if name not in _COLUMNS and _is_column(name, feed.text)]
    _COLUMNS.extend(new)
    return bool(new)


def _is_column(name: str, source: str) -> bool:
    return field_of(name, source).role not in ("", "samples") or name in _PEOPLE
