"""Rewrite whatever a new case, deviation or family has outdated, and say what had to be skipped.

Exit status: 0 done, 1 something is left to do (or is stale, with --check), 2 bad usage or input.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from mpii_ref import InputError
from mpii_ref.io import write_text
from tools.regenerate.outcomes import ROOT, File, Outcome, Problem, Skipped
from tools.regenerate.steps import STEPS, outcomes_of


def main() -> int:
    listing = "\n".join(f"  {name:<12}{step.__doc__}" for name, step in STEPS.items())
    parser = argparse.ArgumentParser(
        "python -m tools.regenerate",
        description=__doc__,
        epilog=f"steps, in the order in which they run:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("steps", nargs="*", metavar="STEP", help="run only these steps")
    parser.add_argument("--check", action="store_true", help="write nothing, and exit 1 if a file is stale")
    arguments = parser.parse_args()
    for name in set(arguments.steps) - set(STEPS):
        parser.error(f"{name!r} is no step. Choose from {', '.join(STEPS)}.")

    finished = True
    for name in STEPS:
        if name in arguments.steps or not arguments.steps:
            # A step reads what earlier ones wrote, and the product caches such files. So it starts afresh.
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                try:
                    outcomes = process.submit(outcomes_of, name).result()
                except InputError as error:
                    parser.exit(2, f"{name}: error: {error}\n")
            finished &= carry_out(name, outcomes, arguments.check)
    return 0 if finished else 1


def carry_out(step: str, outcomes: list[Outcome], check: bool) -> bool:
    """Write the files, and tell what happened. Returns whether nothing is left to do."""
    lines, finished = [], True
    for outcome in outcomes:
        match outcome:
            case Skipped(what, why):
                lines.append(f"skipped {what}: {why}")
            case Problem(message):
                lines.append(f"to do: {message}")
                finished = False
            case File(path, text) if not outcome.is_current():
                if check:
                    finished = False
                elif text is None:
                    path.unlink()
                else:
                    write_text(path, text)
                done = "stale:" if check else "removed" if text is None else "wrote"
                lines.append(f"{done} {path.relative_to(ROOT)}")
    for line in lines or ["up to date"]:
        print(f"{step}: {line}", flush=True)
    return finished


if __name__ == "__main__":
    sys.exit(main())
