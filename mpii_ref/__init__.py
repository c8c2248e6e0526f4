"""A clean-room reference for the MPII Human Pose metrics.

Arrays are float64 in MPII's 16-joint order, NaN means absent, and results are in percent.
The names in `__all__` are the public interface.
"""

from mpii_ref._ap import APResult, average_precision
from mpii_ref._errors import InputError
from mpii_ref._geometry import head_size
from mpii_ref._pckh import PCKhResult, pckh
from mpii_ref._version import __version__

__all__ = ["APResult", "InputError", "PCKhResult", "__version__", "average_precision", "head_size", "pckh"]
