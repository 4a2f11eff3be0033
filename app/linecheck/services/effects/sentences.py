"""One plain sentence for each effect. They say what goes with what, as a fit alone cannot say what causes it."""

import math
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats
from linecheck.checks.phrases import name
from linecheck.data.column import Numeric
from linecheck.inference.effects.comparisons import Pattern, VariableEffects
from linecheck.inference.effects.scale import ResponseScale
from linecheck.inference.effects.variables import Variable
from linecheck.models.variables import two_valued_response
from linecheck.prose import number, percent, sentence
from linecheck.schemas.effects import AverageEffect

# A slope is told for one unit of its variable unless the SD is outside this range, where one unit means little.
ORDINARY_SD = (0.3, 200)
DAYS_A_YEAR = 365.25
MOST_FIGURES = 8
PATTERNS: dict[Pattern, str] = {
    "uneven": "is far steeper in some rows than in most",
    "changes_sign": "is upward in some rows and downward in others",
}


@dataclass(frozen=True)
class Units:
    """How one variable's effects on one response are told."""

    response: str
    is_probability: bool
    step: float = 1.0
    """The change in the variable that a slope is told for."""
    per: str = ""
    """That change in words, where it is not one unit."""

    @classmethod
    def of(cls, scale: ResponseScale, variable: Variable) -> "Units":
        chance = _chance(scale)
        return cls(chance or name(scale.title), chance is not None, *_step(variable, scale.shares))

    def figures(self, *values: float) -> list[str]:
        """Writes an estimate and its bounds, all to the place that gives the margin of error two figures."""
        shown = [value * self.step * (100 if self.is_probability else 1) for value in values]
        width = max(shown) - min(shown) or abs(shown[0]) or 1.0
        place = max(_magnitude(width / 2) - 1, _magnitude(max(map(abs, shown)) or 1) - MOST_FIGURES + 1)
        return [_rounded(value, place) for value in shown]

    @property
    def points(self) -> str:
        return " percentage points" * self.is_probability


def describe(effect: AverageEffect, found: VariableEffects, units: Units, by: str | None, confidence: float) -> str:
    title, level = name(found.variable.title), name(effect.level or "")
    where = "" if effect.group is None else f"among the rows where {name(by or '')} is {name(effect.group)}, "
    if effect.estimate is None:
        what = (
            f"the mean where {title} is {level}" if effect.kind == "mean" else f"the effect of {subject(effect, title)}"
        )
        return sentence(f"{where}{what} cannot be estimated, {why_unknown(found)}.")
    interval = f"{number(100 * confidence, 6)}% interval"
    if effect.kind == "mean":
        value, *bounds = (figure + "%" * units.is_probability for figure in units.figures(*numbers_of(effect)))
        within = f" ({interval} {bounds[0]} to {bounds[1]})" if bounds else ""
        mean = f"{units.response} averages {value}{within}{_bias(effect)}"
        return sentence(f"{where}with {title} set to {level}, {mean}.{whose_average(found)}")
    if effect.kind == "slope":
        change = f"for each {units.per or 'unit'} more of {title}"
    else:
        change = f"when {title} is {level} than when it is {name(effect.against or '')}"
    size, within = _difference(effect, units, interval)
    lead, caveat = where or "on average, ", _caveat(effect, found, confidence)
    return sentence(f"{lead}{units.response} is {size} {change}{within}{caveat}.{whose_average(found)}")


def why_unknown(found: VariableEffects) -> str:
    title = name(found.variable.title)
    if not found.estimates.is_defined.all():
        return f"as the formula has no value in some rows once {title} is changed"
    if found.constant_within:
        return (
            f"as {title} never changes within a level of {name(found.constant_within)}, whose intercepts absorb "
            "whatever it does by itself"
        )
    return "as the data cannot tell it from other terms"


def whose_average(found: VariableEffects) -> str:
    """Returns a further sentence, with a space before it, where the average is of more rows than were fitted."""
    if not found.zero_share:
        return ""
    return f" That average includes the {percent(found.zero_share)} of rows whose absorbed levels hold only zeros."


def subject(effect: AverageEffect, title: str) -> str:
    """Returns what follows "the effect of"."""
    if effect.kind == "slope" or (effect.level, effect.against) in (("1", "0"), ("TRUE", "FALSE")):
        return title
    return f"{title} ({name(effect.level or '')} against {name(effect.against or '')})"


def numbers_of(effect: AverageEffect) -> list[float]:
    """Returns the estimate and, if it has them, its recommended bounds."""
    found = (effect.estimate, effect.recommended.ci_low, effect.recommended.ci_high)
    known = [value for value in found if value is not None]
    return known if len(known) == len(found) else known[:1]


def _difference(effect: AverageEffect, units: Units, interval: str) -> tuple[str, str]:
    """Returns the size in words and then its interval, each with "higher" or "lower" in place of a sign."""
    values = numbers_of(effect)
    sizes = [figure.removeprefix("-") for figure in units.figures(*values)]
    ways = ["lower" if value < 0 else "higher" for value in values]
    size = f"{sizes[0]}{units.points} {ways[0]}" if values[0] else "no higher"
    if len(values) == 1:
        return size, ""
    if ways[1] != ways[2]:
        return size, f" ({interval} {sizes[1]} lower to {sizes[2]} higher)"
    nearer, further = (sizes[2], sizes[1]) if values[0] < 0 else sizes[1:]
    return size, f" ({interval} {nearer} to {further})"


def _caveat(effect: AverageEffect, found: VariableEffects, confidence: float) -> str:
    p, adjusted = effect.recommended.p_value, effect.recommended.adjusted_p_value
    if effect.recommended.ci_low is None:
        return ", but the fit gives that no interval"
    if effect.smearing_bias:
        return _bias(effect)
    if found.pattern != "even":
        return f", though the fitted slope {PATTERNS[found.pattern]}"
    if p is not None and p >= 1 - confidence:
        return ", so the direction is uncertain"
    if adjusted is not None and adjusted >= 1 - confidence:
        return f", but among {len(found.pairs):,} pairs that could be chance (Tukey's p is {number(adjusted, 2)})"
    return ""


def _bias(effect: AverageEffect) -> str:
    return ", but unequal spread makes that figure misleading" * bool(effect.smearing_bias)


def _chance(scale: ResponseScale) -> str | None:
    """Returns the words for a response whose mean is a probability."""
    frame = scale.model.frame
    response = frame.formula.response
    if counts := frame.formula.successes_and_failures:
        return f"the share of {name(counts[0].title)}"
    if scale.smearing:
        return None
    if outcomes := two_valued_response(response, frame.scope, frame.spec):
        return f"the chance of {name(response.title)}" + f" = {name(outcomes.levels[1])}" * (not outcomes.is_boolean)
    if ((frame.observed == 0) | (frame.observed == 1)).all():
        return f"the chance of {name(response.title)} = 1"
    return name(response.title) if scale.model.link.limits == (0, 1) else None


def _step(variable: Variable, shares: Floats) -> tuple[float, str]:
    column = variable.fitted
    if variable.levels or not isinstance(column, Numeric):
        return 1.0, ""
    is_given = ~column.missing()
    sd = math.sqrt(np.cov(column.values[is_given], aweights=shares[is_given], bias=True))
    if column.is_date:
        return (DAYS_A_YEAR, "year") if sd > ORDINARY_SD[1] else (1.0, "day")
    if ORDINARY_SD[0] <= sd <= ORDINARY_SD[1] or not np.ptp(column.values[is_given]):
        return 1.0, ""
    step = 10.0 ** _magnitude(sd)
    return step, f"{step:,.0f}" if 1 < step < 1e12 else number(step)


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value)))


def _rounded(value: float, place: int) -> str:
    """Rounds to a power of ten. A value near zero keeps one figure, so that its sign shows."""
    place = min(place, _magnitude(value)) if value else place
    if not -7 <= place <= 9:
        return number(value, _magnitude(value) - place + 1) if value else "0"
    text = f"{round(value, -place):,.{max(-place, 0)}f}"
    return text if abs(value) >= 1e4 else text.replace(",", "")
