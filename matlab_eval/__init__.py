"""The oracle: the real evalMPII toolkit, run in GNU Octave. `__all__` is the public interface."""

from matlab_eval._files import OfficialFiles
from matlab_eval._oracle import Oracle
from matlab_eval._results import ToolkitFailure, ToolkitResult

__all__ = ["OfficialFiles", "Oracle", "ToolkitFailure", "ToolkitResult"]
