"""The words for an effect, what a stress does to it, and what to report."""

from linecheck.checks.grading import is_alarm
from linecheck.checks.phrases import name
from linecheck.inference.effects.expressions import logged
from linecheck.prose import count, listing, number, sentence, within_words
from linecheck.schemas.effects import AverageEffect, Fragility
from linecheck.services.effects.sentences import PATTERNS, subject
from linecheck.services.focus.doubts import Doubt
from linecheck.services.focus.measured import Figures, Measured
from linecheck.services.focus.stress import Graded, conclusion
from linecheck.verdicts.thresholds import EFFECT_SHIFT

# A result is only just clear if so few rows, or so small a share of them, undo it.
FEW_ROWS, FEW_SHARE = 3, 0.002
NOISIER, MOST_LISTED = 1.2, 3


def of_stress(given: Measured, graded: Graded) -> str:
    stress, change = graded.stress, graded.stress.in_full or graded.stress.change
    if not stress.moves:
        return sentence(f"{change}, it cannot be estimated.")
    return sentence(f"{change}, {_it_is(given, stress.figures, graded.place)}, {_upshot(graded)}.")


def without_interval(given: Measured, why: str) -> str:
    return f"{_as_fitted(given, given.figures)}, but {why}. Do not report it."


def shaken(given: Measured, worst: Graded, repaired: Figures | None, doubt: Doubt | None, fragility: Fragility) -> str:
    """Where a stress raises an alarm."""
    stress, advice, further = worst.stress, worst.advice, ""
    if not advice and doubt:
        further, advice = f"Even then {doubt.clause}.", "Report the second, with caution."
    elif not advice and repaired is not None and repaired is not stress.figures:
        figure = "the repaired contrasts" if _is_joint(given) else _figure(given, repaired.effects[0])
        advice = f"Report {figure}, which allows for the other stresses too."
    elif not advice:
        advice = (
            "If that is an error in the data, report the second." if stress.kind == "rows" else "Report the second."
        )
    rows = None if stress.kind == "rows" else _few_rows(given, fragility)
    few = f"The loss of {rows} would undo the first." if rows else ""
    return within_words(
        [(0, f"{_as_fitted(given, given.figures)}. {of_stress(given, worst)}"), (1, further), (2, few), (0, advice)]
    )


def doubted(given: Measured, graded: list[Graded], alarm: Graded | None, doubt: Doubt) -> str:
    but = ". No stress moves it beyond chance, but" if graded and not alarm else ", but"
    lead = f"{_as_fitted(given, given.figures)}{but} {doubt.clause}."
    return within_words([(0, lead), (1, of_stress(given, alarm) if alarm else ""), (0, doubt.advice)])


def steady(given: Measured, graded: list[Graded], reported: Graded | None, fragility: Fragility) -> str:
    """`reported` is the stress whose figures are the better ones, though it raises no alarm."""
    figures = reported.stress.figures if reported else given.figures
    lead, advice = _as_fitted(given, figures), "Report that figure and its interval."
    if reported:
        lead = sentence(f"{reported.stress.change}, {lead[0].lower()}{lead[1:]}")
    tried = {0: "", 1: "the stress tried", 2: "both stresses"}.get(len(graded), f"all {len(graded)} stresses")
    if not conclusion(given, figures, 0):
        lead += "" if _is_joint(given) else ", so it is not clear of zero"
        lead += f", and stays so under {tried}" if tried and not any(each.becomes for each in graded) else ""
        advice = f"Report {'the intervals' if _is_joint(given) else 'that interval'}, and not that there is no effect."
    elif lost := next((each for each in graded if _tips_over(given, each)), None):
        lead, advice = f"{lead}, but {lost.stress.change} it is no longer clear", "Report it as borderline."
    elif (rows := _few_rows(given, fragility)) and not reported:
        lead += f". No stress moves it beyond chance, though the loss of {rows} would undo it"
    else:
        if any(each.size >= (EFFECT_SHIFT.fail_at or 0) and not each.is_sure for each in graded):
            lead += ", and no stress moves it beyond chance"
        elif tried:
            lead += f", and holds under {tried}"
        advice = "Report that test, then the contrasts." if _is_joint(given) else advice
    return within_words([(0, f"{lead}."), (1, _detail(given, figures)), (0, advice)])


def _tips_over(given: Measured, graded: Graded) -> bool:
    """A stress that is merely noisier says nothing against a clear result."""
    before, after = (each.intervals.standard_errors[graded.place] for each in (given.figures, graded.stress.figures))
    return not graded.becomes and graded.stress.doubts_lost_result and bool(after < NOISIER * before)


def _few_rows(given: Measured, fragility: Fragility) -> str | None:
    rows = fragility.rows_to_overturn
    return count(rows, "row") if rows and rows <= max(FEW_ROWS, FEW_SHARE * given.frame.n) else None


def _detail(given: Measured, figures: Figures) -> str:
    """What one figure or one test hides."""
    effects, number_in_focus = [figures.effects[i] for i in figures.usable], given.found.number
    if _is_joint(given) and len(effects) <= MOST_LISTED:
        listed = listing(
            [f"{name(str(effect.level))} is {_figure(given, effect, is_first=False)}" for effect in effects]
        )
        return f"Against {name(given.found.variable.title)} {name(str(effects[0].against))}, {listed}."
    if number_in_focus and isinstance(number_in_focus.source, str) and len(number_in_focus.nodes) == 1:
        [node] = number_in_focus.nodes
        if logged(node) and not _is_joint(given):
            return f"For the effect of a percentage change, focus on {node.short}."
    return f"The slope {PATTERNS['changes_sign']}." if given.found.pattern == "changes_sign" else ""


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
        of = (
            f" of {units.logged or name(number_in_focus.title)}" if effect.kind == "interaction" or units.logged else ""
        )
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
    is_small = graded.size < EFFECT_SHIFT.warn_at or (graded.is_slight and graded.is_sure)
    if graded.stress.remark and (is_alarm(graded.status) or not is_small):
        return graded.stress.remark
    if not is_alarm(graded.status):
        if not is_small and not (was or becomes):
            return "which is no clearer"
        alike = "which is much the same" if is_small else "a move that chance could explain"
        return alike if was == becomes else f"{alike}, but {'now clear' if becomes else 'no longer clear'}"
    if was != becomes:
        return "so the conclusion changes" if graded.is_sure or becomes else "so it is no longer clear"
    if not was:
        return "so it moves, though its direction stays uncertain"
    return (
        "so the conclusion holds, though the figure shifts"
        if graded.is_slight
        else "so the direction holds but the size does not"
    )
