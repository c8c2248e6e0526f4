"""The share of slow tests that runs, skips for what a machine lacks, and a closing summary of them."""

import os
from collections import Counter
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from conformance.evaluators import confinement
from tests import slow_share
from tests.warm_command import WarmCommand
from tools.optional import why_no_mmeval

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@cache
def why_not_live():
    from matlab_eval.status import missing_parts

    return "; ".join(missing_parts())


def pytest_report_header():
    return f"slow tests: {slow_share.settings()}"


def pytest_configure():
    if not confinement.can_confine():  # The tests' own evaluators are harmless.
        os.environ[confinement.SWITCH] = "1"
    try:
        slow_share.share()
    except ValueError as error:
        raise pytest.UsageError(error) from None


def pytest_runtest_setup(item):
    slow = item.get_closest_marker("slow")
    if slow and not slow_share.is_drawn(item.nodeid, **slow.kwargs):
        pytest.skip(f"slow, and not drawn with {slow_share.settings()}. MPII_SLOW=1 runs them all")
    if item.get_closest_marker("data") and not os.environ.get("MPII_DATA"):
        pytest.skip("no real data: set MPII_DATA to the folder of MPII files")
    if item.get_closest_marker("mmeval") and why_no_mmeval():
        pytest.skip(why_no_mmeval())
    if item.get_closest_marker("live") and why_not_live():
        pytest.skip(f"no live toolkit: {why_not_live()}")


def pytest_terminal_summary(terminalreporter):
    skips = Counter(report.longrepr[2] for report in terminalreporter.stats.get("skipped", []))
    for reason, count in skips.most_common():
        terminalreporter.write_line(f"skipped {count}: {reason.removeprefix('Skipped: ')}")


@pytest.fixture(scope="session")
def data():
    """The folder of real files. Mark the test `data`."""
    return Path(os.environ["MPII_DATA"]).resolve()


@pytest.fixture(scope="session")
def mpii():
    """Run the command in a process of its own: `mpii(*arguments, cwd=None, env=None)`."""
    with closing(WarmCommand()) as command:
        yield command
