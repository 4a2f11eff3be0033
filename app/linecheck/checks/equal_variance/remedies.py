"""Steps for unequal spread: logs, a variance for each level, weights, other scales and other standard errors."""

from collections.abc import Iterator
from dataclasses import replace

from linecheck.checks.check import Case
from linecheck.checks.equal_variance.probes import UnequalSpread
from linecheck.checks.equal_variance.spread import Spread, SpreadAlong, SpreadByGroup
from linecheck.checks.equal_variance.weights import LONGEST_WEIGHTS, spellings
from linecheck.edits import errors, scales, structures
from linecheck.edits.step import Cost, Premise, Step
from linecheck.formula.parser import parse_expression
from linecheck.formula.syntax import Name
from linecheck.models.context import Context
from linecheck.models.predictors import Grouping

READING = "The coefficients are read as before. Noisy rows count for less, so the estimates are more precise."
MOST_WEIGHTINGS, MOST_GROUPINGS = 3, 2
# The SD is about proportional to a predictor when it grows at least as this power of it.
NEARLY_PROPORTIONAL = 0.6


def propose(case: Case) -> Iterator[Step]:
    context = case.context
    spreads = [finding.spread for finding in case.judgement.causes if isinstance(finding, UnequalSpread)]
    yield from scales.logs(context)
    for grouping in _unequal_groupings(case, spreads)[:MOST_GROUPINGS]:
        yield from structures.variance_by_level(context, grouping)
    # Sampling and frequency weights say whom the rows stand for, so any other weights would change the population.
    may_reweight = case.context.frame.spec.weight_type == "precision" or case.context.frame.spec.weights is None
    # The spread of a yes-or-no or piled response comes with its mean, and calls for another family of model.
    if may_reweight and not context.frame.response_kind.is_lumpy:
        yield from _weights(case, spreads)
    yield from errors.for_design(context)
    yield from scales.powers_of_response(context)
    for spread in spreads:
        yield from _ratio(context, spread)


def _unequal_groupings(case: Case, spreads: list[Spread]) -> list[Grouping]:
    """Returns those held to be a cause, and then any category that shows a spread that was put down to an axis."""
    causes = [spread.grouping for spread in spreads if isinstance(spread, SpreadByGroup)]
    clear = {probe.label for probe in case.judgement.evidence.probes if probe.outcome.p < case.context.options.alpha}
    return causes + [f for f in case.context.factors if f.name in clear - {cause.name for cause in causes}]


def _weights(case: Case, spreads: list[Spread]) -> Iterator[Step]:
    context, given = case.context, case.context.frame.specification.weights
    if given is not None and any(_follows_weights(context, spread) for spread in spreads):
        # To even out this spread would be to cancel the caller's weights.
        question = f"Is {given.short} a survey weight, rather than 1/variance?"
        yield errors.errors_step("treat the weights as sampling weights", {"weight_type": "sampling"}, question)
        return
    # Weights that follow time would only choose which years to believe.
    spreads = [spread for spread in spreads if not _follows_time(context, spread)]
    others = [
        f.spread for f in case.runners_up if isinstance(f, UnequalSpread) and not _follows_time(context, f.spread)
    ]
    own = [spellings(context, spread) for spread in spreads]
    choices = [[texts[min(i, len(texts) - 1)] for texts in own if texts] for i in range(2)]
    choices += [texts[:1] for texts in own]
    choices += [spellings(context, spread)[:1] for spread in others]
    products = dict.fromkeys(_product([given.text, *c] if given else c) for c in choices if c)
    for weights in [text for text in products if len(text) <= LONGEST_WEIGHTS][:MOST_WEIGHTINGS]:
        action = f"weight the rows by {weights}" + (f" in place of {given.short}" if given else "")
        changes = {"weights": weights, "weight_type": "precision"}
        yield Step("weights", action, READING, Cost.WEIGHTS + len(weights) // 20, changes, ("weights",))


def _follows_time(context: Context, spread: Spread) -> bool:
    return isinstance(spread, SpreadAlong) and spread.axis is context.timeline


def _follows_weights(context: Context, spread: Spread) -> bool:
    return isinstance(spread, SpreadAlong) and spread.axis.node == context.frame.specification.weights


def _product(factors: list[str]) -> str:
    return factors[0] if len(factors) == 1 else " * ".join(f"({factor})" for factor in factors)


def _ratio(context: Context, spread: Spread) -> Iterator[Step]:
    """Yields the response for each unit of a predictor, where the spread is proportional to it, as it is for totals."""
    y = context.frame.formula.response
    if not isinstance(y, Name) or context.frame.offset is not None or not isinstance(spread, SpreadAlong):
        return
    least, most = spread.ends
    x = spread.axis.node
    if x and scales.can_log(context, spread.axis) and 1 < (most / least) ** NEARLY_PROPORTIONAL < spread.ratio:
        reading = f"Coefficients are changes in {y.short} for each unit of {x.short}, which is another question."
        step = scales.response_step(context, parse_expression(f"I({y.text}/{x.text})"), reading, Cost.RATIO)
        question = f"Is {y.short} for each unit of {x.short} what you want to explain?"
        yield replace(step, subject=("ratio",), premise=Premise.ANOTHER_QUESTION, question=question)
