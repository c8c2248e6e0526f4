"""Measuring one call, and showing the result."""

import time


def timed(work, *arguments):
    """The seconds that a call takes, and its result."""
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def against(ours, peer):
    return " against ".join(
        f"{each:.3g} s" if each >= 1 else f"{1000 * each:.3g} ms" for each in (ours, peer)
    )
