"""One plain sentence for each effect. They say what goes with what, as a fit alone cannot say what causes it."""

import math
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats
from linecheck.checks.phrases import name
from linecheck.data.cells import cell_text
from linecheck.data.column import Numeric
from linecheck.inference.effects.comparisons import Pattern, VariableEffects
from linecheck.inference.effects.expressions import logged
from linecheck.inference.effects.interactions import Cell, Interaction, parts_of
from linecheck.inference.effects.scale import ResponseScale
from linecheck.inference.effects.variables import Variable
from linecheck.models.variables import two_valued_response
from linecheck.prose import listing, number, percent, sentence
from linecheck.schemas.effects import AverageEffect, Relative

# A slope is told for one unit of its variable unless the SD is outside this range, where one unit means little.
ORDINARY_SD = (0.3, 200)
# A slope holds only over a step that changes the mean by less than this share.
STEEPEST_SHARE = 0.5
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

    is_relative: bool = False
    """Whether effects are told as percentages, as those on a log or a rate are thought of."""
    compounds: bool = False
    """Whether a slope's percentage grows with the step as interest does."""
    logged: str = ""
    """What `per` is a proportion of, where the variable is its log."""

    @classmethod
    def of(cls, found: VariableEffects) -> "Units":
        scale, chance = found.scale, _chance(found.scale)
        shares = found.ratios.values[found.estimates.is_known]
        is_relative = chance is None and (scale.is_log or scale.is_rate) and bool(np.isfinite(shares).all())
        numbers = [part for part in parts_of(found.variable) if not part.levels]
        steepest = float(np.abs(shares).max(initial=0)) if is_relative else 0.0
        step, per = _step(numbers[0], scale.shares, steepest) if len(numbers) == 1 else (1.0, "")
        inner = logged(numbers[0].source) if len(numbers) == 1 else None
        if inner:
            step, per = (math.log(1.01), "1%") if is_relative else (math.log(1.1), "10%")
        compounds = scale.is_log and bool(numbers)
        return cls(
            response_in_words(scale),
            chance is not None,
            step,
            per,
            is_relative,
            compounds,
            name(inner.title) if inner else "",
        )

    def figures(self, effect: AverageEffect) -> list[str]:
        """Writes an estimate and any bounds, all to the place that gives the margin of error two figures."""
        shown = self.values(effect)
        width = max(shown) - min(shown) or abs(shown[0]) or 1.0
        place = max(_magnitude(width / 2) - 1, _magnitude(max(map(abs, shown)) or 1) - MOST_FIGURES + 1)
        sign = "%" if self._share(effect) or (self.is_probability and effect.kind == "mean") else ""
        return [_rounded(value, place) + sign for value in shown]

    def values(self, effect: AverageEffect) -> list[float]:
        """Returns the estimate and any recommended bounds, as they are told."""
        if share := self._share(effect):
            steps = [value * self.step for value in _known(share.estimate, share.ci_low, share.ci_high)]
            return [100 * (math.expm1(min(value, 100)) if self.compounds else value) for value in steps]
        known = _known(effect.estimate, effect.recommended.ci_low, effect.recommended.ci_high)
        return [value * self.step * (100 if self.is_probability else 1) for value in known]

    @property
    def points(self) -> str:
        return " percentage points" if self.is_probability else ""

    def _share(self, effect: AverageEffect) -> Relative | None:
        return effect.relative if self.is_relative and effect.relative and effect.relative.ci_low is not None else None


def response_in_words(scale: ResponseScale) -> str:
    return _chance(scale) or name(scale.title)


def describe(effect: AverageEffect, found: VariableEffects, units: Units, by: str | None, confidence: float) -> str:
    title, level, where = name(found.variable.title), name(effect.level or ""), _where(effect, by)
    if effect.estimate is None:
        what = f"the mean where {title} is {level}" if effect.kind == "mean" else subject(effect, title)
        return sentence(f"{where}{what} cannot be estimated, {why_unknown(found)}.")
    interval = f"{number(100 * confidence, 6)}% interval"
    if effect.kind == "mean":
        value, *bounds = units.figures(effect)
        within = f" ({interval} {bounds[0]} to {bounds[1]})" if bounds else ""
        mean = f"{units.response} averages {value}{within}{_bias(effect)}"
        return sentence(f"{where}with {title} set to {level}, {mean}.{whose_average(found)}")
    what = units.response
    if isinstance(found.variable, Interaction):
        cell = found.variable.cells[found.pairs.index((effect.level, effect.against))]
        what, change = _interaction(cell, units)
    elif effect.kind == "slope":
        change = f"for each {units.per or 'unit'} more of {units.logged or title}"
    else:
        change = f"when {title} is {level} than when it is {name(effect.against or '')}"
    size, within = _difference(effect, units, interval)
    lead, caveat = where or "on average, ", _caveat(effect, found, units, confidence)
    return sentence(f"{lead}{what} is {size} {change}{within}{caveat}.{whose_average(found)}")


def _where(effect: AverageEffect, by: str | None) -> str:
    where = "" if effect.group is None else f"among the rows where {name(by or '')} is {name(effect.group)}, "
    held = [f"{name(variable)} at {name(cell_text(value))}" for variable, value in (effect.at or {}).items()]
    return f"{where}with {listing(held)}, " if held else where


def _interaction(cell: Cell, units: Units) -> tuple[str, str]:
    """Returns the effect that changes, and what it changes with. Numbers go first, as "the slope of x" reads best."""
    *inner, (last, last_place) = sorted(cell, key=lambda pair: pair[1] is not None)
    names = [
        name(part.title) if place is None else _contrast(name(part.title), part.levels[place], part.levels[0])
        for part, place in inner
    ]
    what = f"the {'effect' if len(inner) == 1 else 'interaction'} of {listing(names)} on {units.response}"
    if last_place is None:
        return what, f"for each unit more of {name(last.title)}"
    per = f", for each {units.per}," if units.per else ""
    return (
        what + per,
        f"when {name(last.title)} is {name(last.levels[last_place])} than when it is {name(last.levels[0])}",
    )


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
    """Returns a phrase such as "the effect of arm (b against a)"."""
    noun = "the interaction" if effect.kind == "interaction" else "the effect of"
    return f"{noun} {_contrast(title, effect.level, effect.against)}"


def _contrast(title: str, level: str | None, against: str | None) -> str:
    if level is None or against is None:
        return title
    is_switch = {*level.split(":")} <= {"1", "TRUE"} and {*against.split(":")} <= {"0", "FALSE"}
    return title if is_switch else f"{title} ({name(level)} against {name(against)})"


def _known(estimate: float | None, low: float | None, high: float | None) -> list[float]:
    assert estimate is not None
    return [estimate] if low is None or high is None else [estimate, low, high]


def _difference(effect: AverageEffect, units: Units, interval: str) -> tuple[str, str]:
    """Returns the size in words and then its interval, each with "higher" or "lower" in place of a sign."""
    values = units.values(effect)
    sizes = [figure.removeprefix("-") for figure in units.figures(effect)]
    ways = ["lower" if value < 0 else "higher" for value in values]
    size = f"{sizes[0]}{units.points} {ways[0]}" if values[0] else "no higher"
    if len(values) == 1:
        return size, ""
    if ways[1] != ways[2]:
        return size, f" ({interval} {sizes[1]} lower to {sizes[2]} higher)"
    nearer, further = (sizes[2], sizes[1]) if values[0] < 0 else sizes[1:]
    return size, f" ({interval} {nearer} to {further})"


def _caveat(effect: AverageEffect, found: VariableEffects, units: Units, confidence: float) -> str:
    adjusted = effect.recommended.adjusted_p_value
    if effect.recommended.ci_low is None:
        return ", but the fit gives that no interval"
    if effect.smearing_bias:
        return _bias(effect)
    if found.pattern != "even":
        return f", though the fitted slope {PATTERNS[found.pattern]}"
    if min(told := units.values(effect)) <= 0 <= max(told):
        return ", so the direction is uncertain"
    if adjusted is not None and adjusted >= 1 - confidence:
        return f", but among {len(found.pairs):,} pairs that could be chance (Tukey's p is {number(adjusted, 2)})"
    return ""


def _bias(effect: AverageEffect) -> str:
    return ", but unequal spread makes that figure misleading" if effect.smearing_bias else ""


def _chance(scale: ResponseScale) -> str | None:
    """Returns the words for a response whose mean is a probability."""
    frame = scale.model.frame
    response = frame.formula.response
    if counts := frame.formula.successes_and_failures:
        return f"the share of {name(counts[0].title)}"
    if scale.smearing:
        return None
    if outcomes := two_valued_response(response, frame.scope, frame.spec):
        return f"the chance of {name(response.title)}" + (
            "" if outcomes.is_boolean else f" = {name(outcomes.levels[1])}"
        )
    if ((frame.observed == 0) | (frame.observed == 1)).all():
        return f"the chance of {name(response.title)} = 1"
    return name(response.title) if scale.model.link.limits == (0, 1) else None


def _step(variable: Variable, shares: Floats, steepest: float) -> tuple[float, str]:
    """`steepest` is the slope as a share, where it is told as one."""
    column = variable.fitted
    if variable.levels or not isinstance(column, Numeric):
        return 1.0, ""
    is_given = ~column.missing()
    sd = math.sqrt(np.cov(column.values[is_given], aweights=shares[is_given], bias=True))
    if column.is_date:
        return (DAYS_A_YEAR, "year") if sd > ORDINARY_SD[1] else (1.0, "day")
    values = column.values[is_given]
    step = 1.0 if ORDINARY_SD[0] <= sd <= ORDINARY_SD[1] or not np.ptp(values) else 10.0 ** _magnitude(sd)
    least = 1 if (values == values.round()).all() else 0
    while step * steepest > STEEPEST_SHARE and step > least:
        step = 10.0 ** (round(math.log10(step)) - 1)
    if step == 1:
        return 1.0, ""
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
