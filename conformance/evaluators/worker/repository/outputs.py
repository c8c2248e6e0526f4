"""Which of a scorer's numbers is which output. Labels propose, and probes confirm."""

import math
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Set, Tuple

import numpy as np

from . import probes
from .probes import FAR, Scene
from .reading import Numbers, Slot
from .vocabulary import COLUMN_JOINTS, SCORED, Meaning, meaning_of

Run = Callable[[Scene], Numbers]
_FLOAT32_DECIMALS = 4


class Unproven(Exception):
    """The scorer ran, but its answers do not show that it was called rightly."""


class Output(NamedTuple):
    slot: Slot
    factor: float
    """100 for a fraction, and 1 for a percentage."""
    moved_by: Set[int]

    def read(self, numbers: Numbers) -> float:
        return self.factor * numbers.get(self.slot, math.nan)


class Outputs:
    """By name: `total`, a column, `joint.3`, `at.0.1`, `curve.7`, `upper_body` or `auc`."""

    def __init__(self, run: Run, reads_label_file: Callable[[], bool] = lambda: False) -> None:
        """Perfect predictions must get full marks, distant ones none, and each joint must count."""
        self._run = run
        best = run(probes.perfect())
        self.require_full_marks(best)
        worst = run(probes.moved(FAR, FAR))
        rates = {slot: _factor(value) for slot, value in best.items() if abs(worst.get(slot, 1)) < 1e-3}
        rates = {slot: factor for slot, factor in rates.items() if factor}
        if not rates:
            raise Unproven("no number goes from full marks for perfect predictions to 0 for distant ones")
        without = [run(probes.moved(FAR, FAR, joints=[joint])) for joint in range(16)]
        self._some = run(probes.moved(FAR, FAR, people=[0, 3, 5]))
        self._rates = [
            Output(slot, factor, {j for j in range(16) if without[j].get(slot) != best[slot]})
            for slot, factor in rates.items()
        ]
        self._without = without
        self.rivals: List[Slot] = []
        """Numbers that are labelled as plainly as the Total that is read, and differ from it."""
        self.named = self._name()
        if "total" in self.named and reads_label_file():
            self._name_undefined_columns(best, worst)
        self._require_the_labelled(best, worst)
        self.main = [self.named[key] for key in self.named if key == "total"] or [
            self.named[key] for key in self.named if key.startswith("joint.")
        ]
        if "total" not in self.named and len(self.main) < 14:
            raise Unproven("none of its numbers is a Total over people and joints, at a threshold of 0.5")

    @staticmethod
    def require_full_marks(best: Numbers) -> None:
        if not any(map(_factor, best.values())):
            shown = ", ".join(f"{value:.4g}" for value in list(best.values())[:9])
            raise Unproven(
                f"perfect predictions score {shown}" if best else "it returns and prints no number"
            )

    def level(self, scene: Scene) -> float:
        """Its Total or, if it has none, the mean of its joints."""
        numbers = self._run(scene)
        return float(np.mean([each.read(numbers) for each in self.main]))

    def _is_total(self, rate: Output) -> bool:
        is_shared = all(rate.read(numbers) > 60 for numbers in self._without)
        return len(rate.moved_by) >= 8 and is_shared and 1 < rate.read(self._some) < 99

    def _name(self) -> Dict[str, Output]:
        found: Dict[str, List[Tuple[Any, Output]]] = {}
        meanings = {rate.slot: meaning_of(rate.slot.label) for rate in self._rates}
        # Among single joints, "head" is the head top and no column.
        lists_joints = {slot.is_printed for slot, meaning in meanings.items() if meaning.output == "joint.0"}
        for rate in self._rates:
            meaning = meanings[rate.slot]
            if meaning.output == "head" and rate.slot.is_printed in lists_joints:
                meaning = meaning._replace(output="joint.9")
            name = self._name_of(rate, meaning)
            found.setdefault(name, []).append((meaning.doubt + (rate.slot.place is not None), rate))
        found.pop("", None)
        scene = probes.mixed()
        mixed = self._run(scene)
        official = 100 * np.mean(abs(scene.pred - scene.gt)[:, SCORED, 0] <= probes.HEAD / 2)
        near, far = (self._run(probes.moved(pixels, 0)) for pixels in (46, 56))

        def preference(entry: Tuple[int, Output], is_total: bool) -> Any:
            # A table may be printed once for each of several thresholds.
            is_at_half = entry[1].read(near) > 99 and entry[1].read(far) < 1
            distance = round(abs(entry[1].read(mixed) - official) / 0.7) if is_total else not is_at_half
            return entry[0], distance, entry[1].slot.is_printed, entry[1].slot.repeat

        named = {
            name: min(entries, key=lambda entry: preference(entry, name == "total"))[1]
            for name, entries in found.items()
        }
        for doubt, rate in found.get("total", []):
            if abs(rate.read(mixed) - named["total"].read(mixed)) > 0.5 and doubt == 0:
                self.rivals.append(rate.slot)
            elif (
                abs(rate.read(mixed) - named["total"].read(mixed)) <= 0.5
                and named["total"].slot.is_printed > rate.slot.is_printed
            ):
                named["total"] = rate  # The same number, with all its digits.
        curve = [rate for _, rate in found.get("total", []) if rate.slot._replace(place=51) not in mixed]
        for last in (rate for rate in curve if rate.slot.place == 50):
            if abs(last.read(mixed) - named["total"].read(mixed)) <= 0.5:
                named.update(
                    {f"curve.{k}": last._replace(slot=last.slot._replace(place=k)) for k in range(51)}
                )
        return named

    def _name_of(self, rate: Output, meaning: Meaning) -> str:
        if meaning.doubt >= 4 and meaning.output != "total":
            return ""
        if rate.slot.place is not None or meaning.output in ("", "total"):
            if self._is_total(rate):
                return (
                    "total" if meaning.threshold == 0.5 else f"at.{meaning.threshold}" * (meaning.doubt < 4)
                )
            is_joint = len(rate.moved_by) == 1 and rate.slot.place is not None and meaning.threshold == 0.5
            return f"joint.{min(rate.moved_by)}" if is_joint and meaning.doubt < 4 else ""
        return meaning.output if meaning.threshold == 0.5 or meaning.output == "auc" else ""

    def _name_undefined_columns(self, best: Numbers, worst: Numbers) -> None:
        """A label file fixes the joints' order, so a column that is always NaN is the scorer's own doing."""
        for slot, value in best.items():
            meaning = meaning_of(slot.label)
            is_column = meaning.output in COLUMN_JOINTS and meaning[1:] == (0.5, 0) and slot.place is None
            if is_column and math.isnan(value) and math.isnan(worst.get(slot, 0)):
                self.named.setdefault(meaning.output, Output(slot, self.named["total"].factor, set()))

    def _require_the_labelled(self, best: Numbers, worst: Numbers) -> None:
        """A number that is plainly labelled as an output is never passed over for one that behaves better."""
        plain = {meaning_of(rate.slot.label) for rate in (*self._rates, *self.named.values())}
        for slot, value in best.items():
            meaning = meaning_of(slot.label)
            is_output = meaning.output in ("total", *COLUMN_JOINTS) and meaning[1:] == (0.5, 0)
            is_score = math.isnan(value) or value > worst.get(slot, value)
            if is_output and slot.place is None and is_score and meaning not in plain:
                raise Unproven(
                    f"{slot} goes from {value:.4g} for perfect predictions to {worst.get(slot, 0):.4g}"
                )

    def drop_other_thresholds(self, inside: Scene, outside: Scene) -> None:
        """A list of joint rates does not say at which threshold it was taken. Nor does `wrist_01`."""
        near, far = self._run(inside), self._run(outside)
        for name, output in list(self.named.items()):
            is_listed = name.startswith("joint.") and output.slot.place is not None
            is_numbered = name in COLUMN_JOINTS and any(map(str.isdigit, output.slot.label))
            if (is_listed or is_numbered) and not (output.read(near) > 99 and output.read(far) < 1):
                del self.named[name]

    def decimals(self) -> Optional[int]:
        """Of the coarsest output, as a percentage."""
        counts = (1, 2, 3, 4)
        results = [self._run(probes.moved(FAR, FAR, people=range(wrong))) for wrong in counts]
        exact = np.array([100 * (1 - wrong / probes.PEOPLE) for wrong in counts])
        found = []
        for output in (each for name, each in self.named.items() if name != "curve.0"):
            values = np.array([output.read(numbers) for numbers in results])
            error = abs(values - exact).max()
            rounded = [
                d for d in range(10) if abs(values - values.round(d)).max() < (1e-5 if d < 4 else 1e-12)
            ]
            if rounded and (rounded[0] or error <= 0.5):
                found.append(
                    min(rounded[0], _FLOAT32_DECIMALS)
                    if 0.6 * 10.0 ** -rounded[0] < error < 1e-4
                    else rounded[0]
                )
            elif 1e-11 < error < 1e-4:
                found.append(_FLOAT32_DECIMALS)
        return min(found, default=None)

    def result(self, numbers: Numbers) -> Dict[str, Any]:
        """As docs/check.md lays it out."""
        return as_result(
            {name: each.read(numbers) for name, each in self.named.items() if each.slot in numbers}
        )


def as_result(values: Dict[str, float]) -> Dict[str, Any]:
    result: Dict[str, Any] = {name: values[name] for name in ("total", "upper_body", "auc") if name in values}
    result["columns"] = {name: values[name] for name in COLUMN_JOINTS if name in values}
    result["at"] = {name[3:]: value for name, value in values.items() if name.startswith("at.")}
    for output, keys in (
        ("joints", [f"joint.{j}" for j in SCORED]),
        ("curve", [f"curve.{k}" for k in range(51)]),
    ):
        if all(key in values for key in keys):
            result[output] = [values[key] for key in keys]
    return {name: value for name, value in result.items() if value != {}}


def _factor(full_marks: float) -> float:
    if full_marks in (98, 99):  # A count: the probes have 98 scored joints.
        return 0.0
    # An area under the curve loses up to 2% at the threshold 0.
    return next((factor for factor in (1.0, 100.0) if 97.9 <= factor * full_marks <= 100.01), 0.0)
