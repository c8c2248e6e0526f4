"""The oracle: the real evalMPII toolkit, run in GNU Octave. `__all__` is the public interface."""

from matlab_eval.files import OfficialFiles
from matlab_eval.oracle import Oracle, ToolkitFailure, ToolkitResult

__all__ = ["OfficialFiles", "Oracle", "ToolkitFailure", "ToolkitResult"]
