"""How a function, a program or a third party's code becomes something that answers."""

from conformance.evaluators.builtin import BUILTINS
from conformance.evaluators.checkouts import Declined, checkout_version
from conformance.evaluators.fixes import MENDABLE, edits_for, source_lines
from conformance.evaluators.interface import Evaluator, Identity, Launch
from conformance.evaluators.official import reference_reply
from conformance.evaluators.opening import BUILTIN_NAMES, dry_run, is_builtin, open_command, open_evaluator
from conformance.evaluators.remote import NOT_RUN
