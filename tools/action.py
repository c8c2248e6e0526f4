"""What action.yml runs: `mpii check` or `mpii verify`, with the report in the job's summary."""

import os
import shlex
import subprocess
import sys
from collections import deque
from pathlib import Path
from tempfile import TemporaryDirectory

_SHELL_OPERATORS = {"&&", "||", "|", ";", "&", ">", ">>", "<", "2>&1"}
_LAST_LINES = 20


def arguments(report: Path) -> list[str]:
    evaluator, baseline, command, truth, options = (
        os.environ.get(f"INPUT_{name}", "").strip()
        for name in ("EVALUATOR", "BASELINE", "COMMAND", "TRUTH", "OPTIONS")
    )
    if bool(evaluator) == bool(command):
        raise ValueError("give either evaluator or command")
    if (evaluator and truth) or (command and baseline):
        raise ValueError("baseline goes with evaluator, and truth with command")
    words = shlex.split(command)
    if "\n" in command or _SHELL_OPERATORS.intersection(words):
        raise ValueError("command is one program with its arguments. Put anything more into a script.")
    files = {"baseline": baseline, "truth": truth, "markdown": report}
    flags = [*shlex.split(options), *(f"--{name}={path}" for name, path in files.items() if path)]
    return ["check", *flags, "--", evaluator] if evaluator else ["verify", *flags, "--", *words]


def run(report: Path) -> tuple[int, list[str]]:
    """The exit status, and the end of standard error."""
    try:
        command = [str(Path(sys.executable).with_name("mpii")), *arguments(report)]
    except ValueError as error:
        print(message := f"error: the action's inputs: {error}", file=sys.stderr)
        return 2, [message]
    last: deque[str] = deque(maxlen=_LAST_LINES)
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", errors="replace") as process:
        for line in process.stderr or ():
            print(line, end="", file=sys.stderr, flush=True)
            last.append(line.rstrip())
    return process.returncode, list(last)


def main() -> int:
    with TemporaryDirectory() as folder:
        report = Path(folder, "report.md")
        status, errors = run(report)
        if report.exists():
            summary = report.read_text(encoding="utf-8")
        else:
            # Indented lines are shown as they are, whatever they hold.
            summary = "\n    ".join([f"## mpii gave no verdict (exit status {status})\n", *errors])
    with Path(os.environ["GITHUB_STEP_SUMMARY"]).open("a", encoding="utf-8") as file:
        print(summary, file=file)
    return status


if __name__ == "__main__":
    sys.exit(main())
