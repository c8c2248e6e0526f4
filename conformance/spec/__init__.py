"""The toolkit's rules, and its quirks: where it departs from the papers, or decides what they leave open."""

from conformance.spec.entries import Comparison, DeviationEntry, Entry, QuirkEntry, RuleEntry, look_up
from conformance.spec.quirks import QUIRKS
from conformance.spec.rules import RULES
from conformance.spec.searching import TEXTS, search
