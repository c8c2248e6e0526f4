"""Whether a printed number is the official one.

`launch` runs a command with the `observer` in it, which leaves a `record`. `timeline` finds the printed rows
in that, and `scorings` the predictions. `choice` pairs them, and `judge` gives each row its verdict.
"""

from conformance.verifying.model import Verification, exit_status
from conformance.verifying.report import show
from conformance.verifying.request import subject_text, verify
