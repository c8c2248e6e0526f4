"""The regression gate: a baseline pins each known failure and its wrong value."""

from conformance.gate.changes import Gate
from conformance.gate.keeper import Gatekeeper
