"""Measuring one call, and showing the result."""

import subprocess
import sys
import time

MPII = [sys.executable, "-m", "conformance"]
# A small process in between, because a child's peak counts the memory of the process that started it.
_PEAK_OF_COMMAND = """
import resource, subprocess, sys
assert subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode in (0, 1)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def peak_of_command(*arguments):
    """The resident bytes of the largest process of `mpii ARGUMENTS`."""
    return int(subprocess.check_output([sys.executable, "-c", _PEAK_OF_COMMAND, *MPII, *arguments]))


def timed(work, *arguments):
    """The seconds that a call takes, and its result."""
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def against(ours, peer):
    return " against ".join(
        f"{each:.3g} s" if each >= 1 else f"{1000 * each:.3g} ms" for each in (ours, peer)
    )
