"""What the problems, taken together, cost each use of the model."""

from linecheck.checks.check import Harm
from linecheck.checks.grading import worst
from linecheck.models.glm.working import GlmWorking
from linecheck.schemas.base import Status
from linecheck.schemas.checks import Trust
from linecheck.verdicts.assessment import Assessment


def trust_in(assessment: Assessment) -> Trust:
    harms = [_harm_of_design(assessment)]
    harms += [harm(assessment.case(name)) for name in assessment.problems if (harm := assessment.checks[name].harm)]
    estimates = worst(harm.estimates for harm in harms)
    predictions = worst([estimates, *(harm.prediction_intervals for harm in harms)])
    return Trust(
        estimates=estimates,
        confidence_intervals=worst([estimates, *(harm.confidence_intervals for harm in harms)]),
        recommended_intervals=worst([estimates, *(harm.recommended_intervals for harm in harms)]),
        prediction_intervals="not_assessed" if _predicts_only_a_chance(assessment) else predictions,
    )


def _predicts_only_a_chance(assessment: Assessment) -> bool:
    """A new yes or no has a probability, and no interval."""
    working = assessment.model.working
    return isinstance(working, GlmWorking) and working.outcomes.is_binary


def _harm_of_design(assessment: Assessment) -> Harm:
    """Returns what the way of collecting the rows costs, even where every check passes."""
    if assessment.obstacle:
        unknown: Status = "not_assessed"
        return Harm(unknown, unknown, unknown, unknown)
    inference = assessment.inference
    # The classical errors take any weights for precisions.
    of_survey = inference.misstatement if assessment.frame.weights.are_sampling else "pass"
    return Harm(
        confidence_intervals=worst([of_survey, "warn" if inference.lone_clusters else "pass"]),
        recommended_intervals="warn" if inference.has_few_df or inference.lone_clusters else "pass",
    )
