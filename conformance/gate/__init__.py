"""The regression gate: a baseline pins each known failure and its wrong value."""

from conformance.gate.baseline import Gatekeeper
from conformance.gate.changes import Gate
