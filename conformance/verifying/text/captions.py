"""Which data set a table is about, as far as the text around it says."""

import re
from collections.abc import Sequence

# These are reported in the same seven columns, and pooled by other counts or not at all.
_OTHER = re.compile(
    r"pose.?track|\blsp(et)?\b|leeds sports|jhmdb|penn.?action|\blip\b|\baic\b|challenger", re.I
)
_MPII = re.compile(r"mpii", re.I)
_CAPTION = re.compile(r"\\caption|^\W*tab(le|\.) ?[\dIVX]+\b", re.I)
_SECTION = re.compile(r"#|\\(sub)*section")
_LEAD_IN = 4  # Lines.


def other_data_sets(lines: Sequence[str], tables: Sequence[int]) -> dict[int, str]:
    """The tables, by the lines of their headings, whose nearest title names another data set and not MPII."""
    captions = [place for place, line in enumerate(lines) if _CAPTION.search(line)]
    are_below = bool(captions and tables) and captions[0] > min(tables)
    found = {}
    for table in tables:
        titles = [table, *[place for place in captions if place > table and are_below][:1]]
        for place in reversed(range(table)):
            is_title = _SECTION.match(lines[place]) or place >= table - _LEAD_IN
            if not are_below if place in captions else is_title:
                titles.append(place)
        title = next((lines[at] for at in titles if _MPII.search(lines[at]) or _OTHER.search(lines[at])), "")
        if not _MPII.search(title) and (name := _OTHER.search(title)):
            found[table] = name[0]
    return found
