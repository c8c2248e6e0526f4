"""One run of `mpii fuzz`: diagnose if asked, search, save the finding and say what happened."""

import itertools
import os
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from conformance.cases import TIERS, Case, MultiScene, SingleScene, cases_text
from conformance.checking import check_cases
from conformance.diagnosis import Finding
from conformance.evaluators import Evaluator
from conformance.fuzz.search import Bound, Search
from conformance.selection import Selection
from conformance.terminal import progress_bar
from conformance.text import number
from conformance.verdicts import Verdict
from matlab_eval import Oracle
from mpii_ref.errors import counted
from mpii_ref.io import write_text

_SHOWN = 4


@dataclass(frozen=True)
class Fuzzing:
    selection: Selection
    seed: int
    bound: Bound
    live: bool
    skip_known: bool
    save: Path | None

    def run(self, opening: AbstractContextManager[Evaluator]) -> Path | None:
        """The case file, if there is a finding."""
        with Oracle() if self.live else nullcontext() as oracle, opening as evaluator:
            identity = evaluator.identity
            self.selection.cases_for(identity)  # Refuses a tier that the evaluator cannot take.
            tiers = [tier for tier in TIERS if tier in (self.selection.tiers or TIERS)]
            known = self._diagnose(evaluator) if self.skip_known else []
            with progress_bar(f"Fuzzing {identity.name}") as show:
                search = Search(evaluator, oracle, self.selection.wanted, known, self.bound, show)
                search.run([tier for tier in tiers if tier != "file" or identity.reads_files], self.seed)

        rival = "toolkit" if self.live else "reference"
        asides = [f"seed {self.seed}", f"{search.unjudged:,} not judged"]
        asides += [f"{search.skipped:,} with known deviations"] if known else []
        tally = f"{counted(search.tried, 'scene')} ({', '.join(asides)})"
        if not search.finding:
            print(f"{identity.name}: no {'new ' * bool(known)}disagreement with the {rival} in {tally}.")
            return None
        print(
            f"{identity.name} disagrees with the {rival}, after {tally}.", *_shown(search.finding), sep="\n"
        )
        why = f"Found by mpii fuzz with seed {self.seed}: {identity.name} disagrees with the {rival}."
        path = self.save or unused_name()
        write_text(path, cases_text([replace(search.finding.case, why=why)]))
        return path

    def _diagnose(self, evaluator: Evaluator) -> list[Finding]:
        """From the whole corpus: the more evidence, the surer the diagnosis."""
        result = check_cases(evaluator, Selection().cases_for(evaluator.identity))
        ids = dict.fromkeys(finding.concrete.deviation.id for finding in result.findings)
        print(f"Looking past: {', '.join(ids) or 'nothing, since no deviation was diagnosed'}.", flush=True)
        return result.findings


def _shown(verdict: Verdict) -> list[str]:
    case = verdict.case
    lines = [
        f"  {each.key}: expected {number(each.expected, 10)}, got {number(each.actual, 10)}"
        for each in verdict.wrong_values()
    ]
    if len(lines) > _SHOWN:
        lines[_SHOWN:] = [f"  and {len(lines) - _SHOWN} more"]
    heading = f"Shrunk to {case.id}, tier {case.tier}, with {_extent(case)}:"
    return [heading, *(lines or [f"  {verdict.outcome.replace('_', ' ')}: {verdict.message}"])]


def _extent(case: Case) -> str:
    scene, parts = case.scene, []
    if isinstance(scene, SingleScene):
        parts = [counted(len(scene.gt), "person", "people")]
    elif isinstance(scene, MultiScene):
        people, poses = (sum(len(group[side]) for group in scene.groups) for side in ("gt", "pred"))
        parts = [
            counted(len(scene.groups), "group"),
            counted(people, "person", "people"),
            counted(poses, "pose"),
        ]
    return " and ".join(filter(None, [", ".join(parts), counted(case.size, "point")]))


def unused_name() -> Path:
    names = (f"fuzz-case-{count}.json" if count > 1 else "fuzz-case.json" for count in itertools.count(1))
    return Path(next(name for name in names if not os.path.lexists(name)))
