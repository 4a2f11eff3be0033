"""Do the prediction intervals hold the share of rows that they claim, overall and in every segment?"""

from dataclasses import replace

import numpy as np

from linecheck.checks.evidence import Evidence, Finding, Probe, Threshold
from linecheck.checks.narration import Narrator, Words
from linecheck.checks.phrases import SEEN_RELIABLY, name
from linecheck.prose import count
from linecheck.schemas.validate import ValidationCheckName
from linecheck.validation.checks import misses
from linecheck.validation.checks.check import Case, Check
from linecheck.validation.checks.misses import Miss, Pattern, share
from linecheck.validation.errors import Errors
from linecheck.validation.holdout import Holdout

# In log odds of lying outside. At these sizes 90% intervals hold 86% and 82% of the rows, and 95% ones 93% and 90%.
UNDERCOVERAGE = Threshold("undercoverage", 0.35, 0.7)
# The same in one segment, where 90% intervals then hold 82% and 71%.
SEGMENT_UNDERCOVERAGE = Threshold("segment_undercoverage", 0.7, 1.3)
# Intervals that are too wide mislead less, so this can only warn: when 90% intervals hold 96%.
OVERCOVERAGE = Threshold("overcoverage", 1.0, None)
# The overall coverage gets this part of the check's budget, and the segments the rest.
OVERALL_SHARE = 0.6


def outside(holdout: Holdout, errors: Errors) -> Errors:
    """The intervals move with any repairs of the mean."""
    assert holdout.bounds is not None
    shift, (lower, upper) = holdout.shift(errors), holdout.bounds
    observed = holdout.observed if shift is None else holdout.observed - shift
    is_beyond, is_on = (observed < lower) | (observed > upper), (observed == lower) | (observed == upper)
    return Errors.of_crossings(errors.sampling, is_beyond, is_on, 1 - holdout.spec.level)


def examine(holdout: Holdout, errors: Errors) -> Evidence:
    missed = outside(holdout, errors)
    rate, size = missed.overall.tests.contrast(np.ones(1)), missed.overall.whole.size
    overall = Miss(
        key=("narrow" if size > 0 else "wide",),
        p=min(rate.test.p / OVERALL_SHARE, 1.0),
        sizes={UNDERCOVERAGE: size} if size > 0 else {OVERCOVERAGE: -size},
        errors=missed,
        cost=0,
        least_seen=SEEN_RELIABLY * rate.standard_error,
    )
    local = undercovered_segments(holdout, missed, 1 - OVERALL_SHARE)
    probes = [Probe("coverage", "Test of the share of rows outside their intervals", rate.test), *local.probes]
    return Evidence(probes, [overall, *local.findings])


def undercovered_segments(holdout: Holdout, missed: Errors, budget: float) -> Evidence:
    """Looks for rows that lie outside more often than the rest do, and than they should."""
    probes, findings, ways = [], [], holdout.every_way
    for bins in ways:
        binned = missed.levelled.by(bins.codes.astype(np.intp))
        segment = misses.furthest_segment(bins, binned, side=1)
        test = binned.tests.contrast(misses.against_the_rest(binned, segment)).test
        p = test.p / 2 * misses.rival_segments(bins) * len(ways) / budget
        method = "t test of the segment with the most rows outside"
        probes.append(Probe("segment", method, test, (bins.name,), bins.describe(segment)))
        if p < holdout.options.alpha:
            found = Pattern(key=("narrow", bins.name), p=p, sizes={}, errors=missed, cost=0, bins=bins, segment=segment)
            cost = binned.part(segment).size ** 2 * float(binned.importance @ segment)
            findings.append(replace(found, sizes={SEGMENT_UNDERCOVERAGE: max(found.parts[0].size, 0)}, cost=cost))
    findings.sort(key=lambda finding: -finding.cost)
    return Evidence(sorted(probes, key=lambda probe: probe.outcome.p), [*findings])


def _held(holdout: Holdout, finding: Miss) -> str:
    whole, level = finding.errors.overall.whole, f"{100 * holdout.spec.level:g}%"
    assert holdout.covered is not None
    held = 1 - whole.expected - whole.miss if finding.after else holdout.sampling.mean(holdout.covered)
    return f"The {level} intervals hold {share(held)} of the rows"


def _alarm(case: Case, finding: Finding) -> Words:
    assert isinstance(finding, Miss) and case.holdout.bounds is not None
    holdout, (lower, upper) = case.holdout, case.holdout.bounds
    if isinstance(finding, Pattern):
        inside, rest = (1 - part.expected - part.miss for part in finding.parts)
        return Words(
            f"Where {finding.where} ({count(finding.parts[0].rows, 'row')}), the {100 * holdout.spec.level:g}% "
            f"intervals hold only {share(inside)} of the rows, against {share(rest)} elsewhere",
            advice=[f"Let the intervals' width follow {name(finding.bins.name)}."],
        )
    if OVERCOVERAGE in finding.sizes:
        advice = "Narrow them to the quantiles of held-out errors, unless caution is the aim."
        return Words(_held(holdout, finding), "They are wider than they need be.", [advice])
    below, above = (share(holdout.sampling.mean(side)) for side in (holdout.observed < lower, holdout.observed > upper))
    return Words(
        _held(holdout, finding).replace(" hold ", " hold only "),
        f"They promise more than the model knows: {below} of the rows lie below them, and {above} above.",
        ["Widen them to the quantiles of held-out errors, as conformal prediction does."],
    )


def _passing(case: Case, _: Finding) -> Words:
    overall = case.judgement.evidence.findings[0]
    assert isinstance(overall, Miss)
    if unsure := misses.if_unsure(case, overall):
        return Words(_held(case.holdout, overall), unsure)
    is_detected = overall.p < case.standard.level
    how = "which is close enough" if is_detected else "which is within chance of that"
    if not is_detected and overall.errors.ties is not None and not overall.errors.overall.whole.miss:
        how = "which is as near as values on the bounds allow"
    return Words(f"{_held(case.holdout, overall)}, {how}", "No segment clearly falls far short.")


CHECK = Check(
    name=ValidationCheckName.INTERVALS,
    applies_to=lambda holdout: holdout.bounds is not None,
    examine=examine,
    budget=30,
    thresholds=(UNDERCOVERAGE, SEGMENT_UNDERCOVERAGE, OVERCOVERAGE),
    describe=Narrator(_alarm, _passing).paragraph,
)
