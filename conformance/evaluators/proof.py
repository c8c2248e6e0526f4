"""Proves that a scorer is called rightly, and measures its conventions. No proof, no verdict."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from conformance.answers import COLUMN_SLOTS, KEYS, SLOTS, TOTAL, NoAnswer
from conformance.cases import SingleScene
from conformance.evaluators import probes
from conformance.evaluators.conventions import Adapted
from conformance.evaluators.drivers import arrays
from conformance.evaluators.drivers.names import with_role
from conformance.evaluators.drivers.outline import Code
from conformance.evaluators.finding import Scorer, file_that_lists
from conformance.evaluators.interface import Evaluator
from conformance.evaluators.probes import FAR, HEAD, PEOPLE
from mpii_ref import InputError
from mpii_ref.arrays import Floats
from mpii_ref.inputs import Task
from mpii_ref.joints import COLUMNS, JOINT_NAMES, SCORED

_UNSCORED = set(range(16)) - set(SCORED)
_NAN_TESTS = {"isnan", "isfinite", "nanmean", "nansum", "nan_to_num", "masked_invalid"}
_FLOAT32_DECIMALS = 4
_ALL_JOINTS = (
    "We give it all 16 joints. If its caller leaves out pelvis and thorax, write glue that does too."
)
_SUPPLIED = "We supply the head sizes, so the way in which the project computes them is not checked."


class Unproven(InputError):
    """Its answers do not show that it was called rightly."""


class _Proof:
    def __init__(self, evaluator: Evaluator, task: Task) -> None:
        self.adapted, self._task = Adapted(evaluator.identity, evaluator), task
        self.found: list[str] = []
        """Its conventions, in words."""
        self._best = self._values(probes.moved(0, 0))
        # Its joints, if it has them: a Total may fall short by a fault, such as counting a nose.
        self._main = [TOTAL] if np.isnan(self._best[SLOTS["joints"]]).all() else SLOTS["joints"]

    def _values(self, scene: SingleScene, may_raise: bool = False) -> Floats:
        """NaN for what it does not report."""
        (reply,) = self.adapted.ask([scene if self._task == "single" else probes.as_groups(scene)])
        if not isinstance(reply, NoAnswer):
            return np.where(reply.reported, reply.values, np.nan)
        if may_raise and reply.outcome == "crash":
            return np.full(len(KEYS), np.nan)
        raise Unproven(f"on a plain scene of {len(scene.gt)} people, it fails: {reply.message}")

    def _level(self, scene: SingleScene) -> float:
        """For a scene that it may be unable to score."""
        return float(self._values(scene, may_raise=True)[self._main].mean())

    def require_full_range(self) -> None:
        best = self._best[self._main]
        if np.isnan(best).all():
            raise Unproven("it returns and prints no number that is labelled as its Total")
        if not np.allclose(best, 100, atol=0.01):
            raise Unproven(f"perfect predictions do not get full marks, but {best.mean():.4g}")
        if not np.allclose(self._values(probes.moved(FAR, FAR))[self._main], 0, atol=0.01):
            raise Unproven("distant predictions do not score 0")

    def require_own_columns(self) -> set[int]:
        """Returns the joints that do not count."""
        ignored = set()
        for joint in range(16):
            values = self._values(probes.moved(FAR, FAR, joints=[joint]))
            is_moved = ~np.isclose(values, self._best, equal_nan=True)
            own = {f"joints.{JOINT_NAMES[joint]}", *(name for name, pair in COLUMNS.items() if joint in pair)}
            keys = np.where(is_moved, KEYS, "")
            if others := {*keys[COLUMN_SLOTS], *keys[SLOTS["joints"]]} - {"", *own}:
                raise Unproven(f"spoiling joint {joint} moves {min(others)}: its order may be its own")
            if not is_moved[self._main].any():
                ignored.add(joint)
        return ignored

    def find_unit(self) -> None:
        """Each output may have its own, as when a fraction is returned and percentages are printed."""
        if np.allclose(self._best[self._main], 1, atol=1e-4):
            self.adapted.factors = np.where(self._best > 1.5, 1.0, 100.0)
            self.found.append("results as fractions")
        else:
            self.adapted.factors = np.where(np.isclose(self._best, 1, atol=1e-4), 100.0, 1.0)
        self._best = self._best * self.adapted.factors

    def find_order(self, ignored: set[int], root: Path) -> None:
        """A Total alone does not depend on the order, apart from which two joints it leaves out."""
        if ignored in (set(), _UNSCORED):
            return
        has_only_total = np.isnan(self._best[COLUMN_SLOTS]).all() and self._main == [TOTAL]
        if not (has_only_total and len(ignored) == 2 and (file := file_that_lists(root, ignored))):
            raise Unproven(f"it leaves out joints {sorted(ignored)}: an order of its own, or wrong ids")
        scored, unscored = iter(SCORED), iter(_UNSCORED)
        self.adapted.order = [next(unscored if place in ignored else scored) for place in range(16)]
        self.found.append(f"pelvis and thorax at the places {min(ignored)} and {max(ignored)}, as in {file}")

    def find_origin(self) -> float:
        """Only adding 1 to both coordinates is a convention. Returns the threshold, in head sizes."""
        right, left, down, up = (self._reach(*each) for each in ((1, 0), (-1, 0), (0, 1), (0, -1)))
        if left - right == up - down == 2:
            self.adapted.adds_one = True
            self.found.append("it adds 1 to the predictions, so we give it 0-based ones")
        return (left + right + 1) / 2 / HEAD

    def _reach(self, x: int, y: int) -> int:
        """The largest error in one direction that is still right, in whole pixels."""
        right, wrong = 0, FAR
        usual = [50, 51, 49, 52]
        while wrong - right > 1:
            error = next((each for each in usual if right < each < wrong), (right + wrong) // 2)
            is_right = self._level(probes.moved(error * x, error * y)) > 50
            right, wrong = (error, wrong) if is_right else (right, error)
        return right

    def require_plain_heads(self, threshold: float, code: Code) -> None:
        """We took the meaning of the heads from a name alone."""
        inside, outside = (self._level(probes.unequal(share * threshold)) for share in (0.9, 1.1))
        if not (inside > 97 and outside < 1):
            raise Unproven("its threshold does not follow each person's head")
        is_half, is_of_diagonal = (abs(threshold - each) < 0.015 for each in (0.5, 0.3))
        is_other_unit = not 0.15 < threshold < 1.9  # Heatmap cells beside a head in pixels give 0.125 or 2.
        may_be_diagonal = is_of_diagonal and with_role(code.parameters, "head_size")
        if is_other_unit or may_be_diagonal or (with_role(code.parameters, "normalizer") and not is_half):
            raise Unproven(
                f"its threshold is {threshold:.2f} head sizes, so an input may mean something else"
            )

    def find_marker(self) -> None:
        """Find what tells it that a joint has no label. That joint is then neither right nor wrong."""
        scene = probes.incomplete("gt")
        for marker in (np.nan, 0.0, -1.0):
            self.adapted.unannotated = marker
            on_marker = replace(scene, pred=np.where(np.isnan(scene.gt), np.nan_to_num(marker), scene.pred))
            all_wrong = replace(scene, pred=scene.pred + FAR)
            if 80 < self._level(scene) == self._level(on_marker) and self._level(all_wrong) == 0:
                in_line = probes.moved(FAR, FAR, people=1)
                in_line.gt[0, :, 0] = marker
                self.adapted.avoids_marker = self._level(in_line) < 97
                self.found.append(f"{marker:g} as the coordinates of a joint without a label")
                return
        raise Unproven("it takes no mask, and none of NaN, 0 and -1 tells it that a joint has no label")

    def find_unpredicted(self) -> None:
        """Networks predict every joint, so code that never speaks of NaN is not blamed for what NaN does."""
        scene = probes.incomplete("pred")
        if self._level(scene) != self._level(replace(scene, pred=np.nan_to_num(scene.pred, nan=5 * FAR))):
            self.adapted.unpredicted = 1e9
            self.found.append("no way to leave a prediction out, so a missing one is put far away")

    def scores_one_person(self) -> bool:
        scene = probes.moved(0, 0)
        return self._level(SingleScene(scene.gt[:1], scene.pred[:1], scene.head_box[:1])) > 97

    def decimals(self) -> int | None:
        """Of the coarsest output, as a percentage."""
        counts = np.arange(1, 5)
        results = np.array([self._values(probes.moved(FAR, FAR, people=int(wrong))) for wrong in counts])
        exact = 100 * (1 - counts / PEOPLE)
        if not ((results[:, TOTAL] > 1) & (results[:, TOTAL] < 99)).all() and self._main == [TOTAL]:
            raise Unproven("its Total is not that of all the people")
        found = [_decimals(values, exact) for values in results.T if not np.isnan(values).any()]
        return min((each for each in found if each is not None), default=None)


def _decimals(values: Floats, exact: Floats) -> int | None:
    error = abs(values - exact).max()
    is_float32 = 1e-11 < error < 1e-4
    for digits in range(10):
        if abs(values - values.round(digits)).max() < (1e-5 if digits < _FLOAT32_DECIMALS else 1e-12):
            if digits == 0 and error > 0.5:
                return None  # It is no rounding of these rates, as at the threshold 0.
            return min(digits, _FLOAT32_DECIMALS) if is_float32 and error > 0.6 * 10.0**-digits else digits
    return _FLOAT32_DECIMALS if is_float32 else None


def proven_tasks(evaluator: Evaluator) -> Evaluator:
    """For an evaluator in the toolkit's own conventions. A verdict on one task must not pass for both."""
    name, tasks = evaluator.identity.name, evaluator.identity.tasks
    for task in tasks:
        try:
            _Proof(evaluator, task).require_full_range()
        except Unproven as failure:
            ways_on = [f"\nAdd --task {other} to check that task alone." for other in tasks if other != task]
            raise Unproven(f"no verdict on {name} in the {task} task: {failure}{''.join(ways_on)}") from None
    return evaluator


def proven(evaluator: Evaluator, scorer: Scorer) -> Evaluator:
    """A driven scorer with its conventions undone, and the notes on them. Raises Unproven."""
    (task,), code, notes = evaluator.identity.tasks, scorer.code, []
    assert scorer.family
    proof = _Proof(evaluator, task)
    proof.find_unit()
    proof.require_full_range()
    ignored = _UNSCORED if scorer.family.reads_labels else proof.require_own_columns()
    if task == "multi":
        return proof.adapted
    threshold = proof.find_origin()
    if scorer.family is arrays.FAMILY:
        proof.find_order(ignored, scorer.root)
        proof.require_plain_heads(threshold, code)
        if not with_role(code.parameters, "mask"):
            proof.find_marker()
        if not ignored:
            notes.append(_ALL_JOINTS)
    if code.words.isdisjoint(_NAN_TESTS):
        proof.find_unpredicted()
    if (decimals := proof.decimals()) is not None:
        proof.found.append(f"a precision of {10.0**-decimals:.{decimals}f} points")
    if proof.found:
        notes.append(f"Its conventions, which are not judged: {'; '.join(proof.found)}.")
    if not proof.scores_one_person():
        notes.append("It cannot score one person alone, so the many cases that have only one person fail.")
    identity = evaluator.identity
    if scorer.family.takes_sizes(code):
        identity = replace(identity, supplied=("C1",))
        notes.append(_SUPPLIED)
    proof.adapted.identity = replace(identity, decimals=decimals, notes=(*identity.notes, *notes))
    return proof.adapted
