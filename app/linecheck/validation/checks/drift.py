"""Have the errors changed over time, by more than their carry-over from one moment to the next explains?"""

import math
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

import numpy as np
from scipy import special

from linecheck.arrays import Bools, Floats
from linecheck.checks.evidence import Evidence, Finding, Probe
from linecheck.checks.narration import Narrator, Words
from linecheck.checks.phrases import name
from linecheck.prose import number
from linecheck.schemas.validate import ValidationCheckName
from linecheck.stats.autoregressive import autoregressive_hac
from linecheck.stats.outcome import Outcome, t_test
from linecheck.validation.bins import Bins, cut_at
from linecheck.validation.checks import misses
from linecheck.validation.checks.check import Case, Check
from linecheck.validation.checks.misses import Pattern
from linecheck.validation.errors import FEWEST_MOMENTS, Errors
from linecheck.validation.holdout import Holdout

Shape = Literal["step", "trend", "spell"]
METHODS: dict[Shape, str] = {
    "step": "t test of the likeliest step in the errors",
    "trend": "t test of a steady rise or fall in the errors",
    "spell": "t test of the spell that stands out most",
}
SHARES: dict[Shape, float] = {"step": 0.55, "trend": 0.35, "spell": 0.1}
# A step has at least this share of the rows on each side, and a spell at least this share within it.
SHORTEST_STEP, SHORTEST_SPELL = 0.02, 0.04
# Each date that a shape must choose has to earn this share of the best shape's fit.
PRICE_OF_A_DATE = 0.05
# A trend that starts from no bias costs a third of what its average does. From this share up it starts near enough.
TREND_FROM_NOTHING = 0.15
NOTABLE_CARRY_OVER = 0.3


@dataclass(frozen=True, kw_only=True, eq=False)
class Drift(Pattern):
    shape: Shape

    @property
    def allowance(self) -> str:
        return "the drift"

    def explains_bias(self, given: Errors, level: float) -> bool:
        if self.shape == "trend":
            return self.cost >= TREND_FROM_NOTHING * given.overall.cost
        return super().explains_bias(given, level)


def examine(holdout: Holdout, errors: Errors) -> Evidence:
    moments, spells = holdout.sampling.moments, holdout.by_time
    assert moments is not None and moments.ends is not None and moments.along is not None and spells is not None
    if spells.count < 2:
        return Evidence(obstacle="The rows are from too few different times to show a change.")
    levelled, tried = errors.levelled, []
    means, weights = levelled.series
    for shape, (cuts, column) in _likeliest(means, weights).items():
        bins = cut_at(moments.along, moments.along.column, moments.ends[cuts], 1) if len(cuts) else spells
        if bins.count < (3 if shape == "trend" else 2):
            continue
        binned = levelled.by(bins.codes.astype(np.intp), across_time=False)
        if shape == "trend":
            segment = np.arange(bins.count) >= bins.count - max(bins.count // 3, 1)
            places = np.cumsum(binned.weights) - binned.weights / 2
            contrast = binned.information * (places - np.average(places, weights=binned.information))
        else:
            segment = np.arange(bins.count) == 1
            contrast = misses.against_the_rest(binned, segment)
        tests = [binned.tests.contrast(contrast).test]
        if moments.count >= FEWEST_MOMENTS:
            tests.append(_with_carry_over(means, weights, column))
        test = max(tests, key=lambda test: test.p)
        p = _among_dates(test.p, shape, moments.count) / SHARES[shape]
        found = misses.pattern(holdout, errors, bins, binned, segment, p)
        own: dict[str, Any] = {field.name: getattr(found, field.name) for field in fields(found)}
        drift = replace(Drift(**own, shape=shape), segment=segment)
        fit = _fit(means, weights, column) * (1 - PRICE_OF_A_DATE * len(cuts))
        tried.append((fit, drift, Probe(shape, METHODS[shape], test, (moments.name,))))
    if not tried:
        return Evidence(obstacle="Nearly all the rows are from one time, so no change can show.")
    # Any of the tests can show that there is drift. It is then told as the shape that fits best.
    best, p = max(tried, key=lambda item: item[0])[1], min(drift.p for _, drift, _ in tried)
    return Evidence([probe for *_, probe in tried], [replace(best, p=p)])


def _likeliest(means: Floats, weights: Floats) -> dict[Shape, tuple[list[int], Floats]]:
    """Returns for each shape the moments after which it changes, and its height at every moment."""
    shares, moments = np.cumsum(weights) / weights.sum(), np.arange(len(means))
    totals = np.cumsum(weights * (means - np.average(means, weights=weights)))
    found: dict[Shape, tuple[list[int], Floats]] = {"trend": ([], shares - weights / weights.sum() / 2)}
    if (steps := _fits(totals, shares, np.minimum(shares, 1 - shares) >= SHORTEST_STEP)).max() >= 0:
        found["step"] = [cut := int(steps.argmax())], (moments > cut).astype(float)
    lengths = shares[:-1] - shares[:-1, None]
    spells = _fits(totals[:-1] - totals[:-1, None], lengths, (lengths >= SHORTEST_SPELL) & (lengths < 0.9))
    if spells.max() >= 0:
        start, end = divmod(int(spells.argmax()), len(lengths))
        found["spell"] = [start, end], ((moments > start) & (moments <= end)).astype(float)
    return found


def _fits(totals: Floats, shares: Floats, is_allowed: Bools) -> Floats:
    return np.divide(totals**2, shares * (1 - shares), out=np.full(shares.shape, -1.0), where=is_allowed)


def _fit(means: Floats, weights: Floats, column: Floats) -> float:
    centred = column - np.average(column, weights=weights)
    return float((weights * centred @ means) ** 2 / (weights @ centred**2))


def _with_carry_over(means: Floats, weights: Floats, column: Floats) -> Outcome:
    """Regresses the moments' errors on the column, and holds that to their long-run variance.

    That is the variance of their mean, as a diagnosis finds it for a series. A short spell could not give its own.
    """
    roots = np.sqrt(weights)
    basis, scaled = np.linalg.qr(np.array([roots, roots * column]).T)[0], roots * means
    scaled = scaled / (np.linalg.norm(scaled) or 1)
    estimates, mean = scaled @ basis, np.array([[1.0, 0.0]])
    if (residuals := scaled - basis @ estimates) @ residuals < 1e-20:
        return t_test(estimates[1] * 1e10, len(means) - 2)
    covariance = autoregressive_hac(basis, residuals, np.vecdot(basis, basis), None)
    return t_test(estimates[1] / covariance.standard_errors(mean)[0], covariance.df(mean)[0])


def _among_dates(p: float, shape: Shape, moments: int) -> float:
    """Allows for the choice of the likeliest dates, as Miller and Siegmund (1982) and Siegmund (1986) do."""
    if shape == "trend":
        return p
    z = max(-float(special.ndtri(max(p, 1e-300) / 2)), 2)
    density = math.exp(-z * z / 2) / math.sqrt(2 * math.pi)
    if shape == "step":
        return min(p * (moments - 1), density * ((z - 1 / z) * 2 * math.log(1 / SHORTEST_STEP - 1) + 4 / z))
    return min(p * moments**2 / 2, density * z**3 / 2 / SHORTEST_SPELL)


def _when(finding: Drift) -> tuple[str, str]:
    """Returns the words that open the sentence, and those for the other rows."""
    bins: Bins = finding.bins
    first, last = bins.span(finding.segment)
    time = "" if bins.along and bins.along.column.is_date else f"{name(bins.name).removeprefix('the ')} "
    if finding.shape == "spell":
        return f"From {time}{first} to {last}" if first != last else f"At {time}{first}", "at other times"
    if finding.shape == "step":
        return f"Since {time}{first}", "before that"
    way = "up" if finding.parts[0].size > finding.parts[1].size else "down"
    return f"The errors drift steadily {way}ward. Since {time}{first}", "before that"


def _alarm(case: Case, finding: Finding) -> Words:
    assert isinstance(finding, Drift)
    seen = misses.segment_in_words(case.holdout, finding, *_when(finding))
    if finding.shape == "spell":
        return Words(seen, "", ["Find out what was different then, and whether it will come again."])
    advice = "Find out what changed, in the world or in the data that feed the model, and refit on recent rows."
    return Words(seen, "", [advice])


def _passing(case: Case, finding: Finding) -> Words:
    assert isinstance(finding, Drift) and case.holdout.sampling.moments is not None
    if finding.p < case.standard.level:
        return Words("The errors change over time, but too slightly to matter")
    rho, meaning = case.holdout.errors.carry_over, ""
    if case.holdout.sampling.moments.count >= FEWEST_MOMENTS and rho >= NOTABLE_CARRY_OVER:
        meaning = (
            f"They do carry over in time (correlation {number(rho, 2)}), which the tests allow for, and which could "
            "hide a drift. Recent errors would help to predict the next."
        )
    return Words("The errors show no clear change over time", meaning or misses.if_unsure(case, finding))


CHECK = Check(
    name=ValidationCheckName.DRIFT,
    applies_to=lambda holdout: holdout.by_time is not None,
    examine=examine,
    budget=25,
    thresholds=misses.IN_PATTERNS,
    describe=Narrator(_alarm, _passing).paragraph,
    once_repaired="the drift is taken out",
)
