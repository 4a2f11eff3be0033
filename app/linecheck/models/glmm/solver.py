"""The mixed solver of a model whose family fixes the rows' variance."""

from dataclasses import dataclass

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property
from linecheck.models.mixed.solver import MixedSolver
from linecheck.stats.added import GroupEffect
from linecheck.stats.autoregressive import LagCorrelation


@dataclass(frozen=True, kw_only=True)
class LaplaceSolver(MixedSolver):
    """A group of all zeros has residuals that are all alike, which Laplace's variances do not quite take out.

    So likeness within groups is probed at the variances that suit these residuals. It is then that of some rows of a
    group beyond the others.
    """

    @cached_property
    def _evened(self) -> MixedSolver:
        return MixedSolver(**{name: getattr(self, name) for name in self.__dataclass_fields__}).reestimated()

    def autocorrelation(self, lag: int) -> LagCorrelation:
        return self._evened.autocorrelation(lag)

    def lag_correlations(self, wanted: list[int]) -> tuple[Floats, Floats]:
        return self._evened.lag_correlations(wanted)

    def group_intercepts(self, codes: Ints) -> GroupEffect:
        return self._evened.group_intercepts(codes)
