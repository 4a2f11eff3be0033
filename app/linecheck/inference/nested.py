"""The tests between two models, one of which contains the other."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from linecheck.arrays import Floats
from linecheck.inference.errors import Inference
from linecheck.models.estimating import SeveralBlocks, equations_of
from linecheck.models.frame import ModelFrame
from linecheck.models.protocol import FittedModel
from linecheck.stats.outcome import Outcome, chi_square_test, f_test
from linecheck.stats.wald import wald_test


@dataclass(frozen=True)
class Nesting:
    small: FittedModel
    large: FittedModel

    @classmethod
    def of(cls, one: FittedModel, other: FittedModel) -> "Nesting | None":
        """Returns None unless one contains the other, with the same response, rows and weights."""
        pair = cls(*sorted((one, other), key=lambda model: model.likelihood.parameters))
        small, large = pair.small, pair.large
        if not (pair.added and _are_alike(small, large) and _has_variances(large.frame, small.frame)):
            return None
        if isinstance(large, SeveralBlocks):
            by_parts = NestingByParts(small, large)
            return by_parts if by_parts.holds else None
        # A model that can fit one arbitrary member of another's span can fit them all, absorbed levels included.
        arbitrary = np.random.default_rng(0).standard_normal(small.frame.n)
        member = small.working.solver.fitted_to(arbitrary)
        # The two fits differ by a member of that span only if they have the same offset.
        change = large.linear_predictor - pair._in_large_order(small.linear_predictor)
        spans = pair._spans(pair._in_large_order(member), 0) and pair._spans(change, large.working.unit**2)
        return pair if spans else None

    @property
    def added(self) -> int:
        return self.large.likelihood.parameters - self.small.likelihood.parameters

    def classical_test(self) -> Outcome | None:
        """R's `anova`. A variance of zero lies on the edge of its range, so its p-value is up to twice too large."""
        small, large, frame = self.small, self.large, self.large.frame
        if frame.spec.estimator == "firth" or small.frame.spec.estimator == "firth":
            return None
        if frame.random or large.likelihood.in_full:
            return chi_square_test(max(2 * (large.likelihood.full.log - small.likelihood.full.log), 0), self.added)
        before, after, df = small.statistics(), large.statistics(), large.working.df
        if before.deviance is None or after.deviance is None or after.dispersion is None:
            change = large.working.solver.weighted(large.fitted - self._in_large_order(small.fitted))
            return f_test(float(change @ change), self.added, large.working.rss * large.working.unit**2, df)
        if frame.weights.are_sampling:
            return None
        if after.dispersion != 1:
            return f_test(before.deviance - after.deviance, self.added, after.dispersion * df, df)
        # Two negative binomials differ in theta too, which only the likelihood takes in.
        gain = 2 * (large.likelihood.log - small.likelihood.log)
        return None if math.isnan(gain) else chi_square_test(max(gain, 0), self.added)

    def recommended_test(self, inference: Inference) -> Outcome | None:
        """The Wald test of the added coefficients. `inference` is the larger model's.

        None where the larger model adds absorbed levels or random terms, which have no coefficients to test.
        """
        large, working, small = self.large, self.large.working, self.small
        columns = self._in_large_order(small.frame.design_matrix()[:, small.coefficients.columns].T)
        columns = columns[int(small.frame.design.intercept) :]
        columns -= columns.mean(axis=1, keepdims=True) * small.frame.design.intercept
        inside = working.solver.treated(columns) @ working.basis
        inside = np.vstack([inside, large.coefficients.constant] if small.frame.design.intercept else [inside])
        inside /= np.linalg.norm(inside, axis=1, keepdims=True) + 1e-300
        added = linalg.null_space(inside, rcond=1e-9).T
        if len(added) != self.added:
            return None
        target = large.linear_predictor - (0 if large.frame.offset is None else large.frame.offset)
        scores = added @ (working.solver.treated(target) @ working.basis)
        return wald_test(added, scores, inference.covariance, working.basis, inference.coarsest_way)

    def _in_large_order(self, values: Floats) -> Floats:
        moved = np.empty_like(values)
        order = [np.argsort(model.frame.rows, kind="stable") for model in (self.large, self.small)]
        moved[..., order[0]] = values[..., order[1]]
        return moved

    def _spans(self, values: Floats, rounding: float) -> bool:
        left = values - self.large.working.solver.fitted_to(values)
        return bool(left @ left <= 1e-10 * (values @ values + rounding))


class NestingByParts(Nesting):
    """Each part of the larger model contains that of the smaller."""

    @property
    def holds(self) -> bool:
        return all(is_inside for _, _, is_inside in self._parts())

    def classical_test(self) -> Outcome | None:
        gain = 2 * (self.large.likelihood.log - self.small.likelihood.log)
        return None if self.large.frame.weights.are_sampling else chi_square_test(max(gain, 0), self.added)

    def recommended_test(self, inference: Inference) -> Outcome | None:
        equations, parts = equations_of(self.large), list(self._parts())
        added = np.vstack([equations.placed(place, own) for place, (own, _, _) in enumerate(parts)])
        scores = np.concatenate([own @ projections for own, projections, _ in parts])
        return wald_test(added, scores, inference.covariance, equations.basis, inference.coarsest_way)

    def _parts(self) -> Iterator[tuple[Floats, Floats, bool]]:
        """Yields the directions that the larger part adds, its projections, and whether it contains the smaller."""
        for small, large in zip(*(equations_of(model).blocks[:2] for model in (self.small, self.large)), strict=True):
            offset = 0 if large.frame.offset is None else large.frame.offset
            span = self._in_large_order(small.coefficients.fitted_coordinates(small.frame).T)
            fits = np.array([self._in_large_order(small.linear_predictor), large.linear_predictor]) - offset
            rows, targets = large.coefficients.fitted_coordinates(large.frame), np.vstack([span, fits]).T
            inside = np.linalg.lstsq(rows, targets)[0]
            is_inside = np.allclose(rows @ inside, targets, rtol=0, atol=1e-7 * np.abs(targets).max())
            yield linalg.null_space(inside[:, : len(span)].T, rcond=1e-9).T, inside[:, -1], is_inside


def _are_alike(one: FittedModel, other: FittedModel) -> bool:
    def described(model: FittedModel) -> tuple[object, ...]:
        frame = model.frame
        kind = frame.spec.family, frame.spec.zeros, model.working.scale
        return frame.formula.response.text, kind, np.sort(frame.rows).tobytes()

    def weights(frame: ModelFrame) -> Floats:
        return np.ones(frame.n) if frame.weights.roots is None else frame.weights.roots[np.argsort(frame.rows)]

    return described(one) == described(other) and np.allclose(weights(one.frame), weights(other.frame), 1e-9, 0)


def _has_variances(large: ModelFrame, small: ModelFrame) -> bool:
    """Whether the larger model has the smaller's random terms, and its structure of the errors."""

    def carry_over(frame: ModelFrame) -> tuple[object, ...]:
        return frame.spec.correlation, frame.spec.order_by, frame.units and frame.units.columns

    if small.spec.variance_by not in (None, large.spec.variance_by):
        return False
    if small.spec.correlation is not None and carry_over(small) != carry_over(large):
        return False

    def terms(frame: ModelFrame) -> list[tuple[frozenset[str], set[str]]]:
        return [(grouping.groups.columns, set(plan.names)) for grouping in frame.random for plan in grouping.plans]

    wider = terms(large)
    return all(any(groups == other and own <= theirs for other, theirs in wider) for groups, own in terms(small))
