"""The child process in which oct2py lives. It runs by path, in the oracle's scratch folder.

Importing oct2py starts an Octave, changes the environment and makes temporary folders, and its timeout
cannot end a long built-in call. In a process of its own, all that goes away with the process.

It runs the cases "FIRST LAST" for each such line on standard input, and ends Octave when that closes,
so that not even a killed parent leaves one behind.
"""

import contextlib
import os
import queue
import signal
import sys
import threading
from pathlib import Path
from typing import Any


def main() -> None:
    import oct2py

    if not hasattr(oct2py, "octave"):  # The import prints why, and succeeds.
        sys.exit("oct2py could not open a session.")
    root, session = Path.cwd(), oct2py.octave
    octave_pid = int(session.feval("getpid"))
    batches: queue.Queue[list[int]] = queue.Queue()
    threading.Thread(target=run_batches, args=(session, root, octave_pid, batches), daemon=True).start()
    for line in sys.stdin:
        batches.put([int(index) for index in line.split()])
    leave(octave_pid)


def run_batches(session: Any, root: Path, octave_pid: int, batches: "queue.Queue[list[int]]") -> None:
    session.restart = lambda: leave(octave_pid)  # oct2py would go on with a new Octave that has no path.
    try:
        session.eval("addpath(fullfile(pwd, 'octave')); mpii_start(pwd); mpii_root = pwd;")
        (root / "starting").write_text(session.feval("version"), encoding="utf-8")
        (root / "starting").replace(root / "ready")
        while True:
            first, last = batches.get()
            session.eval(f"mpii_run(mpii_root, {first}, {last});", verbose=False)
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
    leave(octave_pid)


def leave(octave_pid: int) -> None:
    with contextlib.suppress(OSError):
        os.kill(octave_pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        os.waitpid(octave_pid, 0)
    os._exit(0)


if __name__ == "__main__":
    main()
