"""Whatever an evaluator does, the run goes on, and nothing of it is left behind."""

import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from conformance.answers import NoAnswer
from conformance.evaluators import remote
from conformance.evaluators.interface import Launch
from conformance.evaluators.opening import open_command, open_evaluator
from conformance.evaluators.protocol import MAX_MESSAGE
from tests.evaluators.scenes import people, values


def run_with(write, statement, timeout=30):
    """The reply to a case that runs `statement`, between two cases that must be answered."""
    source = f"""
        import ctypes, os, signal, subprocess, sys, time
        print('{{"protocol": 1, "error": "only printed"}}')
        def single(gt, pred, head_box):
            if len(gt) == 2:
                {statement}
            return len(gt)
    """
    write("mine.py", source)
    with open_evaluator("mine.py:single", Launch(timeout=timeout)) as evaluator:
        before, reply, after = evaluator.ask([people(1), people(2), people(3)])
    assert (values(before), values(after)) == ({"total": 1}, {"total": 3})
    return reply


@pytest.mark.parametrize(
    "statement",
    [
        """print('{"id": 2, "result": 9}'); os.write(1, b'\\xff' * 10**6); os.write(2, b'\\n' * 10**6)""",
        "c = ctypes.CDLL(None); c.printf(b'from C'); c.fflush(None)",
        "assert sys.stdin.read() == ''; subprocess.run('cat')",
    ],
)
def test_printing_and_reading_do_no_harm(write, statement):
    assert values(run_with(write, statement)) == {"total": 2}


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero (mine.py, line 6)"),
        ("input()", "EOFError"),
        ("sys.exit(4)", "SystemExit: 4"),
        ("raise ValueError('\\x1b[2J\\ud800' + 'x' * 10**6)", r"ValueError: \x1b[2J\ud800x"),
        ("print('out of luck'); os._exit(4)", "exited with status 4; its last output: out of luck"),
        ("os.kill(os.getpid(), signal.SIGSEGV)", "killed by signal 11"),
        ("os.fork() or time.sleep(600); os._exit(5)", "exited with status 5"),
        ("while True: os.write(1, b'y' * 65536)", "flooded its output"),
        ("while True: os.write(2, b'y\\n' * 65536)", "flooded its output"),
    ],
)
def test_a_crash_costs_one_case(write, statement, message):
    reply = run_with(write, statement)
    assert reply.outcome == "crash"
    assert message in reply.message
    assert len(reply.message) <= MAX_MESSAGE


def test_a_hang_costs_one_case(write):
    reply = run_with(write, "signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(600)", timeout=1.5)
    assert reply == NoAnswer("timeout", "gave no answer in 1.5 s (--timeout allows more)")


@pytest.mark.parametrize(("statement", "outcome"), [("time.sleep(600)", "timeout"), ("os._exit(1)", "crash")])
def test_one_that_never_replies_is_given_up(program, monkeypatch, statement, outcome):
    monkeypatch.setitem(remote.PATIENCE, "crash", 3)
    with open_command(program(statement), Launch(timeout=0.2 if outcome == "timeout" else 30)) as evaluator:
        replies = list(evaluator.ask([people()] * 300))
    assert [reply.outcome for reply in replies] == [outcome] * 300
    assert ["gave up after 3 cases in a row" in reply.message for reply in replies[2:4]] == [False, True]


def test_one_that_has_replied_outlasts_a_run_of_crashes(program, monkeypatch):
    monkeypatch.setitem(remote.PATIENCE, "crash", 1)
    with open_command(program("reply(1) if request['gt'] else os._exit(1)"), Launch()) as evaluator:
        *_, last = evaluator.ask([people(), *[people(0)] * 3] * 2 + [people()])
    assert values(last) == {"total": 1}


def test_one_that_cannot_restart_says_so(program):
    with open_command(program("os._exit(1)"), Launch()) as evaluator:
        Path("program.py").unlink()
        _, second, third = evaluator.ask([people()] * 3)
    assert "did not start again" in second.message
    assert third == second


def test_one_that_stops_reading_cannot_block_a_large_request(program):
    with open_command(program("reply(1); time.sleep(600)"), Launch(timeout=1.5)) as evaluator:
        _, reply = evaluator.ask([people(), people(400)])
    assert reply.outcome == "timeout"


def is_running(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


HANGER = """
    import subprocess, tempfile, time
    def single(gt, pred, head_box):
        tempfile.mkdtemp()
        subprocess.Popen(['sleep', '600'])
        time.sleep(600)
"""
CHECK = """
    import signal, sys, numpy as np
    from conformance.evaluators import Launch, open_evaluator
    from conformance.cases import SingleScene
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with open_evaluator("mine.py:single", Launch()) as evaluator:
        list(evaluator.ask([SingleScene(*np.zeros((3, 0)))]))
"""


@pytest.mark.parametrize(
    ("ending", "on_import"),
    [(signal.SIGINT, False), (signal.SIGINT, True), (signal.SIGTERM, False), (signal.SIGKILL, False)],
)
def test_an_interrupt_leaves_no_process_and_no_folder(write, tmp_path, ending, on_import):
    write("mine.py", HANGER + "\n    single(0, 0, 0)" * on_import)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [sys.executable, write("check.py", CHECK)]
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(scratch)}) as check:
        descendants = partial(psutil.Process(check.pid).children, recursive=True)
        wait_until(lambda: len(descendants()) == 2 or check.poll() is not None)
        pids = [each.pid for each in descendants()]
        assert len(pids) == 2
        assert all(map(is_running, pids))
        check.send_signal(ending)
    wait_until(lambda: not any(map(is_running, pids)))
    # Nothing can tidy up after SIGKILL.
    assert len(list(scratch.iterdir())) == (ending == signal.SIGKILL)
