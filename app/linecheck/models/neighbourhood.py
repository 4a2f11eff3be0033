"""A working model's residuals as they lie on the map."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from linecheck.arrays import Floats
from linecheck.models.whitening import Whitener
from linecheck.models.working import WorkingModel
from linecheck.stats.moran import Correlogram, correlogram, morans_i, site_totals
from linecheck.stats.neighbours import Sites
from linecheck.stats.outcome import Outcome
from linecheck.stats.quadratic_forms import Likeness

# The shares of its neighbours' mean that may be taken from each place to whiten it.
PULLS = np.linspace(0, 0.98, 50)
# Above this correlation between neighbours, a variable is taken to vary only slowly over the map.
SMOOTH = 0.6
FEWEST_PIECES = 6


@dataclass(frozen=True)
class Neighbourhood:
    sites: Sites

    def morans_i(self, working: WorkingModel) -> Likeness:
        return morans_i(working.residuals, working.solver.basis_blocks, *self._totals_and_links(working))

    def correlogram(self, working: WorkingModel) -> Correlogram:
        totals = site_totals(working.take(self.sites.codes), len(self.sites), working.solver.root_weights)
        return correlogram(self.sites, totals @ working.residuals)

    def shared_pull(self, working: WorkingModel, column: Floats) -> tuple[Outcome, float]:
        """Tests whether neighbours pull this column's slope alike, and estimates the variance of their shared slope."""
        totals, links = self._totals_and_links(working)
        sums, links = totals.sign(), links + links.T
        pulls, weights = sums @ (column * working.residuals), sums @ column**2
        shared = float(pulls @ (links @ pulls))
        z = shared / math.sqrt(2 * float(pulls**2 @ (links.power(2) @ pulls**2)) + 1e-300)
        return Outcome(z, float(special.ndtr(-z))), max(shared, 0) / (float(weights @ (links @ weights)) + 1e-300)

    def whitener(self, working: WorkingModel) -> Whitener:
        """Takes from each place the least share of its neighbours' mean that leaves the residuals unlike theirs."""
        totals, links = self._totals_and_links(working)
        own = totals @ working.residuals
        near = links @ own
        far = links @ near
        left = own @ near - PULLS * (near @ near + own @ far) + PULLS**2 * (near @ far)
        pull = float(PULLS[np.argmax(left <= max(left.min(), 0))])

        def apply(columns: Floats) -> Floats:
            flat = columns.reshape(-1, working.n)
            return np.array([c - pull * (links @ (totals @ c)) @ totals for c in flat]).reshape(columns.shape)

        def df_along(values: Floats) -> float:
            centred = totals @ (values - values.mean())
            is_smooth = centred @ (links @ centred) > SMOOTH * (centred @ centred)
            return max(len(own) * (1 - pull) / (1 + pull), FEWEST_PIECES) if is_smooth else math.inf

        return Whitener(apply, df_along)

    def _totals_and_links(self, working: WorkingModel) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Both are for the sites that still have rows."""
        codes, links = working.take(self.sites.codes), self.sites.links
        if working.solver.kept is not None:
            present, codes = np.unique(codes, return_inverse=True)
            links = links[present][:, present]
        return site_totals(codes, links.shape[0], working.solver.root_weights), links
