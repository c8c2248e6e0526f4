"""The order in which the ways of calling a scorer are tried."""

import heapq
import linecache
import re
from math import inf
from pathlib import Path
from typing import Dict, List, Optional, Set, Tuple

Picks = Tuple[Tuple[str, int], ...]
Lines = Set[Tuple[str, int]]
UNMARKED = "it counts joints without a label"
_REMEDIES = {
    r"index 2 is out|expected 3|,3\)|size 3|shape \(3\)|tensor [ab] \(3\)": "third value",
    r"indices for|broadcast|shape|ax[ei]s|dimension|out of (bounds|range)|ambiguous|unpack|scalars": (
        "axes|shape of|layout of|batch of one|one person|people in a|third value|what head"
    ),
    r"no attribute|indices must|not (subscript|iter|call)able|only integers|KeyError|unhashable": (
        r"form of|each pose|tensors|what .* is|^self\.|keys of|valid\.json"
    ),
    r"no number|all batches|KeyError|NoneType|cannot supply": "methods to|predictions are|runs a network",
    r"predictions score|none of its numbers": "counts|methods to call|what .* is|each pose|first joint",
    r"threshold": "layout of|measures|what .* is|caller passes",
    r"could not convert|invalid literal": "name opens|header|separator",
    UNMARKED: r"each pose|third value|NaN is|valid\.json|is given|kind of array",
}
"""For a failure that matches, the questions that are likeliest to be at fault."""
_SUBJECT = re.compile(
    r"(?:the (?:form|shape|layout|type) of|a third value in|what) (\w+)(?: is| of gt| of pred)?"
)
_NEVER_RAISES = re.compile("y before x|measures|hides|returns counts")


class Frontier:
    """The picks to try next. Two orders take turns, since either alone can lose its way.

    One follows the trial that ran the most lines, and the other the trials that failed in a new way.
    """

    def __init__(self) -> None:
        self._queues: List[List[Tuple[float, int, Picks]]] = [[(0, 0, ())], []]
        self._wished: List[Picks] = []
        self._costs: Dict[Picks, List[float]] = {(): [0, 0]}
        self._before: Dict[Picks, Tuple[int, str]] = {}
        """How many lines the trial that led to these picks ran, and how it failed."""
        self._taken: Set[Picks] = set()
        self._reached: Lines = set()

    def take(self) -> Optional[Picks]:
        while self._wished or any(self._queues):
            queue = self._queues[len(self._taken) % 2] or max(self._queues, key=len)
            picks = self._wished.pop() if self._wished else heapq.heappop(queue)[2]
            if picks not in self._taken:
                self._taken.add(picks)
                return picks
        return None

    def wish(self, picks: Picks, wishes: Dict[str, int]) -> None:
        """These go first, and cost nothing."""
        further = tuple(sorted({**dict(picks), **wishes}.items()))
        self._costs[further] = self._costs.get(picks, [0, 0])
        self._wished.append(further)

    def extend(self, picks: Picks, asked: Dict[str, int], lines: Lines, failure: str, is_new: bool) -> None:
        by_lines, by_failure = self._costs.get(picks, [0, 0])
        lines_before, failure_before = self._before.get(picks, (0, ""))
        by_lines = min(by_lines, -len(lines) / 4) if lines - self._reached else by_lines
        is_setback = len(lines) < lines_before
        toll = is_setback * (1 if is_new else 2) + 2 * (
            len(lines) == lines_before and failure == failure_before
        )
        costs = [by_lines - 0.3 * is_new + toll, by_failure / 4 if is_new else by_failure + toll / 2]
        self._reached |= lines
        remedies = [questions for sign, questions in _REMEDIES.items() if re.search(sign, failure)]
        suspects = _suspects(failure, lines)
        relevant = {question: option for question, option in picks if question in asked}
        # What was asked for last is nearest to the failure.
        for question, count in reversed(list(asked.items())):
            steps = [0.8 + rank / 10 for rank, each in enumerate(remedies) if re.search(each, question)]
            step = min(steps, default=1.2) + 0.5 * (question in relevant)
            subject = _SUBJECT.fullmatch(question)
            if suspects and subject:
                step += min(suspects.get(subject.group(1), 9) / 5 - 0.3, 1.5)
            elif suspects and _NEVER_RAISES.search(question):
                continue
            for option in range(count):
                further = tuple(sorted(each for each in {**relevant, question: option}.items() if each[1]))
                if further not in self._taken and self._costs.get(further, [inf])[0] > costs[0] + step:
                    self._push(further, [cost + step + option / 20 for cost in costs])
                    self._before[further] = len(lines), failure

    def _push(self, picks: Picks, costs: List[float]) -> None:
        self._costs[picks] = costs
        for queue, cost in zip(self._queues, costs):
            heapq.heappush(queue, (cost, len(self._costs), picks))


def _suspects(failure: str, lines: Lines) -> Dict[str, int]:
    """The names in the line that raised, and those that they come from, by the number of steps between."""
    place = re.search(r"\(([^(]+), line (\d+)\)$", failure)
    texts = {(Path(file).name, str(number)): linecache.getline(file, number) for file, number in lines}
    file = next((each for each, _ in lines if place and Path(each).name == place.group(1)), "")
    above = "".join(linecache.getlines(file)[: int(place.group(2))]) if place and file else ""
    function = "".join(re.findall(r"def (\w+)", above)[-1:])
    found = dict.fromkeys(
        re.findall(r"\w+", texts.get((place.group(1), place.group(2)), "") if place else ""), 0
    )
    for text in texts.values() if function else ():
        found.update(
            {name: 2 for name in re.findall(r"\w+", text) if f"{function}(" in text and name not in found}
        )
    flows = [_flow(text) for text in texts.values()]
    for steps in range(1, 7):
        sources = [name for targets, names in flows if targets & set(found) for name in names]
        found.update({name: steps for name in sources if name not in found})
    return found


def _flow(line: str) -> Tuple[Set[str], List[str]]:
    """Roughly, the names that a line sets and those that it reads."""
    parts = re.split(r"(?<![=!<>])=(?!=)| in |\.append\(", line, maxsplit=1)
    targets = set(re.findall(r"\w+", re.sub(r"\[.*\]", "", parts[0]))) - {"self", "for"}
    return targets, re.findall(r"\w+", line)
