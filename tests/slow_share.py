"""Which slow tests a run takes: a share of them, drawn anew for each commit, so that all get their turn."""

import os
import random
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path

DEFAULT_SHARE = "0.05"


def share():
    given = os.environ.get("MPII_SLOW") or DEFAULT_SHARE
    with suppress(ValueError):
        if 0 <= float(given) <= 1:
            return float(given)
    raise ValueError(f"MPII_SLOW is the share of slow tests to run, from 0 to 1, not {given!r}")


def seed():
    return os.environ.get("MPII_SEED") or _commit()


@cache
def _commit():
    try:
        command = ["git", "rev-parse", "HEAD"]
        return subprocess.check_output(command, cwd=Path(__file__).parent, stderr=subprocess.DEVNULL)[
            :8
        ].decode()
    except (OSError, subprocess.CalledProcessError):
        return "0"


def is_drawn(test_id, weight=1):
    """Each test is drawn on its own, so a seed picks it whatever else was selected."""
    return share() == 1 or random.Random(f"{seed()} {test_id}").random() < weight * share()


def settings():
    return f"MPII_SLOW={share():g} MPII_SEED={seed()}"
