"""Some ways of saving work begin only at thousands of rows. Each must give what the plain way does."""

import math

import numpy as np
import pytest
from scipy import stats

import linecheck
from linecheck.checks.linearity import ranking
from linecheck.data import repeats
from linecheck.models.glm import distributions
from linecheck.models.glm.working import GlmWorking
from linecheck.models.mixed.likelihood import Profile
from linecheck.models.mixed.random_design import RandomDesign
from linecheck.models.mixed.row_covariance import CrossProducts
from linecheck.models.structured import likelihood
from linecheck.services import coverage
from linecheck.services.remedies import search, shortcuts, trial
from linecheck.stats.added import sequential_gains
from linecheck.stats.groups import rough_order
from linecheck.stats.least_squares import orthonormal
from tests.support import BARE, find

N = 3000


def test_interactions_of_categories_are_tested_as_a_refit_tests_them(rng):
    a, b, x, w = rng.integers(5, size=N), rng.integers(3, size=N), rng.normal(size=N), rng.uniform(0.5, 2, N)
    b[a == 4] = 0  # Empty cells add no column.
    data = {"a": a, "b": b, "x": x, "w": w, "y": x + a + rng.normal(size=N) / np.sqrt(w)}
    report = linecheck.diagnose(data, "y ~ factor(a) + factor(b) + x", weights="w", **BARE).to_dict()
    columns = {"factor(a)": np.eye(5)[a], "factor(b)": np.eye(3)[b], "x": x[:, None]}

    def fit(*more):
        design = np.hstack([*columns.values(), *more]) * np.sqrt(w)[:, None]
        estimates, _, rank, _ = np.linalg.lstsq(design, data["y"] * np.sqrt(w))
        return np.sum((data["y"] * np.sqrt(w) - design @ estimates) ** 2), rank

    for first, second in (("factor(a)", "factor(b)"), ("x", "factor(a)"), ("x", "factor(b)")):
        (given, rank), (left, wider) = (
            fit(),
            fit((columns[first][:, :, None] * columns[second][:, None]).reshape(N, -1)),
        )
        test = find(report["checks"]["linearity"]["tests"], name="interaction", variable=f"{first}:{second}")
        assert test["statistic"] == pytest.approx((given - left) / (wider - rank) / (left / (N - wider)), rel=1e-7)


def test_a_basis_that_tied_rows_have_rounded_still_shows_an_aliased_column(rng):
    x = rng.normal(size=500)
    basis = orthonormal(np.column_stack([np.ones(500), x])) * (1 + 1e-10)
    gains = sequential_gains(basis, rng.normal(size=500), lambda rows: np.array([[x, x * x]])[..., rows], (1, 2))
    assert gains.is_new.tolist() == [[False, True]]


@pytest.mark.parametrize("theta", [math.inf, 0.7, "in step with the mean"])
def test_summed_chances_of_counts_equal_scipys(theta, rng):
    mean = rng.lognormal(1.5, 1.3, N)
    if theta == math.inf:
        ours, scipys = distributions.Poisson(mean), stats.poisson(mean)
    else:
        thetas = np.full(N, theta) if theta == 0.7 else mean / 3
        ours, scipys = distributions.NegativeBinomial(mean, thetas), stats.nbinom(thetas, thetas / (thetas + mean))
    counts = rng.permutation(ours.sample(rng))  # Many then lie far out in a tail.
    expected = np.array([scipys.cdf(counts - 1), scipys.pmf(counts), scipys.sf(counts)])
    np.testing.assert_allclose(ours.tails(counts), expected, rtol=1e-6, atol=1e-250)
    np.testing.assert_allclose(ours.log_density(counts), scipys.logpmf(counts), rtol=1e-9)
    assert ours.shares_at_most(np.array([0.0, 3, 40])) == pytest.approx([scipys.cdf(k).mean() for k in (0, 3, 40)])


def test_a_variance_for_each_level_is_fitted_from_sums_as_from_the_rows(rng, monkeypatch):
    g, x = np.append(rng.integers(3, size=N - 4), [3] * 4), rng.normal(size=(4, N))
    data = {"g": g, "y": x.sum(axis=0) + rng.normal(size=N) * (1 + g)} | {f"x{j}": x[j] for j in range(4)}

    def figures():
        fit = linecheck.diagnose(data, "y ~ x0 + x1 + x2 + x3", variance_by="g", **BARE).fit
        return [fit.log_likelihood, *(figure for c in fit.coefficients for figure in (c.estimate, c.std_error))]

    from_sums = figures()
    monkeypatch.setattr(likelihood, "CONDENSED_FROM_ROWS", math.inf)
    assert from_sums == pytest.approx(figures(), rel=1e-6)


@pytest.mark.parametrize("effects", [1, 2])
def test_sparsely_crossed_groups_agree_with_dense_algebra(effects, rng):
    pupil = np.repeat(np.arange(400), 3)
    school = rng.permutation(np.arange(1200) % 180)
    designs = [
        RandomDesign(
            "pupil", pupil, 400, np.column_stack([np.ones(1200), rng.normal(size=1200)])[:, :effects], (effects,)
        ),
        RandomDesign("school", school, 180, np.ones((1200, 1)), (1,)),
    ]
    parameters = rng.uniform(0.3, 1, effects * (effects + 1) // 2 + 1)
    rows = Profile(CrossProducts(designs, rng.normal(size=(1200, 3))), parameters, is_restricted=True).rows
    z = [design.matrix().toarray() for design in designs]
    spreads = [z[i] @ np.kron(np.eye(designs[i].n_levels), rows.factors[i]) for i in range(2)]
    inverse = np.linalg.inv(np.eye(1200) + sum(spread @ spread.T for spread in spreads))
    information = np.einsum("lilj->lij", (z[0].T @ inverse @ z[0]).reshape(400, effects, 400, effects))
    np.testing.assert_allclose(rows.information[0], information, atol=1e-10)
    some = rng.choice(1200, 40, replace=False)
    np.testing.assert_allclose(np.eye(40) - rows.shared_among(some), inverse[np.ix_(some, some)], atol=1e-10)


def test_copies_of_rows_are_dealt_by_their_counts_as_they_are_one_by_one(rng, monkeypatch):
    data = {"g": np.arange(60) % 6, "x": rng.normal(size=60), "y": rng.normal(size=60), "n": rng.integers(150, 250, 60)}

    def answer():
        return linecheck.coverage(data, "y ~ x", by="g", weights="n", weight_type="frequency")

    by_counts = answer()
    monkeypatch.setattr(coverage, "TALLIED_FROM_ROWS", math.inf)
    one_by_one = answer()
    assert by_counts.random_coverage != one_by_one.random_coverage
    assert by_counts.random_coverage == pytest.approx(one_by_one.random_coverage, abs=0.015)
    assert (by_counts.status, by_counts.coverage) == (one_by_one.status, one_by_one.coverage)


def test_the_shortcuts_of_a_search_keep_its_best_remedy(rng, monkeypatch):
    x, z = rng.uniform(1, 9, N), rng.normal(size=N)
    data = {"x": x, "z": z, "y": np.exp(0.8 * x - 0.06 * x**2 + 0.3 * z + rng.normal(0, 0.4, N))}
    quick = linecheck.remedies(data, "y ~ x + z").remedies[0]
    monkeypatch.setattr(shortcuts, "MANY_ROWS", math.inf)
    assert quick.model == linecheck.remedies(data, "y ~ x + z").remedies[0].model
    assert quick.remaining == []


@pytest.mark.parametrize("values", [np.arange(40) / 10, np.array([-1e300, 0, 1e-300, 1e300]), np.exp(np.arange(40.0))])
def test_each_row_finds_its_value_among_the_distinct_ones(values, rng):
    places = rng.integers(len(values), size=N)
    assert (repeats.places_among(values, values[places]) == places).all()


def test_a_rough_order_is_stable_and_right_to_seven_digits(rng):
    values = rng.choice([0, 1e-200, 0.3, 0.1 + 0.2, 0.300001, 7, 1e200], N)
    assert (rough_order(values) == np.argsort(values.clip(max=1e38).astype(np.float32), kind="stable")).all()


def repeating_table(rng):
    """Its predictors have a few hundred patterns. The mean bends along both numbers, and one row is wrong."""
    n = 4000
    x, z, g = rng.integers(1, 25, n) / 4, rng.integers(9, size=n), rng.choice(["a", "b", "c"], n)
    level = 0.5 * np.sin(x) + 0.03 * (z - 4) ** 2 + 0.3 * (g == "b")
    amount = np.exp(level) * rng.gamma(4, 1 / 4, n)
    amount[7] = 400
    return {
        **{"x": x, "z": z, "g": g, "w": rng.uniform(0.5, 2, n), "amount": amount, "count": rng.poisson(amount)},
        "yes": rng.uniform(size=n) < stats.norm.cdf(2 * level - 1),
        "never_in_c": (rng.uniform(size=n) < 0.4) & (g != "c"),
        "with_zeros": rng.poisson(3 * np.exp(level)) * (rng.uniform(size=n) < 0.7),
    }


@pytest.mark.parametrize(
    ("formula", "model"),
    [
        ("amount ~ x + z + g", {"weights": "w"}),
        ("log(amount) ~ 0 + x + z", {}),
        ("amount ~ x + z + g", {"family": "gamma", "link": "log"}),
        ("count ~ x + z + g", {"family": "poisson"}),
        ("count ~ x + z + offset(log(w))", {"family": "poisson"}),
        ("count ~ x + z + offset(log(x))", {"family": "negative_binomial"}),
        ("with_zeros ~ x + z", {"family": "poisson"}),
        ("yes ~ x + z + g", {"family": "binomial", "link": "probit", "weights": "w", "weight_type": "sampling"}),
        ("never_in_c ~ x + g", {"family": "binomial"}),
    ],
)
def test_working_once_for_each_repeated_value_gives_what_the_rows_do(formula, model, rng, monkeypatch):
    data = repeating_table(rng)

    def answer():
        report = linecheck.diagnose(data, formula, **model, **BARE)
        statuses = {name: (check.status, check.explained_by) for name, check in report.checks.items()}
        fit = [figure for c in report.fit.coefficients if c.std_error for figure in (c.estimate, c.std_error)]
        return statuses, fit, sorted(test.statistic for test in report.checks["linearity"].tests)

    statuses, fit, probes = answer()
    monkeypatch.setattr(repeats, "FEWEST_ROWS", math.inf)
    assert answer() == (statuses, pytest.approx(fit, rel=1e-7), pytest.approx(probes, rel=0.01, abs=0.01))


def test_a_search_spares_the_checks_of_shapes_that_gain_nothing(rng, monkeypatch):
    x, z = rng.uniform(1, 9, N), rng.normal(size=N)
    data = {"x": x, "z": z, "y": rng.uniform(size=N) < stats.logistic.cdf(1.5 * np.sin(1.5 * x) + 0.8 * z)}

    def offered_and_checked():
        checked = []
        monkeypatch.setattr(search, "trial_of", lambda *given: checked.append(given) or trial.trial_of(*given))
        return [remedy.model for remedy in linecheck.remedies(data, "y ~ x + z", family="binomial").remedies], checked

    quick, few = offered_and_checked()
    monkeypatch.setattr(shortcuts, "CLEAR_CURVE", math.inf)
    thorough, every = offered_and_checked()
    assert quick == thorough != []
    assert len(few) < len(every)


def test_a_refit_that_bears_out_the_first_curve_spares_the_others_and_changes_no_sentence(rng, monkeypatch):
    x, z = rng.uniform(-2, 2, (2, N))
    data = {"x": x, "z": z, "y": rng.poisson(8 + 1.9 * x + 1.9 * z)}
    refit_test, refits = GlmWorking.refit_test, []
    monkeypatch.setattr(GlmWorking, "refit_test", lambda *given: refits.append(given) or refit_test(*given))

    def sentences_and_refits():
        refits.clear()
        report = linecheck.diagnose(data, "y ~ x + z", family="poisson", **BARE)
        return {name: check.summary for name, check in report.checks.items()}, len(refits)

    quick, few = sentences_and_refits()
    monkeypatch.setattr(ranking, "MANY_ROWS", math.inf)
    thorough, every = sentences_and_refits()
    assert quick == thorough
    assert few < every
