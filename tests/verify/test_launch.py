"""The command behaves as it does alone."""

import json
import os
import pty
import signal
import subprocess
import sys

import pytest

VERIFY = [sys.executable, "-m", "conformance", "verify"]


def start(script, *options, **how):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([*VERIFY, *options, "--", sys.executable, "-c", script], **pipes | how)


def test_input_output_files_and_the_users_own_sitecustomize(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text("MINE = 7")
    script = (
        "import sys, sitecustomize\n"
        "sys.stdout.buffer.write(sys.stdin.buffer.read())\n"
        "print(sitecustomize.MINE, sys.gettrace(), 'numpy' in sys.modules, sys.path, file=sys.stderr)\n"
        "open('made.txt', 'w').write('x')\n"
        "open('absent-1.5.json')"
    )
    given = b"\xff\x00 half a line\r\nPCKh: 88.4\n" * 9000
    how = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": "site", "PYTHONDONTWRITEBYTECODE": "1"}}
    alone = subprocess.run([sys.executable, "-c", script], input=given, capture_output=True, **how)
    (tmp_path / "made.txt").unlink()
    process = start(script, **how)
    output, errors = process.communicate(given)
    assert (process.returncode, output) == (2, alone.stdout)
    assert errors == alone.stderr + b"error: the command failed with exit status 1, so there is no verdict.\n"
    assert sorted(each.name for each in tmp_path.iterdir()) == ["made.txt", "site"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_reaches_the_command(tmp_path, number):
    script = (
        "import signal, sys, time\n"
        f"signal.signal({number.value}, lambda *_: sys.exit('saved a checkpoint'))\n"
        "print('ready', flush=True); time.sleep(60)"
    )
    process = start(script, cwd=tmp_path, start_new_session=True)
    assert process.stdout.readline() == b"ready\n"
    process.send_signal(number)
    assert process.communicate()[1].startswith(b"saved a checkpoint\n")
    assert process.returncode == 2


@pytest.mark.skipif(not hasattr(signal, "SIGRTMIN"), reason="This system has no real-time signals.")
def test_a_command_that_dies_of_a_signal_without_a_name(tmp_path):
    number = signal.SIGRTMIN + 1
    process = start(f"import os; os.kill(os.getpid(), {number})", cwd=tmp_path)
    assert process.communicate()[1].startswith(f"error: the command failed with signal {number} (".encode())
    assert process.returncode == 2


def test_a_terminal_stays_a_terminal(tmp_path):
    ours, theirs = pty.openpty()
    script = "import sys; print(sys.stdout.isatty(), sys.stderr.isatty())"
    start(script, cwd=tmp_path, stdout=theirs, env=os.environ | {"TMPDIR": str(tmp_path)}).communicate()
    assert os.read(ours, 100) == b"True False\r\n"


def test_with_json_the_commands_output_goes_to_standard_error(tmp_path):
    process = start("print('PCKh: 88.4')", "--json", cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)})
    output, errors = process.communicate()
    (row,) = json.loads(output)
    assert errors.startswith(b"PCKh: 88.4\n")
    assert (process.returncode, row["evidence"], row["outputs"]["total"]["status"]) == (2, "run", "unknown")
