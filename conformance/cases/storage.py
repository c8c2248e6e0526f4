"""The case file format: strict JSON that a person can read and diff. The corpus and `mpii fuzz` share it."""

import json
import math
import re
from collections.abc import Iterable
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from conformance.answers import SLOTS, Answer, NoAnswer, Reply, parse_reply
from conformance.cases.case import STORED_OUTPUTS, Case, Tier, require_unique
from conformance.cases.generated.recipe import Generator, Recipe, digest
from conformance.cases.scene import FileScene, MultiScene, Scene, SingleScene, read_only
from conformance.stored import read_stored
from matlab_eval.mat_file import EmptyStruct
from mpii_ref.arrays import Floats
from mpii_ref.errors import InputError
from mpii_ref.inputs import TASKS, Task
from mpii_ref.joints import COLUMNS

# A wheel carries the fixtures inside the package. A checkout has them at its top.
_PACKAGED = Path(__file__).parents[1] / "fixtures"
FIXTURES = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "fixtures"
FORMAT = "mpii-cases"
# A file has the lowest version that can hold its cases, so that older readers open as many as they can.
_IN_FULL, _WITH_RECIPES = 1, 2
_WIDTH = 110
_CLASSES = {"single": np.float32, "int16": np.int16, "int32": np.int32, "int64": np.int64, "uint8": np.uint8}
_FIELD_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,30}")
_NOT_FINITE = ("NaN", "Infinity", "-Infinity")

_Number = float | Literal["NaN", "Infinity", "-Infinity"]
_Points = dict[int, list[_Number]]
"""Joint id to x, y and, in a pose, score. An absent joint is left out."""


class _Person(msgspec.Struct, forbid_unknown_fields=True):
    head_box: tuple[_Number, _Number, _Number, _Number]
    gt: _Points
    pred: _Points = {}


class _Group(msgspec.Struct, forbid_unknown_fields=True):
    people: list[_Person]
    poses: list[_Points]


class _Files(msgspec.Struct, forbid_unknown_fields=True):
    annolist: list[dict[str, Any]]
    img_train: list[int]
    single_person: list[list[int]]
    pred: list[dict[str, Any]]
    groups: list[list[list[int]]] = []


class _Generated(msgspec.Struct, forbid_unknown_fields=True):
    generator: Generator
    seed: int
    size: int
    sha256: str


class _Case(msgspec.Struct, forbid_unknown_fields=True):
    id: str
    task: Task
    tier: Tier
    rules: tuple[str, ...]
    why: str
    source: Literal["toolkit", "reference"]
    expected: dict[str, Any]
    last_bit: tuple[Annotated[int, msgspec.Meta(ge=0, le=50)], ...] = ()
    people: list[_Person] | None = None
    groups: list[_Group] | None = None
    files: _Files | None = None
    generated: _Generated | None = None


class _CaseFile(msgspec.Struct):
    cases: list[_Case]


def read_cases(path: Path) -> list[Case]:
    stored = read_stored(path, FORMAT, _WITH_RECIPES, _CaseFile)
    cases = []
    for case in stored.cases:
        try:
            scene, expected = _scene(case), _expected(case.expected)
        except (ValueError, TypeError, OverflowError) as error:
            raise InputError(f"{path}: case {case.id}: {error}") from error
        cases.append(
            Case(case.id, case.tier, case.rules, case.why, scene, expected, case.last_bit, case.source)
        )
    return cases


def cases_text(cases: Iterable[Case]) -> str:
    trees = [_case_tree(case) for case in cases]
    version = _WITH_RECIPES if any("generated" in tree for tree in trees) else _IN_FULL
    return readable_json({"format": FORMAT, "version": version, "cases": trees})


def scene_text(scene: Scene | Recipe) -> str:
    """Equal for equal scenes."""
    return json.dumps(_to_plain(_scene_tree(scene)))


def _scene(case: _Case) -> Scene | Recipe:
    needed = "files" if case.tier == "file" else "people" if case.task == "single" else "groups"
    given = [name for name in ("people", "groups", "files", "generated") if getattr(case, name) is not None]
    if case.generated and len(given) == 1 and needed != "files":
        return Recipe(case.task, **msgspec.structs.asdict(case.generated))
    if given != [needed]:
        raise ValueError(f'task {case.task} in tier {case.tier} needs "{needed}", and no other scene')
    if files := case.files:
        annolist, pred = _from_plain(files.annolist), _from_plain(files.pred)
        return FileScene(case.task, annolist, files.img_train, files.single_person, pred, files.groups)
    if case.people is not None:
        pred = _array([person.pred for person in case.people], 2)
        return read_only(SingleScene(pred=pred, **_truth(case.people)))
    groups = [{**_truth(each.people), "pred": _array(each.poses, 3)} for each in case.groups or []]
    return read_only(MultiScene(groups))


def _truth(people: list[_Person]) -> dict[str, Floats]:
    boxes = np.array([person.head_box for person in people], dtype=np.float64).reshape(-1, 4)
    return {"gt": _array([person.gt for person in people], 2), "head_box": boxes}


def _array(bodies: list[_Points], width: int) -> Floats:
    if any(not 0 <= joint < 16 or len(point) != width for body in bodies for joint, point in body.items()):
        raise ValueError(f"each point must have an id from 0 to 15, and {width} numbers")
    absent = [math.nan] * width
    rows = [body.get(joint, absent) for body in bodies for joint in range(16)]
    return np.array(rows, dtype=np.float64).reshape(-1, 16, width)


def _expected(stored: dict[str, Any]) -> Reply:
    if "raises" in stored:
        return NoAnswer("crash", str(stored["raises"]))
    answer = parse_reply(stored)
    if isinstance(answer, NoAnswer):
        raise ValueError(answer.message)
    # An evaluator may return what it likes, but here a misspelt name would leave a value unchecked.
    if unknown := (stored.keys() - STORED_OUTPUTS) | (stored.get("columns", {}).keys() - COLUMNS):
        raise ValueError(f"no output is called {', '.join(sorted(unknown))}")
    return with_thresholds(answer)


def with_thresholds(answer: Answer) -> Answer:
    """The toolkit's Total at a threshold is that point of its curve."""
    for part in (answer.values, answer.reported):
        part[SLOTS["at"]] = part[SLOTS["curve"]]
    return answer


def _case_tree(case: Case) -> dict[str, Any]:
    about = {"id": case.id, "task": case.task, "tier": case.tier, "rules": case.rules, "why": case.why}
    answer = {"source": case.source, "expected": case.outputs}
    return about | _scene_tree(case.given) | answer | ({"last_bit": case.last_bit} if case.last_bit else {})


def _scene_tree(scene: Scene | Recipe) -> dict[str, Any]:
    if isinstance(scene, Recipe):
        stored = _Generated(scene.generator, scene.seed, scene.size, scene.sha256 or digest(scene.scene))
        return {"generated": msgspec.structs.asdict(stored)}
    if isinstance(scene, FileScene):
        return {"files": {name: getattr(scene, name) for name in _Files.__struct_fields__}}
    if isinstance(scene, MultiScene):
        return {"groups": [_group_tree(**group) for group in scene.groups]}
    people, poses = _group_tree(**vars(scene)).values()
    return {"people": [person | {"pred": pose} for person, pose in zip(people, poses, strict=True)]}


def _group_tree(gt: Floats, head_box: Floats, pred: Floats) -> dict[str, list[dict[str, Any]]]:
    people = zip(head_box.tolist(), map(_points_tree, gt), strict=True)
    poses = list(map(_points_tree, pred))
    return {"people": [{"head_box": box, "gt": body} for box, body in people], "poses": poses}


def _points_tree(body: Floats) -> dict[str, list[float]]:
    return {str(joint): point.tolist() for joint, point in enumerate(body) if not np.isnan(point).all()}


def _to_plain(value: Any) -> Any:
    """Say in strict JSON what MATLAB tells apart: a number's class, NaN, infinities and an empty struct."""
    if isinstance(value, dict):
        return {key: _to_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_to_plain(item) for item in value]
    if isinstance(value, EmptyStruct):
        return {"empty struct": list(value.fields)}
    for name, kind in _CLASSES.items():
        if isinstance(value, kind):
            return {"class": name, "value": _to_plain(np.asarray(value).item())}
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def _from_plain(value: Any) -> Any:
    if isinstance(value, list):
        items = [_from_plain(item) for item in value]
        if not any(all(isinstance(item, kind) for item in items) for kind in (dict, Real)):
            raise ValueError(f"a list holds either structs or numbers, not {json.dumps(value)[:60]}")
        return items
    if not isinstance(value, dict):
        return float(value) if value in _NOT_FINITE else value
    if "empty struct" in value:
        return EmptyStruct(tuple(map(_field_name, value["empty struct"])))
    if value.keys() == {"class", "value"}:
        if value["class"] not in _CLASSES:
            raise ValueError(f"a class is one of {', '.join(_CLASSES)}, not {value['class']!r}")
        return _CLASSES[value["class"]](_from_plain(value["value"]))
    return {_field_name(key): _from_plain(item) for key, item in value.items()}


def _field_name(name: str) -> str:
    if not _FIELD_NAME.fullmatch(name):
        raise ValueError(f"{name!r} cannot name a field in a MAT file")
    return name


def readable_json(tree: Any) -> str:
    """One line for whatever is short, and for each body and each list of numbers."""
    return _layout(_to_plain(tree), "") + "\n"


def _layout(value: Any, indent: str) -> str:
    line = json.dumps(value, allow_nan=False)
    if not isinstance(value, dict | list) or len(indent + line) <= _WIDTH or _is_row(value):
        return line
    inner = indent + " "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _layout(item, inner) for item in value) + f"\n{indent}]"
    fields = (f"{inner}{json.dumps(key)}: {_layout(item, inner)}" for key, item in value.items())
    return "{\n" + ",\n".join(fields) + f"\n{indent}}}"


def _is_row(value: dict[str, Any] | list[Any]) -> bool:
    if isinstance(value, dict):
        return all(map(str.isdigit, value))
    return not any(isinstance(item, dict | list) for item in value)


@cache
def recorded_cases(task: Task) -> tuple[Case, ...]:
    return tuple(cases_in(FIXTURES, task))


def cases_in(folder: Path, task: Task | Literal["*"] = "*") -> list[Case]:
    """The cases of a folder that is laid out as the fixtures are."""
    cases = [case for path in sorted(folder.glob(f"{task}/*.json")) for case in read_cases(path)]
    require_unique((case.id for case in cases), "cases")
    return cases


def benchmark_case(task: Task) -> Case:
    """The realistic scene of the validation set's size."""
    return next(case for case in recorded_cases(task) if case.id == f"{task}/benchmark/validation")


def case_named(case_id: str) -> Case:
    if case := next((case for case in all_recorded_cases() if case.id == case_id), None):
        return case
    raise InputError(f"no case has the id {case_id!r}. load_cases() lists them all.")


def all_recorded_cases() -> list[Case]:
    return [case for task in TASKS for case in recorded_cases(task)]
