"""Do the groups' levels follow a predictor? If so, its slope mixes comparisons within groups with those between them.

The probe adds each group's mean of the predictor to the model (Mundlak 1978), which is Hausman's test in another form.
"""

from collections.abc import Iterator

import numpy as np

from linecheck.arrays import Floats
from linecheck.checks.evidence import Finding, Probe, Threshold
from linecheck.checks.random_effects.findings import SLIGHT_SLOPE_BIAS, SLOPE_BIAS, LevelsFollowPredictor
from linecheck.models.context import Context
from linecheck.models.mixed.random_part import GroupRegression
from linecheck.models.predictors import Grouping, Predictor
from linecheck.models.working import WorkingModel
from linecheck.stats.added import new_directions
from linecheck.stats.outcome import CannotRun

# A predictor must have this share of its variance between the groups, and this share within them.
LEAST_SHARE = 1e-4
# In many rows even a bias below this share of the effect can be several standard errors.
SLIGHT_SHARE = 0.05
MOST_LEVELS, MOST_PREDICTORS = 12, 30
# From this p-value down the variances are estimated anew with the means in the model, for an exact test.
WORTH_A_REFIT = 0.1


def following(context: Context, working: WorkingModel, regression: GroupRegression) -> Iterator[tuple[Probe, Finding]]:
    grouping = regression.grouping
    if regression.effect or not grouping.has_intercepts:
        return
    factors = [factor for factor in context.factors if len(factor.category.levels) <= MOST_LEVELS]
    predictors: list[Predictor | Grouping] = [*context.predictors, *factors]
    for predictor in predictors[:MOST_PREDICTORS]:
        if (means := _group_means(context, regression, predictor)) is None:
            continue
        try:
            test = working.solver.columns_test(working.take(means))
        except CannotRun:
            continue
        if test.p < WORTH_A_REFIT:
            test = working.refit_test(means.copy) or test
        change = _change_with(context.model.working, means)
        method = "F test of adding each group's mean of the variable (Mundlak)"
        yield (
            Probe("group_means", method, test, (predictor.name,), grouping.groups.name),
            LevelsFollowPredictor(
                key=("group means", predictor.name, grouping.groups.name),
                p=test.p,
                sizes=_sizes(context, change),
                grouping=grouping,
                predictor=predictor,
                means=means,
                change=change,
            ),
        )


def _sizes(context: Context, change: Floats) -> dict[Threshold, float]:
    directions, model = context.comparisons.directions, context.model
    moves, effects = np.abs(directions @ change), np.abs(directions @ model.coefficients.projections)
    is_slight, errors = moves < SLIGHT_SHARE * effects, moves / model.working.sd_of_shifts(1)
    sizes = {SLOPE_BIAS: errors[~is_slight], SLIGHT_SLOPE_BIAS: errors[is_slight]}
    return {threshold: float(found.max()) for threshold, found in sizes.items() if len(found)}


def _group_means(context: Context, regression: GroupRegression, predictor: Predictor | Grouping) -> Floats | None:
    """Return None unless the predictor varies both between the groups and within them."""
    codes, roots = regression.grouping.groups.codes, context.frame.weights.roots
    columns = predictor.category.indicators(1) * 1.0 if isinstance(predictor, Grouping) else predictor.scores[None]
    weights = np.ones(len(codes)) if roots is None else roots**2
    totals = np.bincount(codes, weights)
    means = np.array([(np.bincount(codes, weights * column) / totals)[codes] for column in columns])
    between, within, total = means.var(axis=1).sum(), (columns - means).var(axis=1).sum(), columns.var(axis=1).sum()
    return means if min(between, within) > LEAST_SHARE * total else None


def _change_with(given: WorkingModel, means: Floats) -> Floats:
    """Return how the projections change when these columns join the model."""
    treated = given.solver.treated(means)
    if not len(fresh := new_directions(given.basis, treated)):
        return np.zeros(given.width)
    slopes = np.linalg.lstsq(fresh @ treated.T, fresh @ given.residuals)[0]
    return -(slopes @ treated) @ given.basis * given.unit
