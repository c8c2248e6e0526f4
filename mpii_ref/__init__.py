"""A clean-room reference for the MPII Human Pose metrics.

Arrays are float64 in MPII's 16-joint order, NaN means absent, and results are in percent.
The names in `__all__` are the public interface.
"""

from mpii_ref.errors import InputError, InputWarning
from mpii_ref.geometry import head_size
from mpii_ref.inputs import Groups, People
from mpii_ref.io import GroundTruth, read_groups, read_people, read_truth
from mpii_ref.meters import APMeter, PCKhMeter
from mpii_ref.multi import APResult, average_precision
from mpii_ref.papers import PCPResult, pck_box, pck_torso, pckh_segment, pcp, pcpm
from mpii_ref.single import PCKhResult, pckh
from mpii_ref.version import __version__

__all__ = [
    "APMeter",
    "APResult",
    "GroundTruth",
    "Groups",
    "InputError",
    "InputWarning",
    "PCKhMeter",
    "PCKhResult",
    "PCPResult",
    "People",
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
    "read_truth",
]
