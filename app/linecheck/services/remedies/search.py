"""Tries single steps, then builds on the best of them, within a fixed number of refits."""

from linecheck.data.table import Table
from linecheck.errors import RequestError
from linecheck.prose import count, listing, shorten
from linecheck.schemas.base import Note
from linecheck.schemas.remedies import Remedies
from linecheck.schemas.requests import ModelSpec, Options
from linecheck.services.diagnose import assess
from linecheck.services.remedies.proposals import proposals
from linecheck.services.remedies.step import Cost, Step
from linecheck.services.remedies.terms import spare_columns
from linecheck.services.remedies.trial import MUCH_BETTER_AIC, Trial, as_remedy, trial_of
from linecheck.verdict.assessment import Assessment
from linecheck.verdict.thresholds import FEWEST_RESIDUAL_DF

FIRST_STEPS, STEPS_BUILT_ON, SECOND_STEPS = 11, 2, 4
MOST_REMEDIES = 6
WORSE_AIC = 2


def remedies(table: Table, spec: ModelSpec, options: Options) -> Remedies:
    assessment = assess(table, spec, options)
    original = trial_of(assessment, ())
    if not original.remaining:
        return Remedies(verdict=original.verdict, remedies=[], notes=_notes_on_sound(assessment))
    search, first_steps = _Search(table, options, original), proposals(assessment)
    del assessment
    search.extend(original, first_steps, FIRST_STEPS)
    if not any(not trial.remaining and trial.cost < Cost.STANDARD_ERRORS for trial in search.trials):
        unfinished = [trial for trial in search.trials if trial.remaining and trial.cost < Cost.STANDARD_ERRORS]
        unfinished.sort(key=lambda t: (t.badness, not t.fits_better_than(original), t.size, t.cost))
        for trial in unfinished[:STEPS_BUILT_ON]:
            search.extend(trial, proposals(assess(table, trial.spec, options)), SECOND_STEPS)
    found = [as_remedy(trial, original) for trial in search.best()]
    notes = [Note(code="search", message=f"Refitted and checked {count(len(search.trials), 'changed model')}.")]
    if not found or found[0].remaining:
        message = "No change that linecheck can make ends every problem. Each check's advice names other ways."
        notes.append(Note(code="no_full_remedy", message=message))
    return Remedies(verdict=original.verdict, remedies=found, notes=notes)


def _notes_on_sound(assessment: Assessment) -> list[Note]:
    message = assessment.obstacle or "No problem that matters was found, so there is nothing to repair."
    notes = [Note(code="nothing_to_repair", message=message)]
    if not assessment.obstacle and (spare := [shorten(finding.name) for finding in spare_columns(assessment)]):
        message = f"The residuals are related to {listing(spare)}, outside the model. Use options.candidates to look."
        notes.append(Note(code="spare_columns", message=message))
    return notes


class _Search:
    def __init__(self, table: Table, options: Options, original: Trial) -> None:
        self.table, self.options, self.original = table, options, original
        self.trials: list[Trial] = []
        self._tried: list[ModelSpec] = []

    def extend(self, start: Trial, steps: list[Step], most: int) -> None:
        for step in steps:
            spec = step.applied_to(start.spec)
            if spec in self._tried or not most or step.family in start.families:
                continue
            most -= 1
            self._tried.append(spec)
            try:
                assessment = assess(self.table, spec, self.options)
            except RequestError:
                continue  # Too few rows for it, or past a limit.
            trial = trial_of(assessment, (*start.steps, step))
            # A transform that fits worse can pass only by drowning the problem in noise.
            hides_it = trial.rows == start.rows and trial.aic > start.aic + WORSE_AIC
            if assessment.fit.df >= FEWEST_RESIDUAL_DF and not hides_it and trial.aliased <= start.aliased:
                self.trials.append(trial)

    def best(self) -> list[Trial]:
        """Fewest problems left, the first ended, fewest failures, best fit if the first is left, then simplest."""
        first = self.original.remaining[0]

        def rank(trial: Trial) -> tuple[float, ...]:
            is_left = first in trial.remaining
            gain = self.original.aic - trial.aic if is_left and trial.fits_better_than(self.original) else 0
            return len(trial.remaining), is_left, trial.failures, -(gain // MUCH_BETTER_AIC), trial.cost

        ranked = sorted(self.trials, key=rank)
        by_family: dict[frozenset[str], Trial] = {}
        for trial in filter(self._is_useful, ranked):
            by_family.setdefault(trial.families, trial)
        useful = list(by_family.values())
        if any(not trial.remaining for trial in useful):
            # Beside a full repair, one that only fits better is noise.
            problems = set(self.original.remaining)
            useful = [t for t in useful if problems - set(t.remaining) or t.steps[0].kind == "exclude_rows"]
        always = [t for t in useful[MOST_REMEDIES:] if t.steps[0].kind in ("exclude_rows", "standard_errors")]
        return useful[:MOST_REMEDIES] + always

    def _is_useful(self, trial: Trial) -> bool:
        """No worse overall, it ends a problem or follows the mean better, and beats its steps alone."""
        if trial.steps[0].kind == "exclude_rows":
            return True
        before = self.original
        parts = [t for t in self.trials if t.families < trial.families]
        gains = bool(set(before.remaining) - set(trial.remaining)) or trial.fits_better_than(before)
        beats_parts = all(
            trial.badness < t.badness or (trial.badness == t.badness and trial.fits_better_than(t)) for t in parts
        )
        return gains and trial.badness <= before.badness and beats_parts
