"""The verdict on one row, given the predictions that it is about."""

from collections.abc import Iterator
from dataclasses import replace

import msgspec
import numpy as np

from conformance.scoring.audit import in_whole_pixels
from conformance.text import heading
from conformance.verifying.choice import Choice
from conformance.verifying.doubts import doubts, remarks
from conformance.verifying.labels import Labels
from conformance.verifying.model import LabelsUsed, Status, Verification, VerifiedCause, VerifiedOutput
from conformance.verifying.scorings import Scoring
from conformance.verifying.suspects import Suspect, customary, place_of, seen
from conformance.verifying.text import Number, Row
from conformance.verifying.theory import Theory, Trial

_TOLERANCE = 0.05
_PREDICTED = 3  # A deviation that gives so many numbers, and has no rival, was not fitted to them all.
_MOST_PARTS = 8
_CHANGED = 1e-9


def unknown(row: Row, why: str, labels: Labels | None = None) -> Verification:
    outputs = {
        key: VerifiedOutput(each.value, "unknown", decimals=each.decimals)
        for key, each in row.numbers.items()
    }
    return Verification(name=row.name, evidence="run", outputs=outputs, labels=_used(labels), notes=(why,))


def withheld(verdict: Verification, status: Status, why: str) -> Verification:
    """The same, with no verdict where it had this status."""
    if all(each.status != status for each in verdict.outputs.values()):
        return verdict
    outputs = {
        key: msgspec.structs.replace(each, status="unknown", official=None) if each.status == status else each
        for key, each in verdict.outputs.items()
    }
    causes = () if status == "off" else verdict.causes
    notes = tuple(dict.fromkeys([why, *verdict.notes]))
    return msgspec.structs.replace(verdict, outputs=outputs, causes=causes, notes=notes)


def judge(row: Row, choice: Choice, labels: Labels) -> Verification:
    if not choice.rivals:
        why = "No predictions were seen. Save them in the image's pixels, to a file that `mpii score` reads."
        return unknown(row, why, labels)
    first, *others = (_Case(row, each, choice, labels).verdict() for each in choice.rivals)
    if all(_statuses(each) == _statuses(first) != {"off"} for each in others):
        return first
    places = ", ".join(str(each.predictions) for each in (first, *others))
    return unknown(
        row, f"The run leaves open which predictions it scored: {places}. Name them with --data.", labels
    )


def _statuses(verdict: Verification) -> object:
    return [(each.status, round(each.computed or 0, 2)) for each in verdict.outputs.values()]


def _used(labels: Labels | None) -> LabelsUsed | None:
    if labels is None:
        return None
    known = labels.source.known
    return LabelsUsed(str(labels.source.path), known.id if known and labels.is_known else None)


class _Case:
    def __init__(self, row: Row, scoring: Scoring, choice: Choice, labels: Labels) -> None:
        self.row, self.choice, self.labels = row, choice, labels
        returned = np.array([value for look in choice.looks for value in look.results])
        self.returned = np.unique([returned, 100 * returned])
        self.whole = self._completed(scoring)
        self.official = self.whole and self._trial(self.whole).of()
        if row.is_fraction and self.official and max(self.official.values.values()) < 1.5:
            numbers = {key: Number(each.value / 100, each.step / 100) for key, each in row.numbers.items()}
            self.row = replace(row, numbers=numbers)
            self.official = self.whole and self._trial(self.whole).of()
        # Who was scored is as it was seen, unless the numbers speak for another part of the same predictions.
        parts = {each.persons.tobytes(): each for each in choice.others if self._is_part(each, scoring)}
        options = [*filter(None, [self.whole]), *list(parts.values())[-_MOST_PARTS:]]
        suspects = {each: list(seen(each, choice, labels)) for each in (scoring, *options)}
        theories = {
            each: self._trial(each).explain([one for one in some if one.is_given or each is scoring], [])
            for each, some in suspects.items()
        }
        self.scoring = max(theories, key=lambda each: theories[each].fit)
        self.is_fitted = self.scoring is not scoring
        self.as_seen, self.tried = theories[self.scoring], len(parts) + len(suspects[scoring])
        is_settled = self.as_seen.fit.printed == len(row.numbers)
        self.theory = self.as_seen if is_settled else self._with_guesses(suspects[self.scoring])

    def verdict(self) -> Verification:
        selection = list(self._selection())
        causes = [*selection, *self._causes()]
        tainting = [each for each in causes if each.confirmed and each.stage in ("labels", "selection")]
        tainted = {key for each in tainting for key in each.outputs}
        outputs = {key: self._output(key, number, key in tainted) for key, number in self.row.numbers.items()}
        off = {key for key, each in outputs.items() if each.status == "off"}
        verdict = Verification(
            name=self.row.name,
            evidence="run",
            outputs=outputs,
            causes=tuple(
                msgspec.structs.replace(each, outputs=affected)
                for each in causes
                if (affected := tuple(key for key in each.outputs if key in off))
            ),
            labels=_used(self.labels),
            predictions=self.scoring.source,
            notes=(*self._notes(off, causes), *remarks(self.whole or self.scoring, self.choice, self.labels)),
        )
        for status, why in self._doubts(causes, bool(selection)):
            verdict = withheld(verdict, status, why)
        return verdict

    def _trial(self, scoring: Scoring) -> Trial:
        return Trial(scoring.data(self.labels), self.row.numbers, self.returned)

    def _with_guesses(self, suspects: list[Suspect]) -> Theory:
        guesses = customary(self.scoring, self.choice, list(self.row.numbers))
        return self._trial(self.scoring).explain(suspects, list(guesses))

    @property
    def _is_telling(self) -> bool:
        """The fit is too good for chance, given how many things were seen that might have been tried."""
        fit, step = self.theory.fit, min(each.step for each in self.row.numbers.values())
        return fit.printed > 1 or fit.returned > 0 or (fit.printed > 0 and self.tried * step <= _TOLERANCE)

    def _completed(self, scoring: Scoring) -> Scoring | None:
        """The same predictions for everybody, each once."""
        for each in (scoring, *self.choice.others):
            if (
                each.coverage == self.labels.size
                and (shift := each.shift_to(scoring, self.labels)) is not None
            ):
                if each is scoring and len(each.persons) == self.labels.size:
                    return scoring
                once = each if each.groups else each.take(np.unique(each.persons, return_index=True)[1])
                return replace(once, shift=once.shift + shift)
        return None

    def _is_part(self, other: Scoring, scoring: Scoring) -> bool:
        return len(other.persons) != len(scoring.persons) and other.shift_to(scoring, self.labels) == 0

    def _is_close(self, key: str) -> bool:
        assert self.official
        number, value = self.row.numbers[key], self.official.values[key]
        return number.fits(value) or abs(number.value - value) <= _TOLERANCE + _CHANGED

    def _needs_fractions(self, key: str) -> bool:
        """Labels that are cut to whole pixels move the values at small thresholds by half a point."""
        return key.startswith(("at.", "curve.", "auc")) and in_whole_pixels(self.labels.people.gt)

    def _output(self, key: str, number: Number, is_tainted: bool) -> VerifiedOutput:
        computed = self.official.values[key] if self.official else None
        if computed is not None and np.isnan(computed):
            return VerifiedOutput(number.value, "unknown", decimals=number.decimals)
        agrees = computed is not None and self._is_close(key) and not is_tainted
        is_inexact = self._needs_fractions(key)
        status: Status = ("unknown" if is_inexact else "official") if agrees else "off"
        official = computed if self.labels.is_known and not is_inexact else None
        return VerifiedOutput(number.value, status, official, None, computed, number.decimals)

    def _selection(self) -> Iterator[VerifiedCause]:
        scoring, size, keys = self.scoring, self.labels.size, tuple(self.row.numbers)
        files = [
            str(file.path) for file, rows in self.labels.opened.items() if len(rows) == len(scoring.persons)
        ]
        where = next(iter(files), place_of(scoring.looks[-1]) if scoring.looks else None)
        confirmed = not self.is_fitted or self._is_telling
        if scoring.coverage < size:
            says = f"{scoring.coverage:,} of {size:,} people were scored."
            yield VerifiedCause("people-left-out", "selection", says, keys, where, confirmed)
        if repeats := len(scoring.persons) - scoring.coverage:
            says = f"{len(scoring.persons):,} rows were scored, of which {repeats:,} repeat a person."
            yield VerifiedCause("people-repeated", "selection", says, keys, where, confirmed)

    def _causes(self) -> Iterator[VerifiedCause]:
        theory, numbers = self.theory, self.row.numbers
        for suspect in theory.suspects:
            without = (
                self._trial(self.scoring).of([each for each in theory.suspects if each is not suspect]).values
            )
            changed = [key for key in numbers if abs(theory.values[key] - without[key]) > _CHANGED]
            needed = [
                key
                for key in changed
                if numbers[key].fits(theory.values[key]) and not numbers[key].fits(without[key])
            ]
            is_alone = all(each.is_seen for each in theory.suspects) or len(needed) >= _PREDICTED
            if suspect.is_public:
                changed = [key for key in changed if abs(theory.values[key] - without[key]) > _TOLERANCE]
            elif suspect.is_given and suspect.stage == "labels":
                changed = list(numbers)
            elif not suspect.is_seen:
                changed = [key for key in changed if numbers[key].fits(theory.values[key])]
            # Among so many guesses, one gives three columns of a stranger's row now and then.
            is_predicted = len(needed) >= _PREDICTED and theory.fit.printed == len(numbers)
            has_no_rival = (
                self._is_telling if suspect.is_seen else is_predicted and not theory.rivals.get(suspect)
            )
            confirmed = suspect.is_given or (is_alone and has_no_rival)
            yield VerifiedCause(
                suspect.id, suspect.stage, suspect.says, tuple(changed), suspect.where, confirmed
            )

    def _notes(self, off: set[str], causes: list[VerifiedCause]) -> Iterator[str]:
        caused = off & {key for each in causes for key in each.outputs}
        numbers, values = self.row.numbers, self.theory.values
        if left := [key for key in numbers if key in caused and not numbers[key].fits(values[key])]:
            yield f"Those causes alone do not give the printed {', '.join(map(heading, left))}."
        for public in (each for each in self.theory.suspects if each.is_public):
            yield f"{public.says} A difference of up to {_TOLERANCE} still counts as official."
        if (source := self.labels.source).known and source.copy in [*source.known.copies.values()][1:]:
            yield (
                f"The labels are those of the public {source.copy}, which are not exact. For the exact "
                "values, give detections.mat or valid.json with --truth."
            )
        for suspect, rivals in self.theory.rivals.items():
            ids = dict.fromkeys(each.id for each in rivals)
            ids.pop(suspect.id, None)
            if off and ids and not suspect.is_seen:
                yield f"In place of {suspect.id}, these fit as well: {', '.join(ids)}."
        if not self.official:
            yield "The official value needs predictions for everybody, and the known labels."

    def _doubts(self, causes: list[VerifiedCause], has_selection: bool) -> Iterator[tuple[Status, str]]:
        """Each is a reason to withhold the verdicts of one status."""
        fits = self.theory.fit.printed == len(self.row.numbers)
        if not any(each.confirmed for each in causes) or not fits:
            yield from self._other_readings()
        if (
            has_selection
            and not self.theory.fit.printed
            and (not self.official or any(map(self._is_close, self.row.numbers)))
        ):
            yield (
                "off",
                f"{causes[0].says} But the numbers do not follow from them, so we may have missed some.",
            )
        for cause in causes:
            suspect = next((each for each in self.theory.suspects if each.id == cause.id), None)
            rivals = self.theory.rivals.get(suspect, []) if suspect else []
            if (
                cause.stage == "selection"
                and not cause.confirmed
                and not any(each.stage == "formula" for each in rivals)
            ):
                yield "official", f"The small difference is consistent with {cause.id}: {cause.says}"
        were_people_seen = self.scoring.gt is not None or self.choice.is_frame_seen or self.choice.is_named
        if not were_people_seen and not self.theory.fit.printed:
            yield "official", "Who was scored was not seen, and nothing explains the small difference."
        if self.row.clarity == 0 and not fits:
            yield "off", "It does not say that it is PCKh, and it may be another measure."
        yield from doubts(self.whole or self.scoring, self.choice, self.labels)

    def _other_readings(self) -> Iterator[tuple[Status, str]]:
        """That other predictions would give the number never makes it official, but it stays our hand."""
        scoring, own = self.scoring, self.as_seen.fit.printed
        if not self.choice.is_frame_seen and not scoring.groups:
            for shift in (1, -1):
                moved = self._trial(replace(scoring, shift=scoring.shift + shift)).of()
                is_near = all(
                    abs(each.value - moved.values[key]) <= _TOLERANCE
                    for key, each in self.row.numbers.items()
                )
                is_exact = moved.fit.printed > max(own, len(self.row.numbers) // 4)
                if is_exact or (is_near and not own and scoring.gt is None and scoring.looks):
                    why = f"The numbers fit the predictions with {shift:+d} pixel, which was not seen added."
                    yield (
                        "off",
                        f"{why} If they count pixels from 0, judge the log with --data and --origin 0.",
                    )
                    yield "official", why
        for each in self.choice.others:
            is_same = each.shift_to(scoring, self.labels) is not None
            is_formula = each.held.shape[:2] == self.theory.pred.shape[:2] and np.allclose(
                each.pred, self.theory.pred, equal_nan=True
            )
            if not is_same and not is_formula and self._trial(each).of().fit.printed > own:
                yield (
                    "off",
                    f"The numbers are those of other predictions than seemed to be scored: {each.source}.",
                )
                return
