"""Generated scenes, and the search among them for one on which an evaluator is wrong."""

from conformance.fuzz.search import Bound
from conformance.fuzz.session import Fuzzing, unused_name
