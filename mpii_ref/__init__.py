"""A clean-room reference for the MPII Human Pose metrics.

Arrays are float64 in MPII's 16-joint order, NaN means absent, and results are in percent.
The names in `__all__` are the public interface.
"""

from mpii_ref._ap import APResult, average_precision
from mpii_ref._errors import InputError
from mpii_ref._geometry import head_size
from mpii_ref._pck import pck_box, pck_torso, pckh_segment
from mpii_ref._pckh import PCKhResult, pckh
from mpii_ref._pcp import PCPResult, pcp, pcpm
from mpii_ref._readers import InputWarning, read_groups, read_people
from mpii_ref._version import __version__

__all__ = [
    "APResult",
    "InputError",
    "InputWarning",
    "PCKhResult",
    "PCPResult",
    "__version__",
    "average_precision",
    "head_size",
    "pck_box",
    "pck_torso",
    "pckh",
    "pckh_segment",
    "pcp",
    "pcpm",
    "read_groups",
    "read_people",
]
