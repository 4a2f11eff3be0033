"""Effects as a share of the mean that they are measured against."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.inference.effects.estimates import Estimates
from linecheck.stats.sandwich import Covariance


@dataclass(frozen=True)
class Ratios:
    effects: Estimates
    baselines: Estimates
    are_slopes: bool

    @property
    @np.errstate(all="ignore")
    def values(self) -> Floats:
        """NaN where the mean is not above zero, as a share of it would then mislead."""
        is_known = self.effects.is_known & self.baselines.is_known & (self.baselines.values > 0)
        return np.where(is_known, self.effects.values / self.baselines.values, np.nan)

    @np.errstate(all="ignore")
    def on_log_scale(self) -> Estimates:
        """Returns the effects on the log of the mean. Where effects multiply, these are the coefficients."""
        effects, baselines, shares = self.effects, self.baselines, self.values
        gradients = (effects.gradients - shares[:, None] * baselines.gradients) / baselines.values[:, None]
        if self.are_slopes:
            return replace(effects, values=shares, gradients=gradients)
        return replace(effects, values=np.log1p(shares), gradients=gradients / (1 + shares[:, None]))

    def bounds_by_log(self, covariance: Covariance, confidence: float) -> Floats:
        found = self.on_log_scale().intervals(covariance, confidence)
        with np.errstate(over="ignore"):
            return np.array([found.low, found.high]) if self.are_slopes else np.expm1([found.low, found.high])

    @np.errstate(all="ignore")
    def bounds_by_fieller(self, covariance: Covariance, df: Floats, confidence: float) -> Floats:
        """They hold zero just when the effects' own do, and are NaN where the mean itself could be zero."""
        top, bottom = self.effects, self.baselines
        margin = special.stdtrit(df, (1 + confidence) / 2) ** 2

        def product(first: Estimates, second: Estimates) -> Floats:
            shared = np.vecdot(first.directions @ covariance.meat, second.directions)
            return np.asarray((first.values * second.values - margin * shared) / bottom.values**2)

        a, b, c = product(bottom, bottom), product(top, bottom), product(top, top)
        half = np.sqrt(np.maximum(b * b - a * c, 0))
        return np.where(a > 0, [(b - half) / a, (b + half) / a], np.nan)
