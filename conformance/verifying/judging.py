"""From the record of a run, or from a log with its predictions, to a verdict on each row."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import compress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from conformance.verifying.choice import Choice, Evidence
from conformance.verifying.judge import judge
from conformance.verifying.labels import LabelFile, Labels, choose_labels, label_files
from conformance.verifying.model import Verification, unknown, withheld
from conformance.verifying.record import Record, Touched
from conformance.verifying.scorings import Scoring, scoring_of_file
from conformance.verifying.streams import scorings_in, streams_of
from conformance.verifying.text import Row
from conformance.verifying.timeline import Timed, timed_rows
from mpii_ref.errors import InputError
from mpii_ref.inputs import Task

_BEST = re.compile(r"best|max|highest", re.IGNORECASE)
_NO_LABELS = "The run opened no labels that we know. Name them with --truth."


def judge_run(record: Record, truth: LabelFile | None) -> list[Verification]:
    if not (rows := timed_rows(record)):
        return []
    files = {Path(each.path): each for each in record.run.files if each.may_hold_poses}
    opened = label_files(files, truth)
    if not opened and not truth:
        return [_named(unknown(each.row, _NO_LABELS), record) for each in rows]
    labels = choose_labels(opened, truth)
    task = _task(labels, [each.row for each in rows])
    streams = streams_of(record.sightings, labels) if task == "single" else []
    scorings = [*scorings_in(streams, labels), *_saved(files, labels, task)]
    scorings.sort(key=lambda each: (each.time, each.coverage, len(each.persons)))
    verdicts = _in_turn(rows, Evidence(labels.size, scorings, streams, record.looks), record.run.lost_until)
    return [_named(replace(each, labels=labels.used), record) for each in verdicts]


def judge_log(rows: list[Row], truth: LabelFile, predictions: Path, origin: int | None) -> list[Verification]:
    labels = choose_labels([truth], None)
    scoring = scoring_of_file(predictions, labels, _task(labels, rows), 1 if origin is None else origin)
    choice = Choice([scoring], is_frame_seen=origin is not None, is_named=True)
    verdicts = [_among(row, rows, judge(row, choice)) for row in rows]
    return [replace(each, evidence="predictions", labels=labels.used) for each in verdicts]


def _task(labels: Labels, rows: list[Row]) -> Task:
    if known := labels.source.known:
        return "multi" if known.id.startswith("multi") else "single"
    return "multi" if not labels.source.truth.flat and any(row.is_multi for row in rows) else "single"


def _saved(files: dict[Path, Touched], labels: Labels, task: Task) -> Iterator[Scoring]:
    for path, file in files.items():
        if all(path != each.path for each in labels.opened):
            with suppress(InputError):
                scoring = scoring_of_file(path, labels, task)
                if scoring.follows_people and not labels.directory.has_labels(scoring.held):
                    yield replace(scoring, time=file.modified if file.written else 0)


def _in_turn(rows: list[Timed], evidence: Evidence, lost_until: float) -> Iterator[Verification]:
    rows = _without_running_averages(rows, evidence)
    made: dict[int, Choice | None] = {}
    since = 0.0
    for place in sorted(range(len(rows)), key=lambda place: rows[place].time):
        choice = _choice(place, rows, made, evidence, since)
        is_whole = choice and all(each.looks and each.has_everybody for each in choice.rivals)
        made[place] = choice if since >= lost_until or (rows[place].time > lost_until and is_whole) else None
        since = rows[place].time
    choices = {place: _by_name(choice, rows[place].row.name) for place, choice in made.items() if choice}
    claimed = [each for choice in choices.values() for each in choice.rivals]
    for place, (row, time, _, file) in enumerate(rows):
        if choice := choices.get(place):
            sharing = [rows[at].row for at, each in choices.items() if each.identity == choice.identity]
            verdict = _among(row, sharing, judge(row, choice))
            if other := evidence.unclaimed(choice, claimed, time):
                why = f"Other predictions were scored too, and have no row: {other.source}."
                verdict = withheld(verdict, "official", why)
        else:
            verdict = unknown(row, "The record had reached its limit, and its oldest part is gone.")
        yield replace(verdict, name=verdict.name or file)


def _without_running_averages(rows: list[Timed], evidence: Evidence) -> list[Timed]:
    """A line of code prints those if it mostly prints in the middle of a pass."""
    places = [each.printed and (each.printed.file, each.printed.line) for each in rows]
    early = [bool(each.printed and evidence.is_on_its_way(each.time, each.printed.process)) for each in rows]
    counts, early_counts = Counter(places), Counter(compress(places, early))
    return [each for each, place in zip(rows, places, strict=True) if 2 * early_counts[place] < counts[place]]


def _choice(
    place: int, rows: list[Timed], made: dict[int, Choice | None], evidence: Evidence, since: float
) -> Choice | None:
    row, time, printed, file = rows[place]
    numbers = [row.numbers[key] for key in sorted(row.numbers, key=lambda key: key != "total")]
    if birth := evidence.birth(numbers, since, time):
        return evidence.choose(since, birth.time, True, birth)
    if not made or evidence.has_news(since, time):
        return evidence.choose(since, time, by_python=bool(printed or (file and evidence.looks)))
    # Nothing was scored for it, so it repeats a row, or belongs to a table that is printed at the end.
    namesakes = [earlier for earlier in made if row.name and rows[earlier].row.name == row.name]
    is_best = bool(printed and _BEST.search(printed.text))
    for earlier, choice in made.items():
        if row.numbers.keys() & rows[earlier].row.numbers.keys() and not row.contradicts(rows[earlier].row):
            # Unless it says so, a row for one epoch does not stand for the best of the others.
            return choice if is_best or not namesakes or earlier in namesakes else made[namesakes[-1]]
    if birth := evidence.birth(numbers, 0, time):
        since = max((each.time for each in rows if each.time < birth.time), default=0)
        return evidence.choose(since, birth.time, True, birth)
    return list(made.values())[-1]


def _by_name(choice: Choice, name: str) -> Choice:
    """A row of a table may bear the name of one of the files or variables."""
    named = [each for each in choice.rivals if name and name.lower() in str(each.file or each.name).lower()]
    return replace(choice, rivals=named) if len(named) == 1 else choice


def _among(row: Row, rows: Sequence[Row], verdict: Verification) -> Verification:
    """Where rows for one set of predictions differ, only one is about them. Others may be of any model."""
    has_rival = any(map(row.contradicts, rows))
    statuses = [each.status for each in verdict.outputs.values()]
    is_explained = any(
        each.confirmed or (each.stage == "printing" and row.table is None) for each in verdict.causes
    )
    if not has_rival or is_explained or 2 * statuses.count("official") > len(statuses):
        return verdict
    why = "Several different rows stand for one set of predictions, so this one may be about others."
    return withheld(withheld(verdict, "off", why), "official", why)


def _named(verdict: Verification, record: Record) -> Verification:
    """With the paths as the user knows them."""
    prefix = msgspec.json.encode(f"{record.run.folder}/")[1:-1]
    verdict = msgspec.json.decode(msgspec.json.encode(verdict).replace(prefix, b""), type=Verification)
    return replace(verdict, name=verdict.name or shlex.join(record.run.command))
