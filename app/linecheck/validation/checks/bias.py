"""Are the predictions too high or too low on the whole?"""

import numpy as np

from linecheck.checks.evidence import Evidence, Finding, Probe
from linecheck.checks.narration import Narrator, Words
from linecheck.checks.phrases import SEEN_RELIABLY
from linecheck.prose import number, percent
from linecheck.schemas.validate import ValidationCheckName
from linecheck.stats.outcome import Outcome, t_test
from linecheck.validation.checks import misses
from linecheck.validation.checks.check import Case, Check
from linecheck.validation.checks.misses import Miss
from linecheck.validation.errors import Errors
from linecheck.validation.holdout import Holdout


def examine(holdout: Holdout, errors: Errors) -> Evidence:
    binned = errors.overall
    mean = binned.tests.contrast(np.ones(1))
    test = mean.test if errors.is_rate else max(mean.test, _without_skew(mean.test, errors), key=lambda test: test.p)
    finding = Miss(
        key=("bias",),
        p=test.p,
        sizes=misses.sizes_of(holdout, binned),
        errors=errors,
        cost=binned.cost,
        least_seen=SEEN_RELIABLY * mean.standard_error,
    )
    return Evidence([Probe("mean_error", "t test that the errors average zero", test)], [finding])


def _without_skew(test: Outcome, errors: Errors) -> Outcome:
    """Hall's (1992) correction. A sample that lacks the rare large errors seems both biased and precise."""
    parts = (
        errors.levelled.values if errors.sampling.weights is None else errors.levelled.values * errors.sampling.weights
    )
    parts = parts / (np.abs(parts).max() or 1)
    squares, t = parts * parts, min(max(test.statistic, -1e50), 1e50)
    skew = float(squares @ parts) / max(float(squares.sum()), 1) ** 1.5
    return t_test(t + skew * (t**2 / 3 + 1 / 6) + skew**2 * t**3 / 27, test.df[0])


def _alarm(case: Case, finding: Finding) -> Words:
    holdout, whole = case.holdout, case.holdout.errors.overall.whole
    if holdout.spec.kind == "mean":
        cost = whole.miss**2 / holdout.sampling.mean(holdout.errors.values**2)
        meaning = f"That makes up {'over 99%' if cost > 0.99 else percent(cost)} of the squared error."
        advice = f"Add {number(whole.miss)} to the predictions, or refit the model on rows like these."
    elif holdout.spec.kind == "probability":
        meaning = "Expected counts, and decisions at a fixed threshold, will be off."
        advice = (
            "Update the base rate, or refit the model on rows like these. Resampled or weighted classes cause this."
        )
    else:
        meaning, advice = "", "Shift the quantile until the right share lies above it, or refit the model."
    return Words(f"On the whole, {misses.in_figures(holdout, whole)}", meaning, [advice])


def _passing(case: Case, finding: Finding) -> Words:
    assert isinstance(finding, Miss)
    holdout, whole = case.holdout, case.holdout.errors.overall.whole
    if finding.p < case.standard.level:
        return Words(f"On the whole, {misses.in_figures(holdout, whole)}", "That is too slight to matter.")
    seen, said = misses.share(whole.expected + whole.miss), misses.share(whole.expected)
    figures = {
        "mean": f"the errors average {number(whole.miss, 2)}",
        "probability": f"the probabilities average {said}, and the outcome happens in {seen} of rows",
        "quantile": f"{seen} of rows exceed the quantile, where {said} should",
    }[str(holdout.spec.kind)]
    return Words(f"No clear bias was found: {figures}", misses.what_could_hide(holdout, finding, "a bias"))


CHECK = Check(
    name=ValidationCheckName.BIAS,
    examine=examine,
    budget=45,
    thresholds=misses.OVERALL,
    describe=Narrator(_alarm, _passing).paragraph,
    once_repaired="the bias is taken out",
)
