import numpy as np

from linecheck.models.glm.distributions import Distribution, NegativeBinomial, Poisson
from linecheck.models.glmm.mixture import Mixture


def test_a_mixture_s_shortcuts_equal_what_its_distribution_function_gives(rng):
    mean, shares = rng.gamma(2, 2, 800), np.array([0.3, 0.7])
    mixture = Mixture([Poisson(mean), NegativeBinomial(3 * mean, rng.uniform(0.5, 4, 800))], shares)
    counts, few = mixture.sample(rng), np.arange(6.0)
    np.testing.assert_allclose(mixture.tails(counts), Distribution.tails(mixture, counts), atol=1e-12)
    np.testing.assert_allclose(np.exp(mixture.log_density(counts)), mixture.tails(counts)[1], atol=1e-12)
    np.testing.assert_allclose(np.exp(mixture.log_zero), mixture.at_most(0 * counts))
    np.testing.assert_allclose(mixture.shares_at_most(few), Distribution.shares_at_most(mixture, few))
