"""One changed model, refitted and checked, and how it is reported."""

import math
from dataclasses import dataclass

from linecheck.models.response_scale import log_jacobian, response_column
from linecheck.prose import count, listing, sentence
from linecheck.schemas.base import CheckName
from linecheck.schemas.checks import Verdict
from linecheck.schemas.remedies import Remedy
from linecheck.schemas.requests import ModelSpec
from linecheck.services.remedies.step import Step
from linecheck.verdict import grading
from linecheck.verdict.assessment import Assessment
from linecheck.verdict.overall import verdict_on
from linecheck.verdict.wording.common import TITLES

MUCH_BETTER_AIC = 10
CHOSEN_AFTER = "It was chosen after seeing the data, so its p-values are somewhat optimistic."
ALLOWED_FOR: tuple[CheckName, ...] = ("equal_variance", "independence")


@dataclass(frozen=True)
class Trial:
    """What is kept of a refit, whose arrays are too large to hold twenty of."""

    steps: tuple[Step, ...]
    spec: ModelSpec
    verdict: Verdict
    remaining: list[CheckName]
    failures: int
    size: float
    """Of the first remaining problem, over the size from which it warns."""
    rows: int
    aliased: int
    aic: float
    """On the scale of the untransformed response."""

    @property
    def cost(self) -> int:
        return sum(step.cost for step in self.steps)

    @property
    def families(self) -> frozenset[str]:
        return frozenset(step.family or step.action for step in self.steps)

    @property
    def badness(self) -> tuple[int, int]:
        return len(self.remaining), self.failures

    def fits_better_than(self, other: "Trial") -> bool:
        """A better fit is progress only on a missed curve or season, not on the spread or shape."""
        is_about_mean = other.verdict.primary_issue in ("linearity", "independence") or "linearity" in other.remaining
        return is_about_mean and self.rows == other.rows and self.aic < other.aic - MUCH_BETTER_AIC


def trial_of(assessment: Assessment, steps: tuple[Step, ...]) -> Trial:
    verdict, remaining = verdict_on(assessment), assessment.problems
    if any(step.kind == "standard_errors" for step in steps) and not grading.is_alarm(
        verdict.trust.recommended_intervals
    ):
        remaining = [problem for problem in remaining if problem not in ALLOWED_FOR]
    failures = sum(assessment.judgements[problem].status == "fail" for problem in remaining)
    sizes = [grading.deciding_effect(f) for problem in remaining[:1] for f in assessment.causes(problem)[:1]]
    size = max(((effect.value or 0) / effect.warn_at for effect in sizes), default=0.0)
    fit = assessment.fit
    likelihood = fit.log_likelihood + log_jacobian(fit, response_column(fit))
    aic = fit.information_criteria(likelihood)[0] if math.isfinite(likelihood) else math.nan
    return Trial(steps, fit.spec, verdict, remaining, failures, size, fit.n, len(fit.design.names) - fit.rank, aic)


def as_remedy(trial: Trial, original: Trial) -> Remedy:
    repairs = [problem for problem in original.remaining if problem not in trial.remaining]
    lost, last = max(original.rows - trial.rows, 0), trial.steps[-1]
    titles = listing([TITLES[problem] for problem in repairs], 5)
    sentences = [sentence(", and ".join(step.action for step in trial.steps)) + "."]
    if trial.verdict.status == "not_assessed":
        sentences.append("The model then fits every row exactly.")
    elif not repairs:
        better = (
            f"That fits better (AIC falls by {original.aic - trial.aic:,.0f}), but"
            if trial.fits_better_than(original)
            else "Even so,"
        )
        sentences.append(f"{better} the alarm on {listing([TITLES[problem] for problem in trial.remaining], 5)} stays.")
    elif trial.remaining:
        left = listing([TITLES[problem] for problem in trial.remaining], 5)
        sentences.append(f"That ends the alarm on {titles}, but leaves one on {left}.")
    elif last.kind == "standard_errors":
        sentences.append(
            "The statuses describe the model and so an alarm stays, but the recommended intervals can be trusted."
        )
    else:
        sentences.append(f"That ends the alarm on {titles}, and no other is raised.")
    if lost:
        sentences.append(f"It loses {lost:,} of the {count(original.rows, 'row')}.")
    return Remedy(
        kind=last.kind if len(trial.steps) == 1 else "combined",
        summary=" ".join(sentences),
        model=trial.spec,
        verdict=trial.verdict,
        interpretation=" ".join([*dict.fromkeys(step.reading for step in trial.steps), CHOSEN_AFTER]),
        repairs=repairs,
        remaining=trial.remaining,
        rows_lost=lost,
    )
