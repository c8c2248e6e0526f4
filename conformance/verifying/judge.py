"""The verdict on one row, given the predictions that it is about."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from conformance.text import heading
from conformance.verifying.choice import Choice
from conformance.verifying.doubts import doubts, remarks
from conformance.verifying.model import Status, Verification, VerifiedCause, VerifiedOutput, unknown, withheld
from conformance.verifying.scorings import Scoring
from conformance.verifying.suspects import customary, seen
from conformance.verifying.text import Number, Row
from conformance.verifying.theory import PREDICTED, Trial
from mpii_ref.io import in_whole_pixels

_TOLERANCE = 0.05
_MOST_PARTS = 8
_CHANGED = 1e-9


def judge(row: Row, choice: Choice) -> Verification:
    if not choice.rivals:
        why = "No predictions were seen. Save them in the image's pixels, to a file that `mpii score` reads."
        return unknown(row, why)
    first, *others = (_Case(row, each, choice).verdict() for each in choice.rivals)
    if all(_statuses(each) == _statuses(first) for each in others):
        return first
    places = ", ".join(str(each.predictions) for each in (first, *others))
    return unknown(row, f"The run leaves open which predictions it scored: {places}. Name them with --data.")


def _statuses(verdict: Verification) -> object:
    return [(each.status, round(each.computed or 0, 2)) for each in verdict.outputs.values()]


def _completed(scoring: Scoring, others: list[Scoring]) -> Scoring | None:
    """The same predictions for everybody, each once."""
    if scoring.has_everybody and len(scoring.persons) == scoring.coverage:
        return scoring
    for each in (scoring, *others):
        if each.has_everybody and (shift := each.shift_to(scoring)) is not None:
            once = each if each.groups else each.take(np.unique(each.persons, return_index=True)[1])
            return once.moved(shift)
    return None


class _Case:
    def __init__(self, row: Row, scoring: Scoring, choice: Choice) -> None:
        self.row, self.numbers, self.choice, self.labels = row, row.numbers, choice, scoring.labels
        returned = np.array([value for look in choice.looks for value in look.results])
        self.returned = np.unique([returned, 100 * returned])
        self.whole = _completed(scoring, choice.others)
        self.official = self._trial(self.whole).of().values if self.whole else {}
        if row.is_fraction and self.official and max(self.official.values()) < 1.5:
            self.numbers = {
                key: Number(each.value / 100, each.step / 100) for key, each in row.numbers.items()
            }
        # Who was scored is as it was seen, unless the numbers speak for another part of the same predictions.
        parts = {
            each.persons.tobytes(): each
            for each in choice.others
            if len(each.persons) != len(scoring.persons) and each.shift_to(scoring) == 0
        }
        options = [scoring, *filter(None, [self.whole]), *list(parts.values())[-_MOST_PARTS:]]
        suspects = {each: list(seen(each, choice)) for each in options}
        theories = {
            each: self._trial(each).best([one for one in some if one.is_given or each is scoring])
            for each, some in suspects.items()
        }
        self.scoring = max(theories, key=lambda each: theories[each].fit)
        self.is_fitted = self.scoring is not scoring
        self.theory = self.as_seen = theories[self.scoring]
        self.tried = len(parts) + len(suspects[scoring])
        if self.as_seen.missed:
            trial, guesses = self._trial(self.scoring), customary(self.scoring, choice, list(self.numbers))
            self.theory = trial.best(suspects[self.scoring], list(guesses))

    def verdict(self) -> Verification:
        causes = [*self._selection(), *self._causes()]
        tainting = [each for each in causes if each.confirmed and each.stage in ("labels", "selection")]
        tainted = {key for each in tainting for key in each.outputs}
        outputs = {key: self._output(key, number, key in tainted) for key, number in self.numbers.items()}
        off = {key for key, each in outputs.items() if each.status == "off"}
        verdict = Verification(
            name=self.row.name,
            evidence="run",
            outputs=outputs,
            causes=tuple(
                replace(each, outputs=affected)
                for each in causes
                if (affected := tuple(key for key in each.outputs if key in off))
            ),
            predictions=self.scoring.source,
            notes=(*self._notes(off, causes), *remarks(self.whole or self.scoring, self.choice)),
        )
        for status, why in self._doubts(causes):
            verdict = withheld(verdict, status, why)
        return verdict

    def _trial(self, scoring: Scoring) -> Trial:
        return Trial(scoring.data, self.numbers, self.returned)

    @property
    def _is_telling(self) -> bool:
        """The fit is too good for chance, given how many things were seen that might have been tried."""
        fit, step = self.theory.fit, min(each.step for each in self.numbers.values())
        return fit.printed > 1 or fit.returned > 0 or (fit.printed > 0 and self.tried * step <= _TOLERANCE)

    def _is_close(self, key: str) -> bool:
        number, value = self.numbers[key], self.official[key]
        return number.fits(value) or abs(number.value - value) <= _TOLERANCE + _CHANGED

    def _output(self, key: str, number: Number, is_tainted: bool) -> VerifiedOutput:
        computed = self.official.get(key)
        if computed is not None and np.isnan(computed):
            return VerifiedOutput(number.value, "unknown", decimals=number.decimals)
        agrees = computed is not None and self._is_close(key) and not is_tainted
        # Labels that are cut to whole pixels move the values at small thresholds by half a point.
        is_inexact = key.startswith(("at.", "curve.", "auc")) and in_whole_pixels(self.labels.people.gt)
        status: Status = ("unknown" if is_inexact else "official") if agrees else "off"
        official = computed if self.labels.is_known and not is_inexact else None
        return VerifiedOutput(number.value, status, official, None, computed, number.decimals)

    def _selection(self) -> Iterator[VerifiedCause]:
        scoring, size, keys = self.scoring, self.labels.size, tuple(self.numbers)
        files = (
            str(file.path) for file, rows in self.labels.opened.items() if len(rows) == len(scoring.persons)
        )
        where = next(files, scoring.looks[-1].place if scoring.looks else None)
        confirmed = not self.is_fitted or self._is_telling
        if scoring.coverage < size:
            says = f"{scoring.coverage:,} of {size:,} people were scored."
            yield VerifiedCause("people-left-out", "selection", says, keys, where, confirmed)
        if repeats := len(scoring.persons) - scoring.coverage:
            says = f"{len(scoring.persons):,} rows were scored, of which {repeats:,} repeat a person."
            yield VerifiedCause("people-repeated", "selection", says, keys, where, confirmed)

    def _causes(self) -> Iterator[VerifiedCause]:
        theory, numbers = self.theory, self.numbers
        were_all_seen = all(each.is_seen for each in theory.suspects)
        for suspect in theory.suspects:
            without = self._trial(self.scoring).of([each for each in theory.suspects if each is not suspect])
            least = _TOLERANCE if suspect.is_public else _CHANGED
            changed = [key for key in numbers if abs(theory.values[key] - without.values[key]) > least]
            if suspect.is_given and suspect.stage == "labels" and not suspect.is_public:
                changed = list(numbers)
            elif not suspect.is_seen:
                changed = [key for key in changed if key not in theory.missed]
            needed = [key for key in changed if key in without.missed and key not in theory.missed]
            is_predicted = len(needed) >= PREDICTED
            if suspect.is_seen:
                is_borne_out = self._is_telling and (is_predicted or were_all_seen)
            else:  # Among so many guesses, one gives three columns of a stranger's row now and then.
                is_borne_out = is_predicted and not theory.missed and not theory.rivals.get(suspect)
            # A scorer may ignore a mask that it is given, so some number must follow from it.
            is_certain = suspect.is_given and (suspect.left_out is None or theory.fit.printed > 0)
            confirmed = is_certain or is_borne_out
            yield VerifiedCause(
                suspect.id, suspect.stage, suspect.says, tuple(changed), suspect.where, confirmed
            )

    def _notes(self, off: set[str], causes: list[VerifiedCause]) -> Iterator[str]:
        caused = off & {key for each in causes for key in each.outputs}
        if left := [key for key in self.theory.missed if key in caused]:
            yield f"Those causes alone do not give the printed {', '.join(map(heading, left))}."
        for public in (each for each in self.theory.suspects if each.is_public):
            yield f"{public.says} A difference of up to {_TOLERANCE} still counts as official."
        if (source := self.labels.source).known and source.copy in [*source.known.copies.values()][1:]:
            yield (
                f"The labels are those of the public {source.copy}, which are not exact. For the exact "
                "values, give detections.mat or valid.json with --truth."
            )
        for suspect, rivals in self.theory.rivals.items():
            ids = dict.fromkeys(each.id for each in rivals if each.id != suspect.id)
            if off and ids and not suspect.is_seen:
                yield f"In place of {suspect.id}, these fit as well: {', '.join(ids)}."
        if not self.official:
            yield "The official value needs predictions for everybody, and the known labels."

    def _doubts(self, causes: list[VerifiedCause]) -> Iterator[tuple[Status, str]]:
        """Each is a reason to withhold the verdicts of one status."""
        theory, choice = self.theory, self.choice
        if theory.missed or not any(each.confirmed for each in causes):
            yield from self._other_readings()
        may_be_right = not self.official or any(map(self._is_close, self.numbers))
        if may_be_right and not theory.fit.printed and (first := next(self._selection(), None)):
            yield "off", f"{first.says} But the numbers do not follow from them, so we may have missed some."
        rivals = [(suspect, each) for suspect, some in theory.rivals.items() for each in some]
        like_a_formula = {suspect.id for suspect, each in rivals if each.stage == "formula"}
        for cause in causes:
            if cause.stage == "selection" and not cause.confirmed and cause.id not in like_a_formula:
                yield "official", f"The small difference is consistent with {cause.id}: {cause.says}"
        were_people_seen = self.scoring.beside is not None or choice.is_frame_seen or choice.is_named
        if not were_people_seen and not theory.fit.printed:
            yield "official", "Who was scored was not seen, and nothing explains the small difference."
        if self.row.clarity == 0 and theory.missed:
            yield "off", "It does not say that it is PCKh, and it may be another measure."
        yield from (("official", why) for why in doubts(self.whole or self.scoring, choice))

    def _other_readings(self) -> Iterator[tuple[Status, str]]:
        """That other predictions would give the number never makes it official, but it stays our hand."""
        scoring, own, pred = self.scoring, self.as_seen.fit.printed, self.theory.pred
        open_shifts = () if self.choice.is_frame_seen or scoring.groups else (1, -1)
        for shift in open_shifts:
            moved = self._trial(scoring.moved(shift)).of()
            is_near = all(
                abs(each.value - moved.values[key]) <= _TOLERANCE for key, each in self.numbers.items()
            )
            is_exact = moved.fit.printed > max(own, len(self.numbers) // 4)
            if is_exact or (is_near and not own and scoring.beside is None and scoring.looks):
                why = f"The numbers fit the predictions with {shift:+d} pixel, which was not seen added."
                yield "off", f"{why} If they count pixels from 0, judge the log with --data and --origin 0."
                yield "official", why
        for each in self.choice.others:
            is_formula = each.held.shape == pred.shape and np.allclose(each.pred, pred, equal_nan=True)
            if not is_formula and not each.is_like(scoring) and self._trial(each).of().fit.printed > own:
                why = f"The numbers are those of other predictions than seemed to be scored: {each.source}."
                yield "off", why
                return
