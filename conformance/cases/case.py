"""A case: a scene, why it exists, and the toolkit's answer."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from conformance.answers import KEYS, SLOTS, Answer, NoAnswer, Reply
from conformance.cases.generated.recipe import Recipe
from conformance.cases.scene import Scene, SingleScene, point_count, row_count
from mpii_ref.arrays import Bools, is_present
from mpii_ref.errors import InputError
from mpii_ref.geometry import scaled_diagonal
from mpii_ref.inputs import Task
from mpii_ref.joints import SCORED
from mpii_ref.single import area, distances, is_counted

Tier = Literal["core", "edge", "file"]
TIERS: tuple[Tier, ...] = ("core", "edge", "file")
STORED_OUTPUTS = ("total", "upper_body", "auc", "columns", "joints", "curve")
_SMALL_ROWS = 100
_STRAY = 5e-4  # Half of what a verdict allows for AUC. The rest is the evaluator's.


@dataclass(frozen=True, eq=False)
class Draft:
    """A case before its answer is recorded."""

    id: str
    tier: Tier
    rules: tuple[str, ...]
    why: str
    given: Scene | Recipe
    """The scene, or the recipe from which it is built when it is first needed."""

    @property
    def scene(self) -> Scene:
        return self.given.scene if isinstance(self.given, Recipe) else self.given

    @property
    def task(self) -> Task:
        return self.given.task

    @cached_property
    def large(self) -> bool:
        """Its scene is generated from a seed, or is written in full and has over 100 rows."""
        return isinstance(self.given, Recipe) or row_count(self.given) > _SMALL_ROWS


def require_unique(ids: Iterable[str], kind: str) -> None:
    """Refuse an id that is used twice, since one of the two would hide the other."""
    for id_, count in Counter(ids).items():
        if count > 1:
            raise InputError(f"the id {id_!r} is used twice. Rename one of the {kind}.")


@dataclass(frozen=True, eq=False, repr=False)
class Case(Draft):
    """A scene with its answer. docs/api.md says which attributes are public."""

    expected: Reply
    """Where the toolkit raises, a crash with its message."""
    last_bit: tuple[int, ...]
    """The steps of the curve, 0-50, at which some decision hangs on the last bit."""
    source: Literal["toolkit", "reference"] = "toolkit"
    """Whose answer it holds. Only a case that `mpii fuzz` saved without `--live` holds the reference's."""

    def __repr__(self) -> str:
        return f"Case({self.id!r}, tier={self.tier!r}, why={self.why!r})"

    @property
    def outputs(self) -> dict[str, Any]:
        """The answer under the keys that an evaluator returns, or the toolkit's error under "raises"."""
        if isinstance(self.expected, NoAnswer):
            return {"raises": self.expected.message}
        given = self.expected.outputs()
        return {name: given[name] for name in STORED_OUTPUTS if name in given}

    @cached_property
    def size(self) -> int:
        return point_count(self.scene)

    @cached_property
    def auc_strays(self) -> bool:
        """Once in a while the toolkit's quadrature misses the area under its own curve by far (S8)."""
        if isinstance(self.expected, NoAnswer):
            return False
        values = self.expected.values
        return bool(abs(values[SLOTS["auc"]].item() - area(values[SLOTS["curve"]])) > _STRAY)

    @cached_property
    def hangs_on_half_a_point(self) -> bool:
        """An evaluator may read one NaN coordinate as two. At infinite ground truth, that matters (S4)."""
        scene = self.given
        if not isinstance(scene, SingleScene) or not np.isinf(scene.gt).any():
            return False
        absent = np.where(is_present(scene.pred)[..., None], scene.pred, np.nan)
        size = scaled_diagonal(scene.head_box)
        with np.errstate(all="ignore"):
            as_given, as_absent = (
                is_counted(distances(scene.gt, pred, size)) for pred in (scene.pred, absent)
            )
        return bool((as_given != as_absent)[:, SCORED].any())

    @cached_property
    def fair(self) -> Bools:
        """The values that every correct evaluator gets right, whatever its formulas."""
        fair = np.zeros(len(KEYS), dtype=bool)
        if isinstance(self.expected, Answer) and not self.hangs_on_half_a_point:
            steady = ~np.isin(np.arange(51), self.last_bit)
            fair[:] = steady[-1]
            fair[SLOTS["curve"]] = fair[SLOTS["at"]] = steady
            fair[SLOTS["auc"]] = steady.all() and not self.auc_strays
            fair &= self.expected.reported
        return fair
