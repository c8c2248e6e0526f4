"""A decoder that does what its file says, for the tests of the child process."""

import os
import signal

from mpii_ref.io import isolation


def decode(source, monitor):
    monitor.send(os.getpid())
    order = source.read()
    if order == b"wait briefly":
        isolation._SLOWDOWN = 0.01
        monitor.admit(0)
    if order.startswith(b"wait"):
        signal.pause()
    if order == b"crash":
        os.kill(os.getpid(), signal.SIGSEGV)
    return {}["a bug"]
