"""What a deviation is, and how a set of them alters the pipeline."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from conformance.deviations.pipeline import Pipeline, Stage, Step, reference_pipeline
from mpii_ref.arrays import Floats
from mpii_ref.inputs import TASKS, Task

SINGLE: tuple[Task, ...] = ("single",)
MULTI: tuple[Task, ...] = ("multi",)
_IN_MULTI = {"S1": "M1", "S5": "M8", "S6": "M9", "S9": "M10", "S11": "M11"}


@dataclass(frozen=True)
class Parameter:
    example: Any
    """A value seen in the wild, for the stored costs and for tests."""


@dataclass(frozen=True)
class Radius(Parameter):
    """A number between `low` and `high` with which every result rises."""

    low: float
    high: float


@dataclass(frozen=True)
class Choice(Parameter):
    """One of a few customary values."""

    values: tuple[Any, ...]


@dataclass(frozen=True)
class Count(Parameter):
    """A whole number, such as a batch size or a limit."""

    size: Callable[[Any], int] | None
    """Measures `People` or `Groups`, which show it only if they are larger. None if any may show it."""


class Joints(Parameter):
    """Some of the 16 joint ids."""


class Offset(Parameter):
    """Pixels added to x and y."""


class Permutation(Parameter):
    """For each annotated joint, the predicted joint that it is compared with."""


class Decimals(Parameter):
    """Decimals to which every reported number is rounded."""


@dataclass(frozen=True, eq=False)
class Deviation:
    """One departure from the toolkit: a stage of the pipeline, replaced by `instead` or wrapped by `then`."""

    id: str
    says: str
    """One plain sentence. {} stands for the parameter."""
    fix: str
    stage: Stage[Any]
    _: KW_ONLY
    tasks: tuple[Task, ...] = ()
    """By default, every task that has the stage."""
    rule: str = ""
    """The rule that it breaks. By default, that of the stage."""
    instead: Callable[..., Any] | None = None
    """Takes the run, then the parameter if there is one."""
    then: Callable[..., Any] | None = None
    """Takes the stage's result and the run, then the parameter if there is one."""
    also: Mapping[Stage[Any], Callable[..., Any]] = field(default_factory=dict)
    """Further stages that it replaces, each as `instead` does."""
    parameter: Parameter | None = None
    rare_input: str = ""
    """If it shows only on input that real files seldom hold: that input. {} stands for the parameter."""
    between: tuple[Callable[..., Any], Callable[..., Any]] | None = None
    """For a family of behaviours, of which `instead` is one: the steps that give its lowest and highest."""
    margin: Callable[[Any], float] | None = None
    """For a family of roundings, of which `then` is one: how far a value may move, given the parameter."""
    raises_on: Callable[[Any], bool] | None = None
    """For a crash: whether it strikes these `People` or `Groups`."""

    def __post_init__(self) -> None:
        having = tuple(task for task in TASKS if self.stage in reference_pipeline(task))
        object.__setattr__(self, "tasks", self.tasks or having or TASKS)
        for task in self.tasks:
            if task not in having:
                raise ValueError(f"{self.id}: its stage is not one of the {task}-person task, such as Run.gt")
        object.__setattr__(self, "rule", self.rule or self.stage.rule)
        if sum(each is not None for each in (self.instead, self.then, self.raises_on)) != 1:
            raise ValueError(f"{self.id}: give exactly one of instead, then and raises_on")

    @cached_property
    def replaced(self) -> set[Stage[Any]]:
        return {*self.also, self.stage} if self.instead else set(self.also)

    @property
    def loose(self) -> bool:
        return bool(self.between or self.margin)

    def rule_in(self, task: Task) -> str:
        """A deviation of both tasks may be filed under a single-person rule, which has a counterpart."""
        return _IN_MULTI.get(self.rule, self.rule) if task == "multi" else self.rule

    def example(self) -> "ConcreteDeviation":
        return ConcreteDeviation(self, self.parameter.example if self.parameter else None)


class ConcreteDeviation(NamedTuple):
    """A deviation with the value of its parameter."""

    deviation: Deviation
    value: Any = None

    @property
    def sentence(self) -> str:
        return self.deviation.says.format(self.value)

    def step(self, function: Callable[..., Any], wrapped: Step | None = None) -> Step:
        """One of the deviation's functions as a step: `instead`, or `then` with the step that it wraps."""
        extra = (self.value,) if self.deviation.parameter else ()
        if wrapped:
            return lambda run: function(wrapped(run), run, *extra)
        return lambda run: function(run, *extra)


def conflict(first: Deviation, second: Deviation) -> bool:
    """Two deviations cannot both replace one stage."""
    return first is second or not first.replaced.isdisjoint(second.replaced)


def altered(pipeline: Pipeline, deviations: Sequence[ConcreteDeviation]) -> Pipeline:
    """Replacements come first, and then the wrappers, in the order given."""
    pipeline = dict(pipeline)
    for each in deviations:
        for stage, instead in {each.deviation.stage: each.deviation.instead, **each.deviation.also}.items():
            if instead and stage in pipeline:
                pipeline[stage] = each.step(instead)
    for each in deviations:
        if each.deviation.then and (stage := each.deviation.stage) in pipeline:
            pipeline[stage] = each.step(each.deviation.then, pipeline[stage])
    return pipeline


def changing(
    stage: Stage[Floats], id_: str, says: str, change: Callable[..., Floats], fix: str, **more: Any
) -> Deviation:
    """A deviation that needs nothing but the stage's result, and the parameter if there is one."""
    return Deviation(id_, says, fix, stage, then=lambda result, run, *value: change(result, *value), **more)
