"""Do the observed values scatter as the model's own draws do? This is DHARMa's question (Hartig), with sizes."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.checks.dispersion.probes import OVERDISPERSION, UNDERDISPERSION, WrongDispersion
from linecheck.checks.distribution.sentences import SHAPES
from linecheck.checks.distribution.zeros import EXCESS_ZEROS, MISSING_ZEROS, WrongZeros
from linecheck.checks.evidence import Evidence, Finding, Probe
from linecheck.checks.narration import Narrator, Words
from linecheck.checks.normality.probes import QUANTILE_GAP, NonNormality, shape_of
from linecheck.checks.phrases import name
from linecheck.models.glm.quantile_residuals import Tails, even_positions
from linecheck.prose import count, number
from linecheck.schemas.validate import ValidationCheckName
from linecheck.stats.outcome import CannotRun
from linecheck.validation.checks.check import Case, Check
from linecheck.validation.checks.intervals import SEGMENT_UNDERCOVERAGE, undercovered_segments
from linecheck.validation.checks.misses import Pattern, share
from linecheck.validation.errors import SMALLEST_RATE, Errors
from linecheck.validation.holdout import Holdout

# The parts of the check's budget.
ZEROS, SPREAD, SHAPE, SEGMENTS = 0.25, 0.35, 0.25, 0.15
# Segments are compared by how many of their rows lie in this outer share of their draws.
OUTER = 0.2


@dataclass(frozen=True)
class Simulated:
    observed: Floats
    draws: Floats
    residuals: Floats
    """Quantile residuals: where each row lies among its draws, as a normal score."""


def simulated(holdout: Holdout, errors: Errors) -> Simulated:
    """The draws move with any repairs of the mean. Counts are thinned, which keeps them counts of their family."""
    observed, draws, shift = holdout.observed, holdout.draws, holdout.shift(errors)
    assert draws is not None
    if shift is not None and _are_counts(observed) and _are_counts(draws):
        ratios = (1 + shift / np.maximum(holdout.predicted, 1e-9)).clip(0.01, 100)
        thin = np.random.default_rng(holdout.options.seed).binomial
        observed = thin(observed.astype(np.int64), np.minimum(1 / ratios, 1)).astype(float)
        draws = thin(draws.astype(np.int64), np.minimum(ratios, 1)).astype(float)
    elif shift is not None:
        observed = np.where(observed == 0, 0, observed - shift)
    below, above, places = (draws < observed).sum(axis=0), (draws > observed).sum(axis=0), len(draws) + 1
    tails = Tails(below / places, (places - below - above) / places, above / places)
    positions = even_positions(*(values.clip(-1e38, 1e38) for values in (observed, holdout.predicted)))
    return Simulated(observed, draws, tails.residuals(positions))


def _are_counts(values: Floats) -> bool:
    return bool(values.min() >= 0 and values.max() < 1e15 and (values == values.round()).all())


def examine(holdout: Holdout, errors: Errors) -> Evidence:
    """Wrong zeros spoil the spread, and a wrong spread the shape, so the findings come in that order."""
    found, sampling = simulated(holdout, errors), holdout.sampling
    centred = found.residuals - sampling.mean(found.residuals)
    spread = Errors(sampling, centred**2, np.ones(holdout.n)).overall.tests
    excess = spread.contrast(np.ones(1))
    ratio = max(1 + excess.estimate, 1e-3)
    dispersion = WrongDispersion(
        key=("wide" if ratio < 1 else "narrow",),
        p=min(excess.test.p / SPREAD, 1.0),
        sizes={OVERDISPERSION: ratio} if ratio > 1 else {UNDERDISPERSION: 1 / ratio},
        ratio=ratio,
        standard_error=excess.standard_error,
    )
    tried = [
        *_zeros(holdout, found),
        (Probe("dispersion", "t test of the residuals' variance", excess.test), dispersion),
    ]
    with suppress(CannotRun):
        probe, shape = shape_of(found.residuals, SHAPE)
        # The test of shape takes rows to be independent, so its evidence is discounted by what they share.
        level = Errors(sampling, centred, np.zeros(holdout.n)).overall.tests
        design_effect = level.contrast(np.ones(1)).standard_error ** 2 / level.variances[0]
        if sampling.weights is not None and not sampling.are_precisions:
            design_effect *= 1 + float(np.var(sampling.weights))
        tried.append((probe, replace(shape, p=shape.p ** (1 / design_effect))))
    is_outer = np.abs(found.residuals) > special.ndtri(1 - OUTER / 2)
    local = undercovered_segments(holdout, Errors(sampling, is_outer * 1.0, np.full(holdout.n, OUTER), True), SEGMENTS)
    return Evidence([*(probe for probe, _ in tried), *local.probes], [*(f for _, f in tried), *local.findings])


def _zeros(holdout: Holdout, found: Simulated) -> list[tuple[Probe, Finding]]:
    is_zero, chances, draws = found.observed == 0, (found.draws == 0).mean(axis=0), len(found.draws)
    if not chances.any() and is_zero.sum() < 2:
        return []
    binned = Errors(holdout.sampling, is_zero * 1.0, chances.clip(SMALLEST_RATE, 1 - SMALLEST_RATE), True).overall
    # The chances are themselves estimated, from the draws.
    tests = replace(binned.tests, variances=binned.tests.variances * (draws + 1) / (draws - 1))
    test, whole = tests.contrast(np.ones(1)).test, binned.whole
    finding = WrongZeros(
        key=("zeros",),
        p=min(test.p / ZEROS, 1.0),
        sizes={EXCESS_ZEROS: whole.miss / (1 - whole.expected)} if whole.miss > 0 else {MISSING_ZEROS: -whole.miss},
        observed=int(is_zero.sum()),
        expected=float(chances.sum()),
    )
    return [(Probe("zeros", "Test of the number of zeros against the draws'", test), finding)]


def _alarm(case: Case, finding: Finding) -> Words:
    y, meaning = name(case.holdout.spec.observed), "Intervals and risks taken from the model will be wrong."
    if isinstance(finding, WrongZeros):
        seen = f"There are {count(finding.observed, 'zero')} in {y}, where the draws have {finding.expected:,.0f}"
        if finding.observed > finding.expected:
            return Words(seen, meaning, ["Let the counts vary more, or use a hurdle or zero-inflated model."])
        return Words(seen, meaning, ["If zeros cannot be recorded, use a truncated or hurdle model."])
    if isinstance(finding, WrongDispersion):
        how, change = ("more", "wider") if finding.ratio > 1 else ("less", "narrower")
        return Words(
            f"The values of {y} scatter {how} than the draws do: the quantile residuals have a variance of "
            f"{number(finding.ratio, 2)}, not 1",
            meaning,
            [f"Give the model a {change} distribution."],
        )
    if isinstance(finding, NonNormality):
        seen = f"The distribution of {y} {SHAPES[finding.shape]} the draws give it"
        return Words(seen, meaning, ["Try another family, or another scale for the response."])
    assert isinstance(finding, Pattern)
    inside = finding.parts[0]
    return Words(
        f"Where {finding.where} ({count(inside.rows, 'row')}), {y} scatters more than the draws do: "
        f"{share(inside.observed)} of the rows lie in their outer {share(OUTER)}",
        meaning,
        [f"Let the model's spread follow {name(finding.bins.name)}."],
    )


def _passing(case: Case, finding: Finding) -> Words:
    y = name(case.holdout.spec.observed)
    if finding.p < case.standard.level:
        return Words(f"The values of {y} scatter a little differently from the draws, but too slightly to matter")
    return Words(f"The spread, shape and zeros of {y} show no clear departure from the draws'")


CHECK = Check(
    name=ValidationCheckName.DISTRIBUTION,
    applies_to=lambda holdout: holdout.draws is not None and holdout.spec.kind != "probability",
    examine=examine,
    budget=30,
    thresholds=(OVERDISPERSION, UNDERDISPERSION, EXCESS_ZEROS, MISSING_ZEROS, QUANTILE_GAP, SEGMENT_UNDERCOVERAGE),
    describe=Narrator(_alarm, _passing).paragraph,
)
