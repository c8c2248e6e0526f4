"""Finds the MPII scorers of a checkout by reading its source. Nothing is run."""

from conformance.evaluators.discovery.candidates import Candidate
from conformance.evaluators.discovery.python_files import has_own_arguments
from conformance.evaluators.discovery.search import Found, find
from conformance.evaluators.discovery.usage import may_be_published

__all__ = ["Candidate", "Found", "find", "has_own_arguments", "may_be_published"]
