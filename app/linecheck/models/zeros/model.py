"""A fitted two-part model, equal to pscl's `hurdle` and `zeroinfl`, or to a logistic and a gamma `glm`."""

import math
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.formula.evaluate import Scope
from linecheck.memo import cached_property
from linecheck.models.estimating import Equations
from linecheck.models.glm.links import LOG, Link
from linecheck.models.glm.model import RATIOS, GlmModel
from linecheck.models.glm.row_measures import MOST_REFITS, WORTH_A_REFIT, GlmRowMeasures
from linecheck.models.new_rows import predict_rows
from linecheck.models.protocol import Likelihood, Predicted, Residuals
from linecheck.models.terms import TermSpace
from linecheck.models.zeros.likelihood import MAIN, SHAPE, ZERO, TwoParts
from linecheck.models.zeros.working import TwoPartWorking
from linecheck.schemas.fit import FitStatistics
from linecheck.stats.blocks import joint_covariance
from linecheck.stats.deletion import largest
from linecheck.stats.outcome import Outcome
from linecheck.stats.sandwich import Covariance
from linecheck.stats.wald import wald_test


@dataclass(frozen=True)
class TwoPartRowMeasures(GlmRowMeasures):
    """The leverage is on the main part. Residuals are Pearson's, of both parts together."""

    working: TwoPartWorking

    @cached_property
    def standardized(self) -> Floats:
        return _pearson(self.working.fit.parts, self.working.observed) / np.sqrt(self.residual_variances)

    @cached_property
    def studentized(self) -> Floats:
        return self.standardized

    @cached_property
    def cooks_distance(self) -> Floats:
        """In whichever part the row moves more."""
        return np.where(self.has_residual, np.maximum(*self._by_part), np.nan)

    @cached_property
    def steering(self) -> Floats:
        """As in a GLM, the main part allows for overdispersion, and the largest in the zero part are refitted."""
        working, (main, zero) = self.working, self._by_part
        distances = np.maximum(main / max(working.sigma**2, 1), zero)
        for row in largest(zero, MOST_REFITS):
            if zero[row] > WORTH_A_REFIT and (fit := working.fit_without(row[None])):
                rise = 2 * (working.fit.log_likelihood - fit.log_likelihood)
                distances[row] = max(distances[row], rise / fit.columns[ZERO].shape[1])
        return distances

    @cached_property
    def _by_part(self) -> list[Floats]:
        parts = [block.working for block in self.working.blocks[:SHAPE]]
        return [p.residuals**2 * p.leverage / np.maximum(1 - p.leverage, 1e-4) ** 2 / p.width for p in parts]

    @cached_property
    def dffits(self) -> Floats:
        return self.standardized * np.sqrt(self.leverage / self.residual_variances)


@dataclass(frozen=True)
class TwoPartModel(GlmModel):
    """`coefficients` are the main part's. The linear predictor is the log of the mean, which takes in both parts."""

    working: TwoPartWorking
    equations: Equations
    inverse_information: Floats

    @property
    def parts(self) -> TwoParts:
        return self.working.fit.parts

    @property
    def link(self) -> Link:
        return LOG

    @cached_property
    def classical(self) -> Covariance:
        df = [math.inf if self.parts.is_count else len(self._above_zero) - self.coefficients.rank, math.inf, math.inf]
        blocks = [
            Covariance.with_df(np.eye(b.coefficients.rank), d) for b, d in zip(self.equations.blocks, df, strict=False)
        ]
        return joint_covariance(np.eye(len(self.inverse_information)), self.inverse_information, blocks)

    @cached_property
    def residuals(self) -> Residuals:
        return self._residuals_of(self.frame.observed, np.random.default_rng(self.seed))

    @cached_property
    def row_measures(self) -> TwoPartRowMeasures:
        return TwoPartRowMeasures(self.working)

    @cached_property
    def likelihood(self) -> Likelihood:
        """It has a probability for each zero, so even that of amounts cannot be set beside a plain density."""
        fit, rows = self.working.fit, self._above_zero
        log, parameters = fit.log_likelihood, sum(columns.shape[1] for columns in fit.columns)
        if not self.parts.is_count and self.family.log_likelihood:
            log = float(fit.weights @ np.log(np.where(fit.observed > 0, self.parts.chance, 1 - self.parts.chance)))
            log += self.family.log_likelihood(fit.observed[rows], self.parts.base_mean[rows], fit.weights[rows])
        return Likelihood(log, parameters + (not self.family.has_fixed_variance), self.frame.n, is_discrete=True)

    @cached_property
    def is_perfect(self) -> bool:
        return False

    def statistics(self) -> FitStatistics:
        parts, shape = self.parts, float(self.parts.shape[0])
        return FitStatistics(
            family=self.frame.spec.family,
            link=parts.link.name,
            dispersion=1.0 if parts.is_count else 1 / shape,
            theta=shape if parts.has_theta else None,
            ratio_name=RATIOS.get((self.family.measures, parts.link.name)),
        )

    def term_test(self, term: TermSpace) -> Outcome | None:
        """Wald's, of the term's coefficients in the main part."""
        if not term.coefficients:
            return None
        return wald_test(
            term.basis, term.basis @ self.coefficients.projections, self.classical, self.working.basis, None
        )

    @np.errstate(all="ignore")
    def combined(self, predictors: Floats) -> tuple[Floats, Floats]:
        parts = self.parts.at(predictors)
        return np.log(parts.mean), parts.log_mean_slopes[: len(predictors)]

    def predict(self, scope: Scope, rows: Ints) -> Predicted:
        blocks = tuple(predict_rows(block.frame, block.coefficients, scope, rows) for block in self.equations.blocks)
        linear, slopes = self.combined(np.array([block.linear_predictor for block in blocks]))
        coordinates = np.hstack(
            [block.coordinates * slope[:, None] for block, slope in zip(blocks, slopes, strict=True)]
        )
        return Predicted(blocks[MAIN].design, coordinates, linear, blocks=blocks)

    def simulate(self, rng: np.random.Generator) -> Residuals:
        return self._residuals_of(self.parts.scatter.distribution.sample(rng), rng)

    @cached_property
    def _above_zero(self) -> Ints:
        return np.flatnonzero(self.frame.observed)

    def _residuals_of(self, observed: Floats, rng: np.random.Generator) -> Residuals:
        quantile = self.parts.scatter.tails(observed).residuals(rng.uniform(size=len(observed)))
        return Residuals(
            response=observed - self.parts.mean,
            plotted=quantile,
            normal=np.where(self.working.leverage < 1, quantile, np.nan),
            label="quantile residual",
            by_family={"pearson": _pearson(self.parts, observed), "quantile_residual": quantile},
        )


def _pearson(parts: TwoParts, observed: Floats) -> Floats:
    return (observed - parts.mean) / np.sqrt(parts.scatter.variance + 1e-300)
