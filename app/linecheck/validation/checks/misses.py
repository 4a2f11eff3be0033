"""Predictions that are too high or too low, in all the rows or in some: how that is tested, measured and put."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from linecheck.arrays import Bools, Floats
from linecheck.checks.evidence import Evidence, Finding, Probe, Threshold
from linecheck.checks.phrases import SEEN_RELIABLY, name
from linecheck.memo import cached_property
from linecheck.prose import count, number
from linecheck.validation.bins import Bins
from linecheck.validation.checks.check import Case
from linecheck.validation.errors import Binned, Errors, Part
from linecheck.validation.holdout import Holdout

# The root mean square of what is missed, in SDs of the errors. At these sizes it is 4% and 14% of the squared error.
MISS = Threshold("miss", 0.2, 0.4)
# The same as a share of the mean, for amounts and counts. Claims scatter so widely that half the total is few SDs.
RELATIVE_MISS = Threshold("relative_miss", 0.2, 0.4)
# The same for probabilities and quantiles, in log odds. At these sizes a true 10% is given as 8% and 6%.
LOG_ODDS_MISS = Threshold("log_odds_miss", 0.25, 0.5)
# How far one segment lies from the other rows, however small it is: in its own SDs, or in log odds.
SEGMENT_MISS = Threshold("segment_miss", 0.5, 1.0)
SEGMENT_LOG_ODDS = Threshold("segment_log_odds", 0.7, 1.4)
OVERALL = (MISS, RELATIVE_MISS, LOG_ODDS_MISS)
IN_PATTERNS = (*OVERALL, SEGMENT_MISS, SEGMENT_LOG_ODDS)

# The worst of many segments owes about this many standard errors to chance.
LUCK_OF_THE_WORST = 2


@dataclass(frozen=True, kw_only=True, eq=False)
class Miss(Finding):
    errors: Errors
    """Those that it was measured in."""
    cost: float
    """What it adds to the loss, by which rival accounts of the same errors are compared."""
    least_seen: float = math.nan
    """How large a miss would usually have been found."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Pattern(Miss):
    """Errors that differ between the bins of one variable."""

    bins: Bins
    segment: Bools
    """The bins that stand furthest apart from the rest."""

    @property
    def allowance(self) -> str:
        return f"the errors along {name(self.bins.name)}"

    @property
    def where(self) -> str:
        return self.bins.describe(self.segment)

    def explains_bias(self, given: Errors, level: float) -> bool:
        """Whether the segment or the other rows are free of the bias, which then belongs to one part alone."""
        binned = given.by(self.segment[self.bins.codes].astype(np.intp), across_time=False)
        spared = np.arange(2) == np.argmin(np.abs(binned.sizes))
        size = abs(binned.part(spared).size)
        is_slight = size < (LOG_ODDS_MISS if given.is_rate else MISS).warn_at
        is_unsure = binned.tests.contrast(spared.astype(float)).test.p >= level
        return size < abs(given.overall.whole.size) / 2 and (is_slight or is_unsure)

    @cached_property
    def parts(self) -> tuple[Part, Part]:
        """The segment, and the other rows."""
        binned = self.errors.by(self.segment[self.bins.codes].astype(np.intp), across_time=False)
        return binned.part(np.array([False, True])), binned.part(np.array([True, False]))

    def as_given(self, errors: Errors) -> Self:
        """Returns it with the figures that the caller can find in their own data, unless those hide it."""
        given = replace(self, errors=errors, after=())
        gaps = [finding.parts[0].size - finding.parts[1].size for finding in (self, given)]
        return given if gaps[0] * gaps[1] >= gaps[0] ** 2 / 2 else self


def sizes_of(holdout: Holdout, binned: Binned, signal: float = 1) -> dict[Threshold, float]:
    """`signal` is the share of the bins' squared misses that is not chance."""
    size = math.sqrt(signal * float(np.average(binned.sizes**2, weights=binned.importance)))
    if binned.is_rate:
        return {LOG_ODDS_MISS: size}
    if not holdout.is_amount:
        return {MISS: size}
    in_units = math.sqrt(signal * float(np.average(binned.misses**2, weights=binned.weights)))
    return {MISS: size, RELATIVE_MISS: in_units / holdout.sampling.mean(holdout.observed)}


def patterns_along(
    holdout: Holdout, errors: Errors, ways: Sequence[Bins], scores: Callable[[Bins, Binned], Floats]
) -> Evidence:
    """`scores` places the ranges of a number, for the test of a steady rise or fall."""
    probes, findings = [], []
    for bins in ways:
        binned = errors.levelled.by(bins.codes.astype(np.intp))
        own = [Probe("bins", "F test that the errors are alike in every bin", binned.tests.differ(), (bins.name,))]
        p_values, segment = [own[0].outcome.p], furthest_segment(bins, binned)
        if bins.count > 2:
            test, method = binned.tests.contrast(against_the_rest(binned, segment)).test, "t test of the worst segment"
            own.append(Probe("segment", method, test, (bins.name,), bins.describe(segment)))
            p_values.append(test.p * rival_segments(bins))
        # Rival accounts are compared as AIC would, with a price too for being the best of several variables.
        chi_square = max(binned.tests.chi_square, 1e-9)
        gains = [0, chi_square - 2 * (bins.count - 1)]
        if bins.ranges > 2:
            weights = np.where(np.arange(bins.count) < bins.ranges, binned.information, 0)
            places = np.append(scores(bins, binned), np.zeros(len(bins.levels)))
            contrast = weights * (places - weights @ places / weights.sum())
            slope = binned.tests.contrast(contrast / np.abs(contrast).max())
            own.append(Probe("slope", "t test of a steady rise or fall in the errors", slope.test, (bins.name,)))
            p_values.append(slope.test.p)
            gains.append((slope.estimate / slope.standard_error) ** 2 - 2)
        probes += own
        found = pattern(holdout, errors, bins, binned, segment, min(p_values) * len(own) * len(ways))
        findings.append(replace(found, cost=binned.cost * max(max(gains) - 2 * math.log(len(ways)), 0) / chi_square))
    findings.sort(key=lambda finding: (finding.p >= holdout.options.alpha, -finding.cost))
    return Evidence(sorted(probes, key=lambda probe: probe.outcome.p), [*findings])


def pattern(holdout: Holdout, errors: Errors, bins: Bins, binned: Binned, segment: Bools, p: float) -> Pattern:
    """Measures it. `binned` holds the errors without their overall bias."""
    signal = max(1 - (bins.count - 1) / max(binned.tests.chi_square, 1e-9), 0)
    sizes = sizes_of(holdout, binned, signal)
    inside, outside = binned.part(segment), binned.part(~segment)
    apart = binned.tests.contrast(against_the_rest(binned, segment))
    luck = LUCK_OF_THE_WORST * apart.standard_error
    beyond_luck = math.sqrt(1 - (luck / apart.estimate) ** 2) if luck < abs(apart.estimate) else 0
    if binned.is_rate:
        sizes[SEGMENT_LOG_ODDS] = abs(inside.size - outside.size) * beyond_luck
    else:
        spread = math.sqrt(
            max(np.average(binned.spreads, weights=binned.weights * side) for side in (segment, ~segment))
        )
        sizes[SEGMENT_MISS] = abs(inside.miss - outside.miss) / spread * beyond_luck
    found = Pattern(
        key=("pattern", bins.name),
        p=min(p, 1.0),
        sizes=sizes,
        errors=errors,
        cost=binned.cost * signal,
        least_seen=SEEN_RELIABLY * apart.standard_error,
        bins=bins,
        segment=segment,
    )
    # Of two halves that can each be named, the one that is further off is the news.
    if found.p < holdout.options.alpha and bins.can_describe(~segment):
        return replace(found, segment=~segment) if abs(found.parts[0].size) < abs(found.parts[1].size) else found
    return found


def furthest_segment(bins: Bins, binned: Binned, side: int = 0) -> Bools:
    """Returns the bins that are most surely unlike the rest or, with `side`, most surely above or below them."""
    contrasts = against_the_rest(binned, bins.segments)
    statistics = contrasts @ binned.tests.means / np.sqrt(contrasts**2 @ binned.tests.variances)
    statistics = side * statistics if side else np.abs(statistics)
    # Rounding must not decide between a segment and its complement.
    return bins.segments[np.argmax(statistics >= statistics.max() - 1e-9 * abs(statistics.max()))]


def against_the_rest(binned: Binned, members: Bools) -> Floats:
    inside, outside = members * binned.information, ~members * binned.information
    return inside / inside.sum(axis=-1, keepdims=True) - outside / outside.sum(axis=-1, keepdims=True)


def rival_segments(bins: Bins) -> float:
    """About how many independent tries the choice of the worst segment amounts to, as runs of ranges overlap."""
    return max(bins.ranges * (bins.ranges + 1) / 3, min(bins.ranges, 1)) + len(bins.levels)


def share(rate: float) -> str:
    """With enough digits to tell it from 0% and 100%."""
    digits = 2 if rate < 0.97 else 3 if rate < 0.999 else 5
    return f"{number(100 * max(round(rate, 9), 0), digits)}%"


def in_figures(holdout: Holdout, part: Part) -> str:
    """Returns a clause such as "the predictions are 1.5 too low (y averages 14.2, against a predicted 12.7)"."""
    y, side = name(holdout.spec.observed), "too low" if part.observed > part.expected else "too high"
    seen, said = share(part.expected + part.miss), share(part.expected)
    if holdout.spec.kind == "quantile":
        return f"the predicted quantile is {side}: {y} exceeds it in {seen} of rows, not {said}"
    if holdout.spec.kind == "probability":
        return f"the probabilities are {side}: they average {said}, but the outcome happens in {seen} of rows"
    largest = max(abs(part.observed), abs(part.expected), 1e-300)
    digits = min(max(2 + math.floor(math.log10(largest / (abs(part.miss) or largest))), 3), 12)
    return (
        f"the predictions are {number(abs(part.miss), 2)} {side} ({y} averages {number(part.observed, digits)}, "
        f"against a predicted {number(part.expected, digits)})"
    )


def in_brief(holdout: Holdout, part: Part, beside: Part) -> str:
    """Returns a clause on some other rows, to follow `in_figures`."""
    if holdout.spec.kind == "quantile":
        return f"it does in {share(part.expected + part.miss)}"
    if holdout.spec.kind == "probability":
        return f"they average {share(part.expected)} against {share(part.observed)}"
    if abs(part.miss) < abs(beside.miss) / 20:
        return "they are about right"
    return f"they are {number(abs(part.miss), 2)} too {'low' if part.miss > 0 else 'high'}"


def segment_in_words(holdout: Holdout, finding: Pattern, opening: str = "", rest: str = "elsewhere") -> str:
    inside, outside = finding.parts
    return (
        f"{opening or f'Where {finding.where}'} ({count(inside.rows, 'row')}), {in_figures(holdout, inside)}, while "
        f"{rest} {in_brief(holdout, outside, inside)}"
    )


def what_could_hide(holdout: Holdout, finding: Miss, what: str) -> str:
    """A pass says less when even a miss large enough to fail would not have shown."""
    if finding.errors.is_rate:
        is_blind, amount = (
            finding.least_seen > LOG_ODDS_MISS.warn_at * 2,
            f"{number(finding.least_seen, 2)} in log odds",
        )
    else:
        sd = math.sqrt(finding.errors.overall.spreads[0])
        is_blind, amount = finding.least_seen > 2 * MISS.warn_at * sd, number(finding.least_seen, 2)
    return f"With these {holdout.n:,} rows, {what} of less than about {amount} could go unseen." if is_blind else ""


def if_unsure(case: Case, finding: Finding) -> str:
    """A pass must not read as reassurance where what was seen is large, and only the evidence is wanting."""
    is_large = any(case.standard.size_status(*item) == "fail" for item in finding.sizes.items())
    return "What is seen would matter, but these rows cannot tell it from chance." if is_large else ""
