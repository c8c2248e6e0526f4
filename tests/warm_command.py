"""The `mpii` command, without the half second that it takes to start.

A server imports everything and loads the cases once. Each run is a fork of it, so it is still a process of
its own, with its own folder, environment, streams and exit status.
"""

import json
import os
import pkgutil
import runpy
import signal
import subprocess
import sys
import threading
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

TIMEOUT = 600


def _read_at_start(environment):
    prefixes = ("PYTHON", "LC_", "LANG", "OPENBLAS", "OMP")
    return {name: value for name, value in environment.items() if name.startswith(prefixes)}


class WarmCommand:
    def __init__(self):
        self._started_with, self._idle = _read_at_start(os.environ), threading.Lock()
        self._server = subprocess.Popen(
            [sys.executable, "-m", __name__],
            cwd=Path(__file__).parents[1],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __call__(self, *arguments, cwd=None, env=None):
        arguments = list(map(str, arguments))
        environment = os.environ | {name: str(value) for name, value in (env or {}).items()}
        # A fork cannot take new start-up settings, and the server runs one command at a time.
        if _read_at_start(environment) == self._started_with and self._idle.acquire(blocking=False):
            try:
                return self._forked(arguments, str(Path(cwd or ".").resolve()), environment)
            finally:
                self._idle.release()
        command = [sys.executable, "-m", "conformance", *arguments]
        return subprocess.run(
            command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", timeout=TIMEOUT
        )

    def _forked(self, arguments, cwd, environment):
        with TemporaryDirectory() as folder:
            outputs = [f"{folder}/out", f"{folder}/err"]
            print(json.dumps([arguments, cwd, environment, outputs]), file=self._server.stdin, flush=True)
            status = int(self._server.stdout.readline())
            printed = (Path(each).read_text(encoding="utf-8") for each in outputs)
            return subprocess.CompletedProcess(arguments, status, *printed)

    def close(self):
        self._server.communicate()


def _serve():
    import conformance.cli

    for module in pkgutil.iter_modules(conformance.cli.__path__, "conformance.cli."):
        import_module(module.name)
    for name in ("conformance.api", "scipy.io", "h5py", "hypothesis.strategies", "jinja2"):
        import_module(name)
    conformance.load_cases()
    for request in sys.stdin:
        if not (child := os.fork()):
            _become_the_command(*json.loads(request))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


def _become_the_command(arguments, cwd, environment, outputs):
    for descriptor, path in enumerate([os.devnull, *outputs]):
        with Path(path).open("a" if descriptor else "r") as file:
            os.dup2(file.fileno(), descriptor)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[0], sys.argv[1:] = cwd, arguments
    signal.alarm(TIMEOUT)
    runpy.run_module("conformance", run_name="__main__")
    sys.exit()


if __name__ == "__main__":
    _serve()
