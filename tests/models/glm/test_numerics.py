"""The arithmetic beneath every family, against SciPy and against brute force."""

import numpy as np
import pytest
from scipy import optimize, stats

from linecheck.models.glm import distributions
from linecheck.models.glm.estimation import maximum_likelihood
from linecheck.models.glm.families import BINOMIAL, FAMILIES, POISSON
from linecheck.models.glm.irls import Problem, irls
from linecheck.models.glm.links import LINKS, LOG, LOGIT
from linecheck.models.glm.quantile_residuals import Tails, even_positions
from linecheck.stats.least_squares import orthonormal

ROWS = np.ones(4000)
TWINS = [
    (distributions.Poisson(3.5 * ROWS), stats.poisson(3.5)),
    (distributions.NegativeBinomial(6 * ROWS, 2 * ROWS), stats.nbinom(2, 0.25)),
    (distributions.Binomial(ROWS, 0.3 * ROWS), stats.binom(1, 0.3)),
    (distributions.Binomial(12 * ROWS, 0.3 * ROWS), stats.binom(12, 0.3)),
    (distributions.BetaBinomial(12 * ROWS, 0.25 * ROWS, 0.2 * ROWS), stats.betabinom(12, 1, 3)),
    (distributions.Gamma(6 * ROWS, 3 * ROWS), stats.gamma(3, scale=2)),
    (distributions.Beta(0.25 * ROWS, 8 * ROWS), stats.beta(2, 6)),
]


@pytest.mark.parametrize(("ours", "scipys"), TWINS)
def test_distributions_equal_scipys_and_give_normal_quantile_residuals(ours, scipys, rng):
    drawn = ours.sample(rng)
    assert ours.at_most(drawn)[:30] == pytest.approx(scipys.cdf(drawn[:30]))
    assert ours.above(drawn)[:30] == pytest.approx(scipys.sf(drawn[:30]), abs=1e-12)
    assert [ours.quantile(p)[0] for p in (0.025, 0.5, 0.975)] == pytest.approx(scipys.ppf([0.025, 0.5, 0.975]))
    assert [moment[0] for moment in ours.moments()] == pytest.approx(scipys.stats())
    for positions in (rng.uniform(size=len(drawn)), even_positions(drawn, ROWS)):
        assert stats.kstest(Tails.of(ours, drawn).residuals(positions), "norm").pvalue > 0.001


def test_a_far_tail_keeps_its_digits():
    tails = Tails.of(distributions.Poisson(np.array([2.0, 200.0])), np.array([60.0, 3.0]))
    assert tails.p_values / 2 == pytest.approx([stats.poisson.sf(59, 2), stats.poisson.cdf(3, 200)], rel=1e-9, abs=0)


@pytest.mark.parametrize("link", LINKS.values(), ids=LINKS)
def test_a_links_derivatives_are_those_of_its_inverse(link):
    mean, step = np.array([0.1, 0.4, 0.8]), 1e-4
    linear = link.of_mean(mean)
    low, middle, high = (link.inverse(linear + shift) for shift in (-step, 0, step))
    assert middle == pytest.approx(mean)
    assert link.slope(linear, mean) == pytest.approx((high - low) / (2 * step), rel=1e-6)
    assert link.bend(linear, mean) == pytest.approx((high - 2 * middle + low) / (high - low) * 2 / step, abs=1e-4)


def separated_by_brute_force(x, y):
    n, p = x.shape
    bounds = [(None, None)] * p + [(0, 1)] * n
    margins = np.hstack([(1 - 2 * y)[:, None] * x, np.eye(n)])
    return optimize.linprog(np.r_[np.zeros(p), -np.ones(n)], margins, np.zeros(n), bounds=bounds).x[p:] > 0.5


def test_separation_is_found_exactly(rng):
    found = 0
    for trial in range(90):
        shape = rng.integers(6, 30), rng.integers(1, 5)
        x = np.column_stack([np.ones(shape[0]), rng.integers(0, 3, shape) if trial % 2 else rng.normal(size=shape)])
        y = 1.0 * (x @ rng.normal(0, 1.5, x.shape[1]) > rng.logistic(size=len(x)))
        problem = Problem(BINOMIAL, LINKS[BINOMIAL.links[trial % 3]], y, np.ones(len(y)))
        estimate = maximum_likelihood(problem, orthonormal(x))
        rows = estimate.separation.rows if estimate.separation else np.zeros(len(y), bool)
        assert estimate.is_usable
        assert (rows == separated_by_brute_force(x, y)).all()
        found += rows.any()
    assert 20 < found < 70


def test_a_steep_curve_with_one_overlap_is_not_separation():
    x = np.column_stack([np.ones(2000), np.arange(2000.0)])
    y = 1.0 * (x[:, 1] >= 1000)
    y[[999, 1000]] = 1, 0
    estimate = maximum_likelihood(Problem(BINOMIAL, LOGIT, y, np.ones(2000)), orthonormal(x))
    assert estimate.separation is None
    assert estimate.solved.has_converged


def test_the_loop_fits_through_any_projection(rng):
    groups = np.arange(60) % 5
    y = rng.poisson(1 + groups).astype(float)

    def group_means(target, weights):
        return (np.bincount(groups, target * weights) / np.bincount(groups, weights))[groups]

    solved = irls(Problem(POISSON, LOG, y, np.ones(60)), group_means)
    assert solved.point.mean == pytest.approx(group_means(y, np.ones(60)))


def test_counts_that_vary_less_than_a_poissons_have_no_finite_theta(rng):
    problem = Problem(FAMILIES["negative_binomial"], LOG, rng.binomial(8, 0.5, 200).astype(float), np.ones(200))
    solved = maximum_likelihood(problem, orthonormal(np.ones((200, 1)))).solved
    assert solved.has_converged
    assert solved.point.problem.family.theta == np.inf


def far_from_any_line(rng):
    """No slope through the origin comes near this response, so the first steps overshoot by hundreds of logs."""
    x, y = rng.normal(size=(60, 1)) * rng.lognormal(0, 3, (60, 1)), np.full(60, 3e24) * rng.uniform(1, 1.001, 60)
    return x[:, 0], maximum_likelihood(Problem(POISSON, LOG, y, np.ones(60)), orthonormal(x))


def test_a_fit_that_overshoots_mostly_recovers_and_is_usable_only_then(rng):
    usable = [(x, fit.solved.point.scores) for x, fit in (far_from_any_line(rng) for _ in range(20)) if fit.is_usable]
    assert len(usable) >= 12
    assert all(abs(scores @ x) < 1e-10 * np.abs(scores) @ np.abs(x) for x, scores in usable)


def test_a_fit_that_is_cut_short_is_not_called_converged(rng, monkeypatch):
    monkeypatch.setattr("linecheck.models.glm.irls.MOST_ITERATIONS", 2)
    assert not any(far_from_any_line(rng)[1].is_usable for _ in range(10))
