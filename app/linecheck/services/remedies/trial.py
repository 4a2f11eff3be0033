"""One changed model, refitted and checked."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats
from linecheck.checks.check import Case
from linecheck.checks.influence.findings import Outliers
from linecheck.edits.step import Cost, Kind, Premise, Step
from linecheck.formula.terms import Formula
from linecheck.models.response_scale import response_column, untransformed_likelihood
from linecheck.schemas.base import CheckName
from linecheck.schemas.checks import Verdict
from linecheck.schemas.requests import ModelSpec
from linecheck.verdicts.assessment import Assessment
from linecheck.verdicts.overall import verdict_on

# A fit is much better when AIC falls by this much, and by this much for each row (about 2% of the variance).
MUCH_BETTER_AIC, MUCH_BETTER_A_ROW = 10, 0.02
# A GLM's checks of the spread and the shape, and what least squares calls them.
EARLIER_NAMES: dict[CheckName, CheckName] = {
    CheckName.DISPERSION: CheckName.EQUAL_VARIANCE,
    CheckName.DISTRIBUTION: CheckName.NORMALITY,
}


@dataclass(frozen=True)
class Alarm:
    size: float
    """The size of the problem, over the size from which it warns."""
    is_allowed_for: bool
    """Whether the recommended standard errors allow for it."""
    is_hint: bool
    """Whether it is only a pattern in the bare order of the rows, which sorting alone can make."""


@dataclass(frozen=True)
class Slopes:
    """The coefficients other than the intercept, with their recommended standard errors."""

    names: list[str]
    estimates: Floats
    errors: Floats


@dataclass(frozen=True)
class Refit:
    """What is kept of a refit, whose arrays are too large to hold twenty of."""

    steps: tuple[Step, ...]
    spec: ModelSpec
    rows: int
    span: int
    """The rows, with those that only serve as the past of others. AICs can be compared when their spans are equal."""
    aliased: int
    aic: float
    """On the scale of the untransformed response, and scaled up from the rows to the span."""
    is_discrete: bool
    slopes: Slopes
    formula: Formula

    @property
    def subjects(self) -> frozenset[tuple[str, ...]]:
        return frozenset(step.subject for step in self.steps)

    @property
    def cost(self) -> int:
        return sum(step.cost for step in self.steps) + Cost.FURTHER_STEP * max(len(self.steps) - 1, 0)

    def has(self, kind: Kind) -> bool:
        return any(step.kind == kind for step in self.steps)

    @property
    def models_errors(self) -> bool:
        """Whether a part of its likelihood comes from fitting the errors, and not the mean."""
        return self.has("weights") or self.has("error_structure")

    def assumes(self, premise: Premise) -> bool:
        return any(step.premise is premise for step in self.steps)

    def is_comparable(self, other: "Refit") -> bool:
        """Whether the two AICs measure the same thing. A penalised fit gives up likelihood on purpose."""
        is_alike = self.is_discrete == other.is_discrete and self.spec.estimator == other.spec.estimator
        return is_alike and self.span == other.span

    def gain_over(self, other: "Refit") -> float:
        """Returns the fall in AIC for each row, or 0 if it is slight. Only a better mean is a gain."""
        fall = other.aic - self.aic
        is_much = fall > max(MUCH_BETTER_AIC, MUCH_BETTER_A_ROW * self.rows)
        return fall / self.rows if is_much and self.is_comparable(other) and not self.models_errors else 0.0


@dataclass(frozen=True)
class Trial(Refit):
    """A refit that has been checked."""

    verdict: Verdict
    alarms: dict[CheckName, Alarm]
    """The problems left, in the order in which to repair them."""
    allowed_for: dict[CheckName, Alarm]
    """The problems that stay in the model, but which this trial's new standard errors allow for."""
    symptoms: dict[CheckName, CheckName]
    """The checks that still raise an alarm, each with the problem that explains it."""
    has_wrong_rows: bool
    """Whether a gap sets some rows apart from all the others."""

    @property
    def remaining(self) -> list[CheckName]:
        return list(self.alarms)

    def repairs(self, other: "Trial") -> list[CheckName]:
        return [problem for problem in other.alarms if problem not in self.alarms]

    def ends(self, other: "Trial") -> list[CheckName]:
        """Returns the problems repaired whose checks now pass, and do not go on as a symptom or under another name."""
        goes_on = {*self.symptoms, *self.renamed(other).values()}
        return [problem for problem in self.repairs(other) if problem not in goes_on]

    def renamed(self, other: "Trial") -> dict[CheckName, CheckName]:
        """Returns the alarms that a new family has only given another name, each with its earlier one."""
        if not self.has("family"):
            return {}
        return {now: before for now, before in EARLIER_NAMES.items() if now in self.alarms and before in other.alarms}


def refit_of(assessment: Assessment, steps: tuple[Step, ...] = ()) -> Refit:
    model, frame, coefficients = assessment.model, assessment.frame, assessment.model.coefficients
    own, errors = coefficients.slopes, np.nan_to_num(assessment.inference.recommended.standard_errors)
    span = frame.n + sum(drop.observations for drop in frame.selection.dropped if drop.reason == "no_earlier_value")
    return Refit(
        steps=steps,
        spec=frame.spec,
        rows=frame.n,
        span=span,
        aliased=len(coefficients.aliased),
        aic=untransformed_likelihood(model, response_column(frame)).unit_free_aic * span / frame.n,
        is_discrete=model.likelihood.is_discrete,
        slopes=Slopes(coefficients.names[own], coefficients.estimates[own], errors[own]),
        formula=frame.formula,
    )


def trial_of(assessment: Assessment, start: Trial | None = None, refit: Refit | None = None) -> Trial:
    """`assessment` is of the model as given, or else of a `refit` that is one step from `start`."""
    refit, judgements = refit or refit_of(assessment), assessment.judgements
    alarms = {check: _alarm(assessment.case(check)) for check in assessment.problems}
    allowed_for = {}
    if start and refit.steps[-1].kind == "standard_errors":
        # Other errors leave every status as it was, and repair a problem by being the first to allow for it.
        open_before = {check for check, alarm in start.alarms.items() if not alarm.is_allowed_for}
        allowed_for = {c: alarms.pop(c) for c in list(alarms) if alarms[c].is_allowed_for and c in open_before}
    return Trial(
        **vars(refit),
        verdict=verdict_on(assessment),
        alarms=alarms,
        allowed_for=allowed_for,
        symptoms={check: cause for check, found in judgements.items() if (cause := found.explained_by)},
        has_wrong_rows=any(isinstance(f, Outliers) and f.is_apart for f in judgements[CheckName.INFLUENCE].causes),
    )


def _alarm(case: Case) -> Alarm:
    causes = case.judgement.causes
    effects = [case.standard.deciding_effect(finding) for finding in causes if finding.sizes]
    return Alarm(
        size=max(((effect.value or 0) / effect.warn_at for effect in effects), default=1.0),
        is_allowed_for=bool(causes) and all(finding.is_allowed_for(case.inference) for finding in causes),
        is_hint=bool(causes) and all(finding.is_hint for finding in causes),
    )
