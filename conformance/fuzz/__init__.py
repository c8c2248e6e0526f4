"""Generated scenes, and the search among them for one on which an evaluator is wrong."""

from conformance.fuzz.search import Search
