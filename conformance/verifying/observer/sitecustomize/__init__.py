"""Python imports this at its start, because `mpii verify` put its folder first on PYTHONPATH.

The modules here run in the user's interpreter. They need Python 3.6 and its standard library, and they only
record. This one must also load in Python 2, which then runs unobserved.
"""

import os
import sys

_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

if sys.version_info >= (3, 6) and os.path.isdir(os.environ.get("MPII_RECORD", "")):
    from .tracing import start

    start(os.environ["MPII_RECORD"])

sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _FOLDER]
_this = sys.modules.pop(__name__)
try:
    __import__(__name__)  # The user's own, which this one hid.
except ImportError:
    sys.modules[__name__] = _this
