"""The words for an effect, what a stress does to it, and what to report."""

from linecheck.checks.grading import is_alarm
from linecheck.checks.phrases import name
from linecheck.prose import count, number, sentence, within_words
from linecheck.schemas.effects import AverageEffect, Fragility
from linecheck.services.effects.sentences import PATTERNS, subject
from linecheck.services.focus.doubts import Doubt
from linecheck.services.focus.measured import Figures, Measured
from linecheck.services.focus.stress import Graded, conclusion
from linecheck.verdict.thresholds import EFFECT_SHIFT

# A result is only just clear if so few rows, or so small a share of them, undo it.
FEW_ROWS, FEW_SHARE = 3, 0.002


def of_stress(given: Measured, graded: Graded) -> str:
    stress, change = graded.stress, graded.stress.in_full or graded.stress.change
    if not stress.moves:
        return sentence(f"{change}, it cannot be estimated.")
    return sentence(f"{change}, {_it_is(given, stress.figures, graded.place)}, {_upshot(graded)}.")


def without_interval(given: Measured, why: str) -> str:
    return f"{_as_fitted(given, given.figures)}, but {why}. Do not report it."


def shaken(given: Measured, worst: Graded, repaired: Figures | None, doubt: Doubt | None) -> str:
    """Where a stress raises an alarm."""
    stress, advice, further = worst.stress, worst.stress.advice, ""
    if not advice and doubt:
        further, advice = f"Even then {doubt.clause}.", "Report the second, with caution."
    elif not advice and repaired is not None and repaired is not stress.figures:
        figure = "the repaired contrasts" if _is_joint(given) else _figure(given, repaired.effects[0])
        advice = f"Report {figure}, which allows for the other stresses too."
    elif not advice:
        advice = "Check what was left out, and report the second." if stress.kind == "rows" else "Report the second."
    return within_words(
        [(0, f"{_as_fitted(given, given.figures)}. {of_stress(given, worst)}"), (1, further), (0, advice)]
    )


def doubted(given: Measured, figures: Figures, doubt: Doubt) -> str:
    return f"{_as_fitted(given, figures)}, but {doubt.clause}. {doubt.advice}"


def steady(given: Measured, graded: list[Graded], reported: Graded | None, fragility: Fragility) -> str:
    """`reported` is the stress whose figures are the better ones, though it raises no alarm."""
    figures = reported.stress.figures if reported else given.figures
    lead = _as_fitted(given, figures)
    if reported:
        lead = sentence(f"{reported.stress.change}, {lead[0].lower()}{lead[1:]}") if not _is_joint(given) else lead
    tried = {0: "", 1: "the stress tried", 2: "both stresses"}.get(len(graded), f"all {len(graded)} stresses")
    if not conclusion(given, figures, 0):
        stays = f", and stays so under {tried}" if tried and not any(each.becomes for each in graded) else ""
        if _is_joint(given):
            return f"{lead}{stays}. Report the contrasts' intervals, and not that there is no difference."
        return f"{lead}, so it is not clear of zero{stays}. Report that interval, and not that there is no effect."
    advice = "Report that test, then the contrasts." if _is_joint(given) else "Report that figure and its interval."
    if reported and _is_joint(given):
        advice = "Report that test, then the repaired contrasts."
    rows = fragility.rows_to_overturn
    if lost := next((each for each in graded if not each.becomes), None):
        return f"{lead}, but {lost.stress.change} it is no longer clear. Report it as borderline."
    if rows is not None and rows <= max(FEW_ROWS, FEW_SHARE * given.frame.n) and not reported:
        return f"{lead}. No stress moves it, though the loss of {count(rows, 'row')} could undo it. {advice}"
    hidden = f"The slope {PATTERNS['changes_sign']}." if given.found.pattern == "changes_sign" else ""
    return within_words([(0, f"{lead}, and holds under {tried}." if tried else f"{lead}."), (1, hidden), (0, advice)])


def _is_joint(given: Measured) -> bool:
    return len(given.figures.effects) > 1


def _as_fitted(given: Measured, figures: Figures) -> str:
    title, units, effect = name(given.found.variable.title), given.units, figures.effects[0]
    if _is_joint(given) and figures.usable:
        is_clear = conclusion(given, figures, 0)
        what = f"The interaction {title}" if effect.kind == "interaction" else f"The effect of {title}"
        test = f"{len(figures.effects):,} contrasts tested together, {_p(figures.p_value())}"
        return f"{what} on {units.response} is {'clear' if is_clear else 'not clear'} ({test})"
    effect = next((each for each in figures.effects if each.estimate is not None), effect)
    per = ""
    if number_in_focus := given.found.number:
        of = f" of {name(number_in_focus.title)}" if effect.kind == "interaction" else ""
        per = f" for each {units.per or 'unit'}{of}"
    return f"{sentence(subject(effect, title))} on {units.response} is {_figure(given, effect, per)}"


def _it_is(given: Measured, figures: Figures, i: int) -> str:
    effect = figures.effects[i]
    if not _is_joint(given):
        return f"it is {_figure(given, effect, is_first=False)}"
    before, after = (given.units.figures(each)[0] for each in (given.figures.effects[i], effect))
    return f"{name(str(effect.level))} against {name(str(effect.against))} goes from {before} to {after}"


def _figure(given: Measured, effect: AverageEffect, per: str = "", is_first: bool = True) -> str:
    value, *bounds = given.units.figures(effect)
    points = given.units.points if is_first else " points" if given.units.is_probability else ""
    return f"{value}{points}{per}" + (f" ({bounds[0]} to {bounds[1]})" if bounds else "")


def _p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {number(p, 2)}"


def _upshot(graded: Graded) -> str:
    was, becomes = graded.was, graded.becomes
    is_small = graded.size < EFFECT_SHIFT.warn_at
    if graded.stress.remark and (is_alarm(graded.status) or not is_small):
        return graded.stress.remark
    if not is_alarm(graded.status):
        if not is_small and not (was or becomes):
            return "which is no clearer"
        alike = "which is much the same" if is_small else "a move that chance could explain"
        return alike if was == becomes else f"{alike}, but {'now clear' if becomes else 'no longer clear'}"
    if was != becomes:
        return "so the conclusion changes"
    if not was:
        return "so it moves, though its direction stays uncertain"
    return (
        "so the conclusion holds, but the first interval is off"
        if graded.is_slight
        else "so the direction holds but the size does not"
    )
