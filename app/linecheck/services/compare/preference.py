"""Which of several models to prefer, and why. Among those that fit about as well, the checks decide."""

from dataclasses import dataclass

from linecheck.checks.grading import SEVERITY, is_alarm
from linecheck.inference.errors import Inference
from linecheck.inference.nested import Nesting
from linecheck.models.protocol import Likelihood
from linecheck.prose import listing, number, ordinal, shorten
from linecheck.render.definition import error_structure
from linecheck.schemas.base import check_title
from linecheck.schemas.compare import ComparedModel
from linecheck.schemas.report import Report
from linecheck.stats.outcome import Outcome

# Models within this of the lowest AIC fit about equally well.
CLOSE_AIC = 2
# A model that fits this much worse does better in the checks only because its noise drowns the faults.
FAR_AIC = 10
# Two ways of writing one model differ by less than this, which is rounding.
SAME_AIC = 1e-6


@dataclass(frozen=True)
class Field:
    """The models compared, each on the rows that they share."""

    inferences: list[Inference]
    lines: list[ComparedModel]
    likelihoods: list[Likelihood]
    reports: list[Report]

    def nesting(self, i: int, j: int) -> Nesting | None:
        return Nesting.of(self.inferences[i].context.model, self.inferences[j].context.model)

    def recommended_test(self, i: int, j: int) -> Outcome | None:
        if (nesting := self.nesting(i, j)) is None:
            return None
        return nesting.recommended_test(self.inferences[i if nesting.large is self.inferences[i].context.model else j])

    def is_aic_honest(self, i: int) -> bool:
        """An AIC takes the rows to be independent, and a weight to be worth what it says."""
        frame = self.inferences[i].context.frame
        is_in_time = frame.is_ordered and frame.spec.correlation is None
        is_dependent = (frame.clusters is not None and not frame.random) or is_in_time or frame.places is not None
        return not (is_dependent or frame.weights.are_sampling or self.likelihoods[i].weight_unit != 1)

    def named(self, i: int) -> str:
        fit = self.reports[i].fit
        family = "" if fit.family == "gaussian" else f", {fit.family.replace('_', ' ')} with the {fit.link} link"
        errors = f", with {structure}" if (structure := error_structure(self.reports[i].model)) else ""
        zeros = {None: "", "hurdle": " and a hurdle", "inflated": " and extra zeros"}[self.reports[i].model.zeros]
        return f"the {ordinal(i + 1)} model ({shorten(fit.formula, 80)}{family}{zeros}{errors})"


def aic_gap(aic: float, lowest: float) -> float:
    return aic - lowest if aic - lowest > SAME_AIC else 0.0


def preference(field: Field) -> tuple[int | None, str]:
    lines = field.lines
    aics = {i: field.likelihoods[i].unit_free_aic for i, line in enumerate(lines) if line.comparable}
    if len(aics) > 1:
        best, why = _by_aic(field, aics)
        apart = [f"the {ordinal(i + 1)} model" for i in range(len(lines)) if i not in aics]
        aside = f" The likelihood of {listing(apart, 10)} cannot be compared with the others'." if apart else ""
    else:
        best, aside = max(range(len(lines)), key=lambda i: lines[i].rank), ""
        why = "the terms that it adds are beyond chance"
        if len(lines) < 2 or not all(field.recommended_test(best, i) for i in range(len(lines)) if i != best):
            return None, "There are no two models whose likelihoods can be compared. Judge each by its own verdict."
    if len(aics) < 2 or not field.is_aic_honest(best):
        best, why = _simplest_not_rejected(field, best, why)
    return best, f"Prefer {field.named(best)}: {why}. {_state(field.reports[best])}{aside}"


def _by_aic(field: Field, aics: dict[int, float]) -> tuple[int, str]:
    lines, gaps = field.lines, {i: aic_gap(aic, min(aics.values())) for i, aic in aics.items()}
    lowest, second, *_ = sorted(gaps, key=gaps.__getitem__)
    severity = {i: SEVERITY[lines[i].status] if lines[i].status != "not_assessed" else 1 for i in gaps}
    rivals = [i for i in gaps if gaps[i] <= FAR_AIC]
    soundest = [i for i in rivals if severity[i] == min(severity[j] for j in rivals)]
    close = [i for i in soundest if gaps[i] <= min(gaps[j] for j in soundest) + CLOSE_AIC]
    best = min(close, key=lambda i: (field.likelihoods[i].parameters, gaps[i]))
    scaled = "" if field.likelihoods[best].weight_unit == 1 else ", with the weights scaled to average 1"
    if best == lowest:
        lead = f"by {number(gaps[second], 2)}" if gaps[second] else f"level with the {ordinal(second + 1)} model's"
        return best, f"its AIC is the lowest, {lead}{scaled}"
    if lowest in soundest:
        return best, f"its AIC is within {CLOSE_AIC} of the lowest{scaled}, with fewer parameters"
    lead = number(gaps[best], 2)
    return best, f"it does best in the checks, although the AIC of {field.named(lowest)} is lower by {lead}{scaled}"


def _simplest_not_rejected(field: Field, best: int, why: str) -> tuple[int, str]:
    """Further terms must also stand under the recommended errors."""
    alpha, lines = field.inferences[best].context.options.alpha, field.lines
    for i in sorted((i for i, line in enumerate(lines) if line.rank < lines[best].rank), key=lambda i: lines[i].rank):
        if (test := field.recommended_test(best, i)) and test.p >= alpha:
            return i, (
                f"under the recommended errors, what {field.named(best)} adds could be chance (p = {number(test.p, 2)})"
            )
    return best, why


def _state(report: Report) -> str:
    """Says what the checks found. Collinearity is no assumption, so it can fail while the verdict passes."""
    verdict = report.verdict
    if verdict.status == "not_assessed":
        return "Its assumptions cannot be checked."
    statuses = {name: check.status for name, check in report.checks.items()}
    if alarms := [name for name, status in statuses.items() if is_alarm(status)]:
        alarms.sort(key=lambda name: name != verdict.primary_issue)
        return f"It still has a problem with {listing([check_title(name) for name in alarms], len(alarms))}."
    if unassessed := [check_title(name) for name, status in statuses.items() if status == "not_assessed"]:
        return f"It raises no alarm, but {listing(unassessed, len(unassessed))} could not be checked."
    return "It passes every check."
