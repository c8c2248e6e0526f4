"""`python -m tools.power FILE...` checks every `right_*` and `wrong_*` function of these files."""

import runpy
import sys
from collections import Counter
from collections.abc import Iterator

import conformance
from conformance import Report


def main(files: list[str]) -> None:
    counts: Counter[str] = Counter()
    for file in files:
        for name in [name for name in runpy.run_path(file) if name.startswith(("right_", "wrong_"))]:
            report = conformance.check(f"{file}:{name}")
            facts = list(_facts(report))
            counts.update(f"{name.partition('_')[0]}: {fact}" for fact in ["in all", *facts])
            causes = [
                f"{each.id}{'' if each.confirmed else '?'} {each.parameter or ''}".strip()
                for each in report.causes
            ]
            print(f"{name}: {', '.join(facts)}. {'; '.join(causes)}", flush=True)
    print(*(f"{fact}: {count}" for fact, count in sorted(counts.items())), sep="\n")


def _facts(report: Report) -> Iterator[str]:
    yield "conforms" if report.conforms else "fails"
    yield from (f"Total {each.status}" for each in report.safety if each.output == "total")
    if report.cautions:
        yield "caution"
    if not report.repeatable:
        yield "depends on earlier calls"
    elif not report.conforms:
        confirmed = [each.confirmed for each in report.causes]
        is_whole = report.explained and not report.unexplained and all(confirmed)
        yield "explained" if is_whole else "partly explained" if any(confirmed) else "no confirmed cause"


if __name__ == "__main__":
    main(sys.argv[1:])
