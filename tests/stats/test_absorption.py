"""Absorbed levels against the same least squares with a dense column for every dummy."""

import numpy as np
import pytest
from scipy import linalg, sparse

from linecheck.stats import absorbed_errors, absorption
from linecheck.stats.absorption import Absorption, connected_sets
from linecheck.stats.clustered import cr2
from linecheck.stats.within_series import correlation_before_demeaning


def dense_basis(factors, roots=1.0):
    return linalg.orth(np.hstack([np.eye(codes.max() + 1)[codes] for codes in factors]) * np.reshape(roots, (-1, 1)))


def tangled(seed, count):
    """Factors with singletons, empty levels, and two halves that share no level."""
    rng = np.random.default_rng(seed)
    half = np.arange(240) // 120
    factors = [rng.integers(0, levels, 240) + half * (levels + 1) for levels in (12, 45, 3)[:count]]
    return rng, factors, rng.uniform(0.3, 3, 240)


@pytest.fixture(params=["factored", "iterated"])
def solver(request, monkeypatch):
    if request.param == "iterated":
        monkeypatch.setattr(absorption, "MOST_FACTORED_LEVELS", 0)
    return request.param


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_residuals_rank_and_hat_equal_those_with_dummies(solver, seed, count):
    rng, factors, roots = tangled(seed, count)
    levels, basis, columns = Absorption.of(factors, roots), dense_basis(factors, roots), rng.normal(size=(2, 3, 240))
    assert levels.residuals(columns) == pytest.approx(columns - columns @ basis @ basis.T, abs=1e-8)
    assert levels.rank == basis.shape[1]
    assert levels.hat_block(np.arange(9)) == pytest.approx(basis[:9] @ basis[:9].T, abs=1e-8)
    exact = (basis**2).sum(axis=1)
    assert np.abs(levels.leverage - exact).mean() < (1e-10 if solver == "factored" else 0.04)
    assert np.array_equal(levels.leverage > 1 - 1e-10, exact > 1 - 1e-10)


def test_a_column_that_the_levels_fit_becomes_exactly_zero(solver):
    rng, factors, roots = tangled(0, 2)
    column = roots * sum(rng.normal(size=100)[codes] for codes in factors)
    assert not Absorption.of(factors, roots).residuals(column).any()


@pytest.mark.parametrize("names", [["unit"], ["time"], ["unit", "time"]])
def test_whitened_levels_equal_whitened_dummies(solver, names):
    columns = {"unit": np.arange(60) // 6, "time": np.arange(60) % 6}
    factors, values = [columns[name] for name in names], np.random.default_rng(0).normal(size=60)
    whitener = sparse.csr_array(np.eye(60) - 0.6 * np.eye(60, k=-1) * (columns["time"] > 0)[:, None])
    basis = linalg.orth(whitener @ dense_basis(factors))
    levels = Absorption.of(factors).transformed(whitener)
    assert levels.residuals(values) == pytest.approx(values - basis @ (values @ basis), abs=1e-8)
    assert levels.rank == basis.shape[1]


def test_new_rows_are_estimable_only_within_a_connected_set(solver):
    first, second = np.array([0, 0, 1, 2, 2]), np.array([0, 1, 1, 2, 2])
    levels, new = Absorption.of([first, second]), [np.array([1, 0, 2]), np.array([0, 2, 2])]
    assert connected_sets(first, second) == 2
    dummies = levels.dummies_at(new)
    assert (np.abs(dummies @ levels.undetermined_effects()) < 1e-6).tolist() == [True, False, True]
    assert (dummies @ levels.effects(np.array([[1.0, 3, 10, 4, 6]]))[0])[[0, 2]] == pytest.approx([8, 5])
    if solver == "factored":
        assert levels.variances_at(dummies)[[0, 2]] == pytest.approx([3, 0.5])


@pytest.mark.parametrize(("way", "is_balanced"), [(0, True), (1, True), (2, True), (0, False), (2, False)])
def test_cr2_equals_that_with_dummies_and_nearly_so_without_columns(monkeypatch, way, is_balanced):
    rng = np.random.default_rng(way)
    rows = np.flatnonzero(rng.uniform(size=480) < (1 if is_balanced else 0.7))
    unit, time = rows // 8, rows % 8
    clusters, levels = (unit, time, unit // 6)[way], Absorption.of([unit, time])
    q = linalg.orth(levels.residuals(rng.normal(size=(2, len(rows)))).T)
    residuals = levels.residuals(rng.normal(size=len(rows)))
    residuals -= q @ (residuals @ q)
    whole = cr2(np.hstack([q, dense_basis([unit, time])]), residuals, clusters, None, False)
    contrasts, slopes = np.eye(len(whole.meat))[:2], np.eye(3)[1:]
    with_constant = np.column_stack([np.full(len(rows), len(rows) ** -0.5), q])
    for most, error in ((1e9, 1e-8), (0, 0.02)):
        monkeypatch.setattr(absorbed_errors, "MOST_CELLS", most)
        found = absorbed_errors.absorbed_cr2(with_constant, residuals, clusters, levels, None, None, False)
        assert found.standard_errors(slopes) == pytest.approx(whole.standard_errors(contrasts), rel=error)
        assert found.df(slopes) == pytest.approx(whole.df(contrasts), rel=4 * error)


@pytest.mark.parametrize(("length", "rho"), [(3, 0.5), (5, 0.8), (5, 0.0), (12, -0.4)])
def test_the_correlation_that_demeaning_hides_is_recovered(length, rho):
    shocks = np.random.default_rng(0).normal(size=(20_000, length))
    errors = shocks @ linalg.cholesky(linalg.toeplitz(rho ** np.arange(length)))
    residuals = errors - errors.mean(axis=1, keepdims=True)
    excess = np.sum(residuals[:, 1:] * residuals[:, :-1]) / np.sum(residuals**2) + 1 / length
    assert correlation_before_demeaning(excess, np.full(20_000, length)) == pytest.approx(rho, abs=0.03)


def test_levels_linked_in_a_long_chain_are_solved_in_a_few_steps(rng, monkeypatch):
    monkeypatch.setattr("linecheck.stats.level_equations.MOST_ITERATIONS", 10)
    rows = np.arange(12_000)
    first, second = rows // 4, (rows + 2) // 4
    # Within each pair of rows that share both levels, this sums to zero, so no level can fit any of it.
    left = np.repeat(rng.normal(size=6000), 2) * (-1.0) ** rows
    column = left + rng.normal(size=3000)[first] + rng.normal(size=3001)[second]
    assert Absorption.of([first, second]).residuals(column) == pytest.approx(left, abs=1e-7)
