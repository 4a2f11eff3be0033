"""The remedies for a model."""

from linecheck.checks.independence.new_columns import additions, related_columns
from linecheck.checks.independence.sentences import about_likely_cluster
from linecheck.checks.independence.undeclared import likely_cluster
from linecheck.data.table import Table
from linecheck.prose import listing, shorten
from linecheck.schemas.base import Action, CheckName, Note
from linecheck.schemas.remedies import Remedies
from linecheck.schemas.requests import ModelSpec, Options
from linecheck.services.focus import focus_on, stress_plots
from linecheck.services.remedies.ranking import best
from linecheck.services.remedies.rehearsal import rehearsal_of, run_rehearsed
from linecheck.services.remedies.sample import sample_of
from linecheck.services.remedies.search import Search, proposals
from linecheck.services.remedies.sentences import notes_on_search, remedy_of
from linecheck.services.remedies.trial import trial_of
from linecheck.verdicts.assessment import Assessment, assess
from linecheck.verdicts.overall import verdict_on
from linecheck.verdicts.thresholds import threshold_notes


def remedies(table: Table, spec: ModelSpec, options: Options) -> Remedies:
    assessment = assess(table, spec, options)
    original, focus, notes = trial_of(assessment), focus_on(assessment), threshold_notes(options)
    verdict = verdict_on(assessment, focus=focus) if focus else original.verdict
    plots = stress_plots(focus, options, assessment.frame.n)
    if CheckName.INDEPENDENCE not in original.alarms and (suspect := likely_cluster(assessment.context)):
        question, action = about_likely_cluster(suspect)
        notes.append(Note(code="likely_cluster", message=question, actions=[action]))
    if not original.alarms:
        return Remedies(
            verdict=verdict, focus=focus, remedies=[], plots=plots, notes=_notes_on_sound(assessment) + notes
        )
    side_by_side = None
    if focus:
        from linecheck.services.focus.by_remedy import SideBySide

        side_by_side = SideBySide.of(assessment, focus)
    steps = list(proposals(assessment))
    new_columns = list(additions(assessment.context)) if original.remaining != [CheckName.DATA_QUALITY] else []
    sample = sample_of(assessment.model)
    del assessment
    search = Search(table, options, original)
    if rehearsal := rehearsal_of(search, sample):
        run_rehearsed(search, rehearsal, steps, new_columns)
    else:
        search.run(steps, new_columns)
    found = best(search.trials, original)
    offered = [remedy_of(trial, original) for trial in found]
    answer = Remedies(
        verdict=verdict,
        focus=focus,
        remedies=offered,
        plots=plots,
        notes=notes_on_search(search, found, rehearsal) + notes,
    )
    return side_by_side.added_to(answer) if side_by_side else answer


def _notes_on_sound(assessment: Assessment) -> list[Note]:
    message = assessment.obstacle or "No problem that matters was found, so there is nothing to repair."
    notes = [Note(code="nothing_to_repair", message=message)]
    if not assessment.obstacle and (spare := [shorten(f.name) for f in related_columns(assessment.context)]):
        look = Action("Test the other columns", "/options/candidates", "all")
        message = f"The residuals are related to {listing(spare)}, outside the model."
        notes.append(Note(code="spare_columns", message=message, actions=[look]))
    return notes
