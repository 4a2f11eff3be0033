"""The likelihood-ratio test between two linear models, at least one of them mixed, as lme4's `anova` gives it."""

import numpy as np

from linecheck.arrays import Floats
from linecheck.models.frame import ModelFrame
from linecheck.models.protocol import FittedModel
from linecheck.stats.least_squares import orthonormal
from linecheck.stats.outcome import Outcome, chi_square_test


def likelihood_ratio(one: FittedModel, other: FittedModel) -> Outcome | None:
    """Return None unless one contains the other, in its fixed part and its random part alike.

    A variance of zero lies on the edge of its range, so the p-value for one is up to twice too large.
    """
    small, large = sorted((one, other), key=lambda model: model.likelihood.parameters)
    added = large.likelihood.parameters - small.likelihood.parameters
    if not (added and _have_same_rows(small.frame, large.frame) and _has_random_part(large.frame, small.frame)):
        return None
    if not _has_fixed_part(large, small):
        return None
    return chi_square_test(max(2 * (large.likelihood.full.log - small.likelihood.full.log), 0), added)


def _have_same_rows(one: ModelFrame, other: ModelFrame) -> bool:
    def described(frame: ModelFrame) -> tuple[object, ...]:
        offsets, weights = sorted(offset.text for offset in frame.formula.offsets), frame.specification.weights
        return frame.formula.response.text, offsets, weights and weights.text, frame.spec.family, bool(frame.absorbed)

    return described(one) == described(other) and np.array_equal(np.sort(one.rows), np.sort(other.rows))


def _has_random_part(large: ModelFrame, small: ModelFrame) -> bool:
    def terms(frame: ModelFrame) -> list[tuple[frozenset[str], set[str]]]:
        return [(grouping.groups.columns, set(plan.names)) for grouping in frame.random for plan in grouping.plans]

    wider = terms(large)
    return all(any(groups == other and own <= theirs for other, theirs in wider) for groups, own in terms(small))


def _has_fixed_part(large: FittedModel, small: FittedModel) -> bool:
    inner, outer = _fixed_basis(small), _fixed_basis(large)
    return bool(np.sum((inner.T @ outer) ** 2) > inner.shape[1] - 1e-8)


def _fixed_basis(model: FittedModel) -> Floats:
    """Return an orthonormal basis of the design, with the rows in the order as sent."""
    frame = model.frame
    return orthonormal(model.coefficients.coordinates(frame.design_matrix()[np.argsort(frame.rows)]))
