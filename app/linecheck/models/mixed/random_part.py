"""The random part of a fit: its variances, each group's effects, and what the groups say of the fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats
from linecheck.memo import cached_property
from linecheck.models.mixed.groupings import RandomGrouping
from linecheck.models.mixed.likelihood import Profile
from linecheck.models.mixed.random_design import RandomDesign
from linecheck.models.mixed.satterthwaite import Satterthwaite

# A group says nothing of an effect about which it holds less than this share of the best group's information.
LEAST_INFORMATION = 1e-12


@dataclass(frozen=True)
class GroupEffects:
    """One grouping's effects, in the data's units, as the formula writes them."""

    grouping: RandomGrouping
    covariance: Floats
    """Between the effects of one group."""
    modes: Floats
    """Each group's likeliest effects, with shape (groups, effects), as lme4's `ranef` gives them."""
    conditional_sds: Floats
    """How uncertain each of those is."""

    @property
    def sds(self) -> Floats:
        return np.sqrt(self.covariance.diagonal())


@dataclass(frozen=True)
class GroupRegression:
    """One random effect as a regression of its own, with a row for each group.

    The rows are what each group's data say of the effect, unshrunk and scaled to have one variance.
    """

    grouping: RandomGrouping
    effect: int
    basis: Floats
    """How each group bears on the working model's coordinates, with shape (groups, rank)."""
    residuals: Floats
    """Standard normal under a sound model, but for the pull of the fit. They are 0 for a group that says nothing."""
    noise_shares: Floats
    """The share of each one's variance that would be left if the groups did not differ at all."""
    count: int
    """The number of groups that say something."""

    @cached_property
    def leverage(self) -> Floats:
        return np.minimum(np.vecdot(self.basis, self.basis), 1)

    @property
    def df(self) -> float:
        return self.count - float(self.leverage.sum())

    @cached_property
    def standardized(self) -> Floats:
        """These are 0 where the fixed part passes through the group, whatever its response."""
        return self.residuals / np.sqrt(np.where(self.leverage < 1 - 1e-6, 1 - self.leverage, np.inf))


@dataclass(frozen=True)
class RandomPart:
    groupings: tuple[RandomGrouping, ...]
    profile: Profile
    scale: float
    """What the response was divided by for the profile."""
    satterthwaite: Satterthwaite | None = None
    """For the model as given only."""
    coarse: frozenset[str] = frozenset()
    """The groupings whose groups often hold so few events that their estimated effects can take only a few values."""

    @property
    def designs(self) -> tuple[RandomDesign, ...]:
        """The groupings' own, on the working model's rows and weights, with any effects that repairs added last."""
        return self.profile.sums.designs

    @property
    def sigma(self) -> float:
        return self.scale * math.sqrt(self.profile.variance)

    @cached_property
    def precisions(self) -> Floats:
        """The diagonal of V⁻¹: the share of a row's error that its groups' estimated effects leave in its residual."""
        return np.maximum(1 - self.profile.rows.conditional_variances(self.designs), 1e-14)

    @cached_property
    def effects(self) -> list[GroupEffects]:
        rows, found = self.profile.rows, []
        for i, grouping in enumerate(self.groupings):
            own, as_written = slice(len(grouping.effects)), grouping.standardizer
            covariance = as_written @ rows.effect_covariances[i][own, own] @ as_written.T
            conditional = np.vecdot(as_written @ rows.conditional_covariances[i][:, own, own], as_written)
            modes = self.profile.modes[i][:, own] @ as_written.T * self.scale
            sds = np.sqrt(np.maximum(conditional, 0)) * self.sigma
            found.append(GroupEffects(grouping, covariance * self.sigma**2, modes, sds))
        return found

    @cached_property
    def regressions(self) -> list[GroupRegression]:
        """One for each effect of each grouping. After a term's first, an effect is net of those before it."""
        profile, found = self.profile, []
        for i, grouping in enumerate(self.groupings):
            for effect in range(len(grouping.effects)):
                information, weights = self._information(i, effect)
                basis = profile.fixed_scores[i][:, effect] * weights[:, None]
                residuals = profile.residual_scores[i][:, effect] * weights / math.sqrt(profile.variance)
                noise_shares = np.clip(1 - information * profile.rows.effect_covariances[i][effect, effect], 0, 1)
                count = int(np.count_nonzero(weights))
                found.append(GroupRegression(grouping, effect, basis, residuals, noise_shares, count))
        return found

    def df_of(self, direction: Floats, residual_df: float) -> float:
        """Return roughly how many independent pieces bear on a whitened column of unit length, after Satterthwaite.

        That is the number of groups for a column that changes only between them, and the rows' df within them.
        """
        solved, designs, limits = self.profile.rows.finish_solving(direction), self.designs, []
        places = [(i, effect) for i, grouping in enumerate(self.groupings) for effect in range(len(grouping.effects))]
        for (i, effect), regression in zip(places, self.regressions, strict=True):
            scores = np.bincount(designs[i].codes, designs[i].columns[:, effect] * solved, designs[i].n_levels)
            between = min(float(np.sum((scores * self._information(i, effect)[1]) ** 2)), 1)
            limits.append(1 / (between**2 / max(regression.df, 1) + (1 - between) ** 2 / residual_df))
        return min(residual_df, *limits)

    def shrinkage(self, rows: Sequence[RandomDesign]) -> Floats:
        """Return the part of these rows' coordinates that their groups' estimated effects take back.

        An error in the coefficients moves the residuals, and the groups' effects follow the residuals.
        """
        taken = np.zeros((len(rows[0].codes), len(self.profile.coefficients)))
        parts = zip(rows, self.profile.rows.effect_covariances, self.profile.fixed_scores, strict=True)
        for design, covariance, scores in parts:
            taken += design.matrix() @ (covariance @ scores).reshape(-1, taken.shape[1])
        return taken

    def _information(self, grouping: int, effect: int) -> tuple[Floats, Floats]:
        """Return each group's information on an effect, and its inverse root, which is 0 where there is none."""
        information = self.profile.rows.information[grouping][:, effect, effect]
        is_informed = information > LEAST_INFORMATION * max(information.max(), 0)
        return information, is_informed / np.sqrt(np.where(is_informed, information, 1))
