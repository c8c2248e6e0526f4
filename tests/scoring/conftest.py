import json
import os
import signal
import sys
from dataclasses import dataclass

import pytest

from conformance.cli import main
from tests.scoring import files
from tests.scoring import twin as twins


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def cache(request, tmp_path_factory, monkeypatch):
    # Live tests find the toolkit in the user's cache, and read only files too small to be cached.
    if not request.node.get_closest_marker("live"):
        monkeypatch.setenv("MPII_CACHE", str(tmp_path_factory.getbasetemp() / "scoring-cache"))


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """The command, in this process for speed, with the test's folder as the working one."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["mpii", *map(str, arguments)])
        handler = signal.getsignal(signal.SIGTERM)
        with pytest.raises(SystemExit) as stop:
            main()
        signal.signal(signal.SIGTERM, handler)
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def score(run):
    """The JSON objects of a successful `mpii score`, whose warnings must also be on standard error."""

    def score(*arguments):
        outcome = run("score", *arguments, "--json")
        assert outcome.status == 0, outcome.err
        results = json.loads(outcome.out, parse_constant=pytest.fail)
        for result in results:
            assert all(warning["message"] in outcome.err for warning in result["warnings"])
            result["codes"] = [warning["code"] for warning in result["warnings"]]
        return results

    return score


@pytest.fixture
def refusal(run):
    """The one line with which a command exits 2."""

    def refusal(*arguments):
        outcome = run(*arguments)
        assert (outcome.status, outcome.out) == (2, "")
        (line,) = outcome.err.splitlines()
        return line

    return refusal


@pytest.fixture
def gt(tmp_path):
    return files.release(tmp_path / "gt.mat")


@pytest.fixture
def pred(tmp_path):
    return files.npy(tmp_path / "pred.npy", files.PRED)


@pytest.fixture(scope="session")
def twin(tmp_path_factory, pytestconfig):
    data = os.environ.get("MPII_DATA")
    return twins.build(
        tmp_path_factory.mktemp("twin"), pytestconfig.invocation_params.dir / data if data else None
    )
