"""Proves one way of calling a scorer, and measures the conventions that go with it.

A convention is only what data could fairly differ in. Anything else is left for the check to judge.
"""

import math
import re
from itertools import product
from pathlib import Path
from typing import Any, Callable, Dict, List

from ..subject import CannotStart
from . import probes
from .feeding import PLAIN, Binding, Feed
from .joint_order import find_order
from .outputs import Outputs, Unproven
from .probes import FAR, HEAD, Scene
from .python2 import bare_code
from .reading import Numbers
from .stand_ins import tolerating
from .vocabulary import MPII_ORDER, meaning_of

Scorer = Callable[[Feed], Numbers]
_MARKERS = (math.nan, 0.0, -1.0, -1e9)


class Trial:
    """One binding, with what its last call was given."""

    outputs: Outputs
    has_marker: bool
    """We can tell it that a joint has no label, by a way that we found or by a label file's own."""

    def __init__(self, scorer: Scorer, binding: Binding, root: Path, text: str) -> None:
        self._scorer, self.binding, self._root, self._text = scorer, binding, root, text
        self.feed = Feed(probes.perfect(), binding, root, text)
        self.conventions: List[str] = []
        self.asked: Dict[str, int] = {}
        self.wishes: Dict[str, int] = {}
        self.doubts = 0
        """Signs that are a fault under the right binding, and so make another binding worth trying."""

    def run(self, scene: Scene) -> Numbers:
        self.feed = Feed(scene, self.binding, self._root, self._text)
        self.feed.asked, self.feed.wishes = self.asked, self.wishes
        return self._scorer(self.feed)

    def fingerprint(self) -> str:
        """Equal for bindings that differ only in what the scorer never notices. Raises what it raises."""
        scenes = (probes.mixed(), probes.unequal(0.47), probes.unequal(0.53))
        results: List[Any] = [*map(self.run, scenes), sorted(self.feed.facts), self.wishes]
        plain = self.binding
        for marker in _MARKERS[:3]:
            self._adopt(unannotated=marker)
            with tolerating():
                results.append(self.run(probes.incomplete("gt")))
        self.binding = plain
        return repr(results)

    def simplify(self) -> None:
        """Undo each pick that changes no number, and use ordinary arrays if they will do."""
        scenes: Any = (probes.mixed(), probes.incomplete("gt"), probes.unequal(0.47), probes.unequal(0.53))
        expected: List[str] = []
        changes = [{question: 0} for question in self.binding.picks if question not in PLAIN]
        scenes += (probes.crowd(slice(5)),) * bool(self.feed.skips or "meter" in self.feed.facts)
        for change in [*changes, PLAIN]:
            proven = self.binding
            if any(proven.picks.get(question, 0) != option for question, option in change.items()):
                expected = expected or [self._read(each) for each in scenes]
                self.binding = proven._replace(picks={**proven.picks, **change})
                if any(self._read(each) != before for each, before in zip(scenes, expected)) or self.wishes:
                    self.binding = proven
                    self.wishes.clear()

    def _read(self, scene: Scene) -> str:
        with tolerating():
            return repr(self.outputs.result(self.run(scene)))
        return ""

    def calibrate(self) -> None:
        """Raises Unproven, or whatever the scorer raises."""
        self.outputs = Outputs(self.run, lambda: "labels as arrays" not in self.feed.facts)
        facts = set(self.feed.facts)
        if self.wishes:
            raise Unproven("it asks for its input in another form")
        if "counts" in facts and "total" not in self.outputs.named:
            raise Unproven("it returns counts for each joint, and leaves Total to its caller")
        if "labels as arrays" in facts:
            self._find_order()
        radius = self._find_origin() / HEAD
        inside, outside = probes.unequal(0.9 * radius), probes.unequal(1.1 * radius)
        follows_heads = self.outputs.level(inside) > 97 and self.outputs.level(outside) < 1
        is_half = abs(radius - 0.5) < 0.015
        if not follows_heads and ("labels as arrays" in facts or "head size" in facts):
            raise Unproven("its threshold does not follow each person's head")
        # Coordinates in heatmap cells, beside a head in pixels, would put it at 0.125 or 2.
        is_other_unit = "labels as arrays" in facts and not 0.15 < radius < 1.9
        if is_other_unit or ("guessed" in facts and not is_half):
            raise Unproven(
                f"its threshold is at {radius:.2f} of the head, so an input may mean something else"
            )
        if follows_heads:
            self.outputs.drop_other_thresholds(inside, outside)
        self._try_a_crowd(facts)
        self._require_no_use_of_confidence(facts)
        self._require_no_use_of_occlusion(facts)
        is_marked = self._find_marker(facts)
        self.has_marker = is_marked or not facts & {"labels as arrays", "records"}
        self.doubts += (not follows_heads) + (not is_half) + (not is_marked)
        self.doubts += "labels as arrays" in facts and {6, 7} <= self.outputs.main[0].moved_by
        self.doubts += meaning_of(self.outputs.main[0].slot.label).doubt >= 4
        self._find_unpredicted()

    def _try_a_crowd(self, facts: "set[str]") -> None:
        """Where the batches or the place of the result are our doing, the first and last must count."""
        if self.feed.skips or "meter" in facts:
            levels = [self._level(probes.crowd(wrong)) for wrong in (slice(0), slice(5), slice(-5, None))]
            if not (levels[0] > 97 and all(50 < each < levels[0] for each in levels[1:])):
                if self.feed.skips or "attributes" in facts:
                    raise Unproven("its Total is not that of all batches")
                self.doubts += 1

    def _require_no_use_of_confidence(self, facts: "set[str]") -> None:
        """A case has no confidences, so a filter on them would go unnoticed."""
        if "confidence" in facts:
            if self._is_moved_by(confidence=0.01):
                raise Unproven(
                    "its Total depends on the predictions' confidence, which the official one ignores"
                )
            self._adopt(confidence=1.0)

    def _require_no_use_of_occlusion(self, facts: "set[str]") -> None:
        """The figure would be that of an occlusion which we made up. Nor may another binding hide this."""
        if "occlusion" in facts and self._is_moved_by(occludes=False):
            raise CannotStart(
                "its Total seems to leave out occluded joints, which the official one counts. "
                "A case does not say which joints are occluded, so the difference cannot be measured."
            )

    def _is_moved_by(self, **conventions: Any) -> bool:
        """Adopts them, and tells whether that changed its Total."""
        before = self._level(probes.mixed())
        self._adopt(**conventions)
        return self._level(probes.mixed()) != before

    def _adopt(self, **conventions: Any) -> None:
        self.binding = self.binding._replace(conventions=self.binding.conventions._replace(**conventions))

    def _find_order(self) -> None:
        order, evidence = find_order(self.outputs.named, self._root)
        if "14 joints" in self.feed.facts:
            if order != MPII_ORDER:
                raise Unproven("its joints do not move the outputs that its 14 names imply")
            self.conventions.append("the 14 scored joints alone, in the order in which its file names them")
            return
        if order != MPII_ORDER:
            self._adopt(order=order)
            self.outputs = Outputs(self.run)
        own = f"its own joint order, {evidence} (MPII's ids {' '.join(map(str, order))})"
        self.conventions.append(own if evidence else "MPII's joint order")

    def _reach(self, x: int, y: int) -> int:
        """The largest error in one direction that is still right, in whole pixels."""
        right, wrong = 0, FAR
        for guess in (50, 51, 49, 52):  # Where it nearly always is.
            if right < guess < wrong:
                right, wrong = self._narrow(right, wrong, guess, x, y)
        while wrong - right > 1:
            right, wrong = self._narrow(right, wrong, (right + wrong) // 2, x, y)
        return right

    def _narrow(self, right: int, wrong: int, error: int, x: int, y: int) -> "tuple[int, int]":
        return (
            (error, wrong) if self.outputs.level(probes.moved(error * x, error * y)) > 50 else (right, error)
        )

    def _find_origin(self) -> float:
        """Only adding 1 to both coordinates is a convention. Returns the threshold in pixels."""
        right, left, down, up = (self._reach(*each) for each in ((1, 0), (-1, 0), (0, 1), (0, -1)))
        if max(up + down, left + right) > 3 * min(up + down, left + right):
            if any("pose" in each or "axes" in each for each in self.binding.picks):
                raise Unproven("x and y do not count alike, so the axes may mean something else")
            self.doubts += 1
        adds_one = left - right == up - down == 2
        self._adopt(origin=0 if adds_one else 1)
        self.conventions.append(
            "0-based predictions, to which it adds 1"
            if adds_one
            else "predictions in the labels' pixel frame"
        )
        return (left + right + 1) / 2

    def _level(self, scene: Scene) -> float:
        with tolerating():
            return self.outputs.level(scene)
        return math.nan

    def _find_marker(self, facts: "set[str]") -> bool:
        """Find what tells it that a joint has no label. That joint is then neither right nor wrong."""
        literals = [float(each) for each in re.findall(r"[=<>] *(-\d+(?:\.\d*)?(?:e\d+)?)\b", self._text)]
        markers = (0.0, math.nan) if "mask" in facts else (*_MARKERS, *dict.fromkeys(literals))
        flags = (0.0, 2.0, -1.0, 3.0) if "flags" in facts else (0.0,)
        for flag, marker in product(flags, markers if "labels as arrays" in facts else (0.0,)):
            self._adopt(unannotated=marker, absent_flag=flag)
            scene = probes.incomplete("gt")
            level = self._level(scene)
            scene.pred[scene.gt != scene.gt] = 0.0 if math.isnan(marker) else marker
            all_wrong = Scene(scene.gt, scene.pred + FAR, scene.head_box)
            if 80 < level == self._level(scene) and self._level(all_wrong) == 0:
                if flag:
                    self.conventions.append(f"{flag:g} as the third value of a joint without a label")
                elif "labels as arrays" in facts and "mask" not in facts:
                    self.conventions.append(f"{marker:g} as the coordinates of a joint without a label")
                    self._adopt(avoids_marker=self._takes_only(marker))
                return True
        self._adopt(unannotated=0.0, absent_flag=0.0)
        if "mask" not in facts:
            self.conventions.append(
                "no way found to say that a joint has no label, so it gets (0, 0) as in the public files"
            )
        return False

    def _takes_only(self, marker: float) -> bool:
        """Whether a joint that shares just one coordinate with the marker still counts."""
        scene = probes.moved(FAR, FAR, people=[0])
        scene.gt[0, :, 0] = marker
        return not math.isnan(marker) and self._level(scene) < 97

    def _find_unpredicted(self) -> None:
        """Networks predict every joint, so code that never speaks of NaN is not blamed for what NaN does."""
        if re.search(r"(?i)isnan|isfinite|nanmean|nansum|nan_to_num|masked_invalid", bare_code(self._text)):
            return
        scene = probes.incomplete("pred")
        distant = Scene(scene.gt, scene.pred.copy(), scene.head_box)
        distant.pred[scene.pred != scene.pred] = 5 * FAR
        for filler in (math.nan, math.inf, 1e9):
            self._adopt(unpredicted=filler)
            if self._level(scene) == self._level(distant):
                break
        if not math.isnan(filler):
            self.conventions.append("no way to leave a prediction out, so a missing one is put far away")
