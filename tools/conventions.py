"""What `mpii score --as NAME` knows of a built-in evaluator that is absent, taken from a real check."""

import msgspec

from conformance.answers import Answer, key_names
from conformance.cases.figures import figure
from conformance.checking import check_cases
from conformance.evaluators import Evaluator
from conformance.scoring.conventions import Stored
from conformance.selection import Selection
from tools.drafts.scenes import each_alone, people


def checked_convention(evaluator: Evaluator) -> Stored | None:
    """None unless its deviations reproduce every answer, since only then can they predict one."""
    identity = evaluator.identity
    (task,) = identity.tasks
    check = check_cases(evaluator, Selection().cases_for(identity))
    ordinary = figure(), figure()
    (answer,) = evaluator.ask([people(*ordinary) if task == "single" else each_alone(*ordinary)])
    if not check.explained or not isinstance(answer, Answer):
        return None
    confirmed = [each.concrete for each in check.findings if each.confirmed]
    deviations = dict(sorted((each.deviation.id, each.value) for each in confirmed))
    return Stored(identity.version, task, identity.decimals, key_names(answer.reported), deviations)


def conventions_text(conventions: dict[str, Stored]) -> str:
    return (
        msgspec.json.format(msgspec.json.encode(dict(sorted(conventions.items()))), indent=1).decode() + "\n"
    )
