"""Two oddities at once, where each alone would hide how an evaluator averages."""

from collections.abc import Iterator

from conformance.cases.case import Draft
from conformance.cases.figures import figure, group
from conformance.cases.scene import MultiScene
from tools.drafts.scenes import but, core, edge, people


def drafts() -> Iterator[Draft]:
    yield edge(
        "combination/zero-head-partly-annotated",
        "S4 S6",
        "An evaluator that drops the zero-size head may still weigh the joints by that person's annotations.",
        people(figure(miss=[0, 1, 10]), figure(miss=[0]), figure(unannotated=but(0, 1), head=(0, 0, 0, 0))),
    )
    for name, joints in {"one-wrist": [10], "both-knees": [1, 4], "neck": [8], "head": [8, 9]}.items():
        person = figure(miss=[0], unannotated=joints)
        yield core(
            f"combination/nobody-has-{name}",
            "C6 M8 M9",
            "Joints that are predicted but never annotated have AP NaN, "
            "which reaches their column and Total.",
            MultiScene([group([person], person.pose(0.75)), group([person], person.pose(0.5))]),
        )
