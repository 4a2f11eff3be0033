"""The words for a remedy: what it changes, which alarms it ends, and what the search found."""

import math

from linecheck.prose import count, from_to, listing, sentence, shorten
from linecheck.schemas.base import CheckName, Note, check_title
from linecheck.schemas.remedies import Remedy
from linecheck.services.remedies.search import Search
from linecheck.services.remedies.trial import Trial

CHOSEN_AFTER = "It was chosen after seeing the data, so its p-values are somewhat optimistic."


def notes_on_search(search: Search, found: list[Trial], rehearsal: Search | None) -> list[Note]:
    tried = f"Refitted and checked {count(len(search.tried), 'changed model')}."
    if rehearsal and rehearsal.tried:
        tried = (
            f"Tried {count(len(rehearsal.tried), 'changed model')} on a sample of {rehearsal.original.rows:,} rows, "
            f"and {len(search.tried)} on all the rows. Every verdict and figure comes from all of them."
        )
    elif not search.tried:
        tried = "There was no changed model to try."
    notes = [Note(code="search", message=tried)]
    if allowed := _allowed_for(search.original):
        message = f"The recommended standard errors already allow for {_named('problem', 'with', allowed)}."
        notes.append(Note(code="already_allowed_for", message=message))
    if search.moves and not any(trial.steps[0].reweights for trial in found):
        move = search.moves[0]
        upshot = (
            "offered only after another change" if any(s.reweights for t in found for s in t.steps) else "not offered"
        )
        message = (
            f"Weights for the spread would move the coefficient of {shorten(move.term)} "
            f"{from_to(move.before, move.after)}, which is more than precision can explain. "
            f"That points to a wrong mean, so they are "
            f"{upshot}."
        )
        notes.append(Note(code="weights_move_estimates", message=message))
    if all(trial.alarms for trial in found):
        message = "No change that linecheck can make ends every problem. Each check's advice names other ways."
        notes.append(Note(code="no_full_remedy", message=message))
    return notes


def remedy_of(trial: Trial, original: Trial) -> Remedy:
    lost = max(original.rows - trial.rows, 0)
    questions = [step.question for step in trial.steps if step.question]
    actions = ", and ".join(step.action for step in trial.steps)
    sentences = [*questions, f"If so, {actions}." if questions else f"{sentence(actions)}."]
    changed = {node.short for node in {*trial.formula.nodes} ^ {*original.formula.nodes}}
    if not all(text in actions for text in changed):
        sentences.append(f"The formula becomes {shorten(trial.formula.text, 200)}.")
    sentences += _outcome(trial, original)
    if lost:
        sentences.append(f"It loses {lost:,} of the {count(original.rows, 'row')}.")
    return Remedy(
        kind=trial.steps[0].kind if len(trial.steps) == 1 else "combined",
        change=actions,
        summary=" ".join(sentences),
        model=trial.spec,
        verdict=trial.verdict,
        interpretation=" ".join([*dict.fromkeys(step.reading for step in trial.steps), CHOSEN_AFTER]),
        repairs=trial.ends(original),
        remaining=trial.remaining,
        delta_aic=change
        if trial.is_comparable(original) and math.isfinite(change := trial.aic - original.aic)
        else None,
        rows_lost=lost,
    )


def _outcome(trial: Trial, original: Trial) -> list[str]:
    """Says which alarms end, which stay and which are new."""
    if trial.verdict.status == "not_assessed":
        return ["The model then fits every row exactly."]
    ended, renamed = trial.ends(original), trial.renamed(original)
    stay = [check for check in (*trial.alarms, *trial.symptoms) if check in original.alarms]
    new = [check for check in trial.alarms if check not in original.alarms and check not in renamed]
    sentences = []
    if ended and trial.has("standard_errors"):
        sentences.append(
            f"That deals with {_titles(ended)}: the statuses describe the model, but the intervals now allow for it."
        )
    elif ended:
        sentences.append(f"That ends {_named('alarm', 'on', ended)}{', and no other is raised' * (not trial.alarms)}.")
    elif trial.gain_over(original):
        sentences.append(f"That fits better: AIC falls by {original.aic - trial.aic:,.0f}.")
    left = [f"{_named('alarm', 'on', stay)} {'stays' if len(stay) == 1 else 'stay'}"] if stay else []
    if renamed:
        become = "become ones" if len(renamed) > 1 else "becomes one"
        left.append(f"{_named('alarm', 'on', [*renamed.values()])} {become} on {_titles([*renamed])}")
    if new:
        left.append(f"it brings up {'an alarm' if len(new) == 1 else 'alarms'} on {_titles(new)}")
    if left:
        clauses = ", and ".join(filter(None, [", ".join(left[:-1]), left[-1]]))
        sentences.append(sentence(f"{clauses}{_allowance(trial)}."))
    return sentences


def _allowance(trial: Trial) -> str:
    """Says which of the alarms left the recommended intervals allow for."""
    if not (allowed := _allowed_for(trial)):
        return ""
    if len(allowed) < len(trial.alarms) or trial.symptoms:
        return f"; the recommended intervals allow for {_named('problem', 'with', allowed)}"
    return f", but the recommended intervals allow for {'it' if len(allowed) == 1 else 'them'}"


def _allowed_for(trial: Trial) -> list[CheckName]:
    return [check for check, alarm in trial.alarms.items() if alarm.is_allowed_for]


def _named(noun: str, preposition: str, checks: list[CheckName]) -> str:
    """Returns a phrase such as "the alarms on linearity and normality"."""
    return f"the {noun}{'s' * (len(checks) > 1)} {preposition} {_titles(checks)}"


def _titles(checks: list[CheckName]) -> str:
    return listing([check_title(check) for check in checks], len(checks))
