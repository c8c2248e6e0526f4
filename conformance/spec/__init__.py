"""The toolkit's rules, and its quirks: where it departs from the papers, or decides what they leave open."""

from conformance.spec.entries import DeviationEntry, QuirkEntry, RuleEntry, Witness, look_up, quirk_entry
from conformance.spec.quirks import QUIRKS
from conformance.spec.rules import RULES
from conformance.spec.searching import search
from conformance.spec.text import both_values, cost_text, describe, listing
