"""The per-level sums must give what the n × n covariance gives, whichever way the groupings relate."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import linalg

from linecheck.models.mixed import layout, other_groupings
from linecheck.models.mixed.estimation import estimate
from linecheck.models.mixed.likelihood import Profile
from linecheck.models.mixed.random_design import RandomDesign
from linecheck.models.mixed.row_covariance import CrossProducts

N = 260


def design(rng, codes, *widths):
    codes = np.unique(codes, return_inverse=True)[1]
    columns = np.column_stack([np.ones(N), rng.normal(size=(N, sum(widths) - 1))])
    return RandomDesign("g", codes, codes.max() + 1, columns, widths)


def one_grouping(rng):
    return [design(rng, rng.integers(0, 90, N), 2, 1)]


def few_crossed(rng):
    return [design(rng, rng.integers(0, 7, N), 2), design(rng, rng.integers(0, 30, N), 1)]


def many_crossed(rng):
    return [design(rng, rng.integers(0, count, N), width) for count, width in ((120, 2), (50, 1), (9, 2))]


def three_nested(rng):
    inner = rng.integers(0, 150, N)
    middle = rng.integers(0, 60, 150)[inner]
    return [design(rng, inner, 2), design(rng, rng.integers(0, 20, 60)[middle], 2), design(rng, middle, 1)]


@pytest.fixture(params=[one_grouping, few_crossed, many_crossed, three_nested])
def case(request, monkeypatch):
    monkeypatch.setattr(other_groupings, "CHUNK_CELLS", 1500)
    monkeypatch.setattr(layout, "FEW_OPERATIONS", 0)
    rng = np.random.default_rng(4)
    designs = request.param(rng)
    sums = CrossProducts(designs, rng.normal(size=(N, 4)))
    profile = Profile(sums, rng.normal(size=sum(len(d.free_entries[0]) for d in designs)), is_restricted=True)
    z = np.hstack([d.matrix().toarray() for d in designs])
    pairs = zip(designs, profile.rows.effect_covariances, strict=True)
    prior = linalg.block_diag(*(np.kron(np.eye(d.n_levels), covariance) for d, covariance in pairs))
    return profile, z, prior, np.eye(N) + z @ prior @ z.T


def test_the_determinant_products_and_scores(case):
    profile, z, _, v = case
    columns = profile.sums.columns
    assert profile.rows.log_determinant == pytest.approx(np.linalg.slogdet(v)[1])
    np.testing.assert_allclose(profile.rows.products, columns.T @ np.linalg.solve(v, columns))
    scores = np.vstack([scores.reshape(-1, 4) for scores in profile.rows.scores])
    np.testing.assert_allclose(scores, z.T @ np.linalg.solve(v, columns), atol=1e-8)


def test_each_level_s_information(case):
    profile, z, _, v = case
    blocks = [block for information in profile.rows.information for block in information]
    is_own = linalg.block_diag(*map(np.ones_like, blocks))
    np.testing.assert_allclose(linalg.block_diag(*blocks), z.T @ np.linalg.solve(v, z) * is_own, atol=1e-8)


def test_whitening_leaves_independent_rows(case):
    profile, _, _, v = case
    np.testing.assert_allclose(profile.rows.whiten(profile.rows.whiten(v).T), np.eye(N), atol=1e-8)
    np.testing.assert_allclose(profile.rows.finish_solving(profile.rows.whiten(v)), np.eye(N), atol=1e-8)


def test_solving_needs_no_whitening(case):
    profile, _, _, v = case
    np.testing.assert_allclose(profile.rows.solve(v), np.eye(N), atol=1e-8)


def test_the_rough_hessian_is_near_the_curvature_at_the_minimum():
    rng = np.random.default_rng(6)
    codes = [rng.integers(0, count, 6000) for count in (400, 300)]
    designs = [RandomDesign("g", own, own.max() + 1, np.ones((6000, 1)), (1,)) for own in codes]
    response = sum(rng.normal(size=400)[own] for own in codes) + rng.normal(size=6000)
    best = estimate(designs, np.full((6000, 1), 6000**-0.5), response)[0]
    slopes = [Profile(best.sums, best.parameters + step, True).gradient for step in np.eye(2) / 1e5]
    curvature = (slopes - best.gradient) * 1e5
    np.testing.assert_allclose(best.rough_hessian, curvature, rtol=0.05)


def test_conditional_variances_of_levels_in_new_combinations(case):
    profile, z, prior, v = case
    rng = np.random.default_rng(5)
    rows = [replace(d, codes=np.where(rng.random(N) < 0.7, d.codes, d.codes[::-1])) for d in profile.sums.designs]
    new = np.hstack([d.matrix().toarray() for d in rows])
    conditional = prior - prior @ z.T @ np.linalg.solve(v, z @ prior)
    np.testing.assert_allclose(profile.rows.conditional_variances(rows), np.diag(new @ conditional @ new.T), atol=1e-7)


@pytest.mark.parametrize("is_restricted", [True, False])
def test_the_gradient_is_the_slope_of_the_deviance(case, is_restricted):
    sums, at = case[0].sums, case[0].parameters
    deviances = [
        [Profile(sums, at + s * step, is_restricted).deviance for s in (1, -1)] for step in np.eye(len(at)) / 1e5
    ]
    slopes = np.array(deviances) @ [1, -1] * 1e5 / 2
    np.testing.assert_allclose(Profile(sums, at, is_restricted).gradient, slopes, atol=1e-4)
