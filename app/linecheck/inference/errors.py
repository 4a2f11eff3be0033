"""A model's classical and recommended standard errors, and how they compare."""

import math
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Ints
from linecheck.inference.intervals import Intervals, t_intervals
from linecheck.inference.lone_cluster import LoneCluster, lone_clusters, with_placebos
from linecheck.inference.methods import METHODS, Method, choose_method
from linecheck.memo import cached_property
from linecheck.models.context import Context
from linecheck.models.estimating import equations_of
from linecheck.models.terms import TermSpace
from linecheck.schemas.base import Status
from linecheck.schemas.fit import StandardErrorChoice
from linecheck.stats.multiway import is_nested
from linecheck.stats.outcome import Outcome, chi_square_test, f_test
from linecheck.stats.sandwich import Covariance
from linecheck.stats.wald import wald_test

# Recommended intervals with fewer df than this rest on too little to be sure of.
FEWEST_ROBUST_DF = 2.5
# Errors clustered two ways are too small unless one of the ways has this many clusters.
FEWEST_CROSSED_CLUSTERS = 15
# Classical standard errors are usable when off by no more than the first factor, and mislead from the second.
HARMLESS_RATIO, MISLEADING_RATIO = 1.1, 1.3


@dataclass(frozen=True)
class Inference:
    context: Context

    @cached_property
    def choice(self) -> StandardErrorChoice:
        name, why = choose_method(self.context.model)
        reason = f"{why}; {METHODS[name].description}."
        if METHODS[name].uses_leverage and not self.context.model.row_measures.has_residual.all():
            reason += " Rows of leverage 1 show nothing of their own variance and are given the pooled one."
        return StandardErrorChoice(method=name, reason=reason)

    @property
    def method(self) -> Method:
        return METHODS[self.choice.method]

    @cached_property
    def ways(self) -> list[Ints]:
        """The groupings of the rows by which the recommended errors are clustered."""
        return self.method.ways(self.context.frame)

    @property
    def coarsest_way(self) -> Ints | None:
        return min(self.ways, key=np.max, default=None)

    def allows_within(self, codes: Ints) -> bool:
        """Whether the recommended errors allow for any dependence within these groups."""
        return any(is_nested(codes, way) for way in self.ways)

    @cached_property
    def covariance(self) -> Covariance:
        """The recommended one."""
        covariance = self._covariance_by(self.method)
        for lone in self.lone_clusters if self.context.frame.spec.standard_errors == "auto" else ():
            covariance = with_placebos(self.context, lone, covariance)
        return covariance

    @cached_property
    def lone_clusters(self) -> list[LoneCluster]:
        return lone_clusters(self.context) if self.ways and not self.context.model.is_perfect else []

    @cached_property
    def spread_proof(self) -> Covariance:
        """One that allows for unequal variance alone, whatever the recommended one allows for."""
        return self.covariance if self.choice.method == "hc2_bm" else self._covariance_by(METHODS["hc2"])

    @cached_property
    def classical(self) -> Intervals:
        return self._intervals(self.context.model.classical)

    @cached_property
    def recommended(self) -> Intervals:
        return self._intervals(self.covariance)

    def of_block(self, block: int) -> tuple[Intervals, Intervals]:
        """Returns the classical and the recommended intervals of a further block of coefficients."""
        return self._intervals(self.context.model.classical, block), self._intervals(self.covariance, block)

    def term_test(self, term: TermSpace) -> Outcome | None:
        """Returns the joint test of a term's coefficients under the recommended covariance."""
        if len(term.coefficients) == 1 and not term.containing:
            return self._square_of_t_test(term.coefficients[0])
        model = self.context.model
        scores = term.basis @ model.coefficients.projections
        return wald_test(term.basis, scores, self.covariance, model.working.basis, self.coarsest_way)

    @cached_property
    def misstatement(self) -> Status:
        """How far the classical standard errors are from those that allow for unequal spread."""
        directions = self.context.comparisons.directions
        classical = self.context.model.classical.standard_errors(directions)
        ratios = np.maximum(self.spread_proof.standard_errors(directions) / classical, 1e-3)
        off = np.fmax.reduce(np.maximum(ratios, 1 / ratios))
        return "fail" if off >= MISLEADING_RATIO else "warn" if off > HARMLESS_RATIO else "pass"

    @cached_property
    def has_few_df(self) -> bool:
        """Two or three clusters, or a series that barely wanders back, say little about any standard error."""
        if not self.method.may_have_few_df:
            return False
        if len(self.ways) == 2 and max(way.max() + 1 for way in self.ways) < FEWEST_CROSSED_CLUSTERS:
            return True
        comparisons, clusters = self.context.comparisons, self.context.frame.clusters
        # The clusters' own intercepts are not what anyone reads, and say nothing of the other effects' df.
        by_term = {
            term and term.label: direction
            for term, direction in zip(comparisons.terms, comparisons.directions, strict=True)
            if not term or not clusters or any(variable.columns != clusters.columns for variable in term.block.term)
        }
        directions = np.array(list(by_term.values())) if by_term else comparisons.directions[:1]
        return not np.median(np.nan_to_num(self.covariance.df(directions), posinf=FEWEST_ROBUST_DF)) >= FEWEST_ROBUST_DF

    def _square_of_t_test(self, j: int) -> Outcome | None:
        """A lone coefficient's df take a pass over the rows, which its interval has already made."""
        error, df = self.recommended.standard_errors.item(j), self.recommended.df.item(j)
        if not (error > 0 and df >= 1):
            return None
        statistic = (self.context.model.coefficients.estimates.item(j) / error) ** 2
        return chi_square_test(statistic, 1) if math.isinf(df) else f_test(statistic, 1, df, df)

    def _covariance_by(self, method: Method) -> Covariance:
        model = self.context.model
        return model.classical if model.is_perfect else model.working.qualified(method.covariance(model))

    def _intervals(self, covariance: Covariance, block: int = 0) -> Intervals:
        equations = equations_of(self.context.model)
        coefficients = equations.blocks[block].coefficients
        contrasts = equations.placed(block, coefficients.contrasts) if block else coefficients.contrasts
        return t_intervals(coefficients.estimates, contrasts, covariance, self.context.options.confidence)
