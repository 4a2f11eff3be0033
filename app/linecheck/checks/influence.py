"""Do a few rows decide the result? Probes outliers, a row that steers, and a far-out group."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from linecheck.arrays import Floats, Ints
from linecheck.checks.evidence import Evidence, Finding, Probe
from linecheck.data.column import Category
from linecheck.models.context import Context
from linecheck.models.fit import Fit
from linecheck.models.view import View
from linecheck.stats.deletion import Deletion, largest
from linecheck.stats.groups import sorted_quantiles
from linecheck.stats.outcome import Outcome, f_test

# The three probes mostly see the same rows, and the last two apply only to designs with far-out rows.
OUTLIERS_SHARE, GROUP_SHARE = 0.8, 0.3
# A row steers from this Cook's distance up if that is beyond chance, and from the second whatever made it so.
STEERING_COOKS_DISTANCE, DECISIVE_COOKS_DISTANCE = 1.0, 2.0
# A far-out group starts this many robust SDs out, and this many times as far out as the next row.
FAR_OUT, SEPARATION = 3.0, 1.3
# Rows stand apart when a tail like that of the other residuals would leave such a gap this rarely.
GAP_LEVEL = 0.02
TAIL_ROWS = 20
GROSS_QUARTILE_RANGES, MOST_GROSS = 4, 500


@dataclass(frozen=True, kw_only=True, eq=False)
class Outliers(Finding):
    positions: Ints
    """Among the fit's rows, most influential first."""
    is_apart: bool
    """A gap that an exponential tail would not leave, or a position that steers the fit, sets them off."""
    is_gross: bool = False
    """Not even a power-law tail would leave that gap."""

    @property
    def allowance(self) -> str:
        return "the flagged row" + "s" * (len(self.positions) > 1)

    def repair(self, view: View) -> View:
        return view.without(self.positions)


@dataclass(frozen=True, kw_only=True, eq=False)
class SoleSupport(Finding):
    """Rows of leverage 1 on which a slope rests."""

    positions: Ints
    terms: list[str]


def examine(view: View) -> Evidence:
    most = max(min(10 if view.n < 200 else 25, view.df // 4), 1)
    with_gross = min(max(most, _gross_rows(view.context.fit) + 1), MOST_GROSS, max(view.df // 4, 1))
    if view.context.response_kind.is_lumpy:
        found = [*_outliers_off_pile(view, most), *_steering(view)]
    else:
        found = [*_outliers(view, with_gross), *_steering(view), *_far_group(view, most)]
    findings = sorted((finding for _, finding in found), key=lambda finding: finding.p)
    if not findings:
        findings = [measure(view, np.array([cooks_distances(view).argmax()]), 1.0, False)]
    return Evidence([probe for probe, _ in found], [*findings, *_sole_support(view.context.fit)])


def _outliers_off_pile(view: View, most: int) -> Iterator[tuple[Probe, Finding]]:
    """Leaving the pile is in the response's nature, so a row must lie grossly beyond the others that left it."""
    fit = view.context.fit
    if (pile := fit.response_kind.pile) is None:
        return
    off_pile = view.without(np.flatnonzero(fit.observed == pile.value))
    if off_pile.df >= TAIL_ROWS // 2 and not off_pile.is_spent:
        yield from ((probe, rows) for probe, rows in _outliers(off_pile, min(most, off_pile.df // 10)) if rows.is_gross)


def _gross_rows(fit: Fit) -> int:
    """A code for "missing", such as -999, can fill far more rows than chance outliers ever do."""
    first, third = sorted_quantiles(fit.ordered_residuals, (0.25, 0.75))
    reach = GROSS_QUARTILE_RANGES * (third - first)
    below, above = fit.ordered_residuals.searchsorted((first - reach, third + reach)).tolist()
    return below + fit.n - above


def _outliers(view: View, most: int) -> Iterator[tuple[Probe, Outliers]]:
    """Rosner's generalised ESD: each row is judged with all larger ones gone, so they cannot hide each other."""
    deletion = Deletion.of(view.q, view.e, largest(np.abs(view.standardized), most))
    if not len(deletion.rows):
        return
    gone = np.arange(1, len(deletion.rows) + 1)
    left = np.maximum(view.rss - np.cumsum(deletion.scores**2), 1e-16 * view.rss)
    t = deletion.scores / np.sqrt(left / (view.df - gone))
    # Each further row must clear a higher bar, or trimming a normal sample would keep finding more.
    p = 2 * special.stdtr(view.df - gone, -np.abs(t)) * (view.n + 1 - gone) * gone
    best = int(p.argmin())
    test = Outcome(float(t[best]), min(float(p[best]), 1.0), (view.df - best - 1,))
    is_clear = p < view.context.options.alpha / 5
    deletion = deletion.first(int(gone[is_clear].max()) if is_clear.any() else best + 1)
    rows, is_apart, is_gross = deletion.rows, False, False
    if is_clear.any():
        rows, is_apart, is_gross = _set_off(view, deletion)
    probe = Probe("outliers", "Generalised ESD test on studentized residuals, Bonferroni-adjusted", test)
    yield probe, measure(view, rows, test.p / OUTLIERS_SHARE, is_apart, is_gross)


def _set_off(view: View, deletion: Deletion) -> tuple[Ints, bool, bool]:
    """The rows beyond a clear gap, if there is one; otherwise all, which may be only the end of a long tail."""
    others = np.abs(view.e + view.q @ deletion.pull)
    others[deletion.rows] = 0
    misses = np.abs(deletion.standardized_misses)
    order = np.argsort(-misses)
    tail = max(min(TAIL_ROWS, (view.n - len(order)) // 2), 1)
    sizes = -np.sort(-np.append(misses, others[largest(others, tail + 1)]))

    def beyond_gap(values: Floats) -> int:
        """In an exponential tail the kth gap, times k, has the same mean for every k."""
        gaps = -np.diff(values) * np.arange(1, len(values))
        chances = [(1 + gaps[k] / (gaps[k + 1 : k + 1 + tail].sum() + 1e-300)) ** -tail for k in range(len(order))]
        return max((k + 1 for k, chance in enumerate(chances) if chance * (k + 1) < GAP_LEVEL), default=0)

    apart, gross = beyond_gap(sizes), beyond_gap(np.log(sizes + 1e-9 * sizes[0]))
    return deletion.rows[order[: apart or None]], apart > 0, apart > 0 and gross > 0


def _leverage_odds(view: View) -> Floats:
    return view.leverage / np.maximum(1 - view.leverage, 1e-9)


def cooks_distances(view: View) -> Floats:
    return view.standardized**2 * _leverage_odds(view) / max(view.q.shape[1], 1)


def steering_rows(fit: Fit, given: Evidence, level: float) -> Ints:
    """Rows on which the estimates hang, whatever the reason. `given` is the evidence on the model as given."""
    is_beyond_chance = any(probe.name == "steering" and probe.outcome.p < level for probe in given.probes)
    return np.flatnonzero(
        fit.cooks_distance >= (STEERING_COOKS_DISTANCE if is_beyond_chance else DECISIVE_COOKS_DISTANCE)
    )


def _steering(view: View) -> Iterator[tuple[Probe, Finding]]:
    odds, distances = _leverage_odds(view), cooks_distances(view)
    row = int(distances.argmax())
    if distances[row] < STEERING_COOKS_DISTANCE:
        return
    # A squared standardized residual over df is Beta(1/2, (df − 1)/2), whatever the design.
    needed = distances[row] * view.q.shape[1] / view.df
    p = min(float(special.betaincc(0.5, (view.df - 1) / 2, needed / odds[odds > needed]).sum()), 1.0)
    method = "The largest Cook's distance, against its null distribution for this design"
    yield Probe("steering", method, Outcome(float(distances[row]), p)), measure(view, np.array([row]), p, True)


def _far_group(view: View, most: int) -> Iterator[tuple[Probe, Finding]]:
    """Far-out rows that agree with each other pull the line to them, so none of them has a large residual."""
    axes = [axis for axis in view.context.predictors if axis.distinct > 2]
    axes = [
        axis
        for axis in axes
        if max(axis.high - axis.quartiles[1], axis.quartiles[1] - axis.low) > FAR_OUT * axis.spread
    ]
    if not axes or most < 2:
        return
    distances = np.abs(view.take(axes[0].scores))
    for axis in axes[1:]:
        np.maximum(distances, np.abs(view.take(axis.scores)), out=distances)
    rows = largest(distances, 2 * most + 1)[: view.df // 3 + 1]
    top = distances[rows].tolist()
    counts = [k for k in range(2, len(top)) if top[k - 1] > max(FAR_OUT, SEPARATION * top[k])]
    if not counts:
        return
    deletion = Deletion.of(view.q, view.e, rows[: counts[-1]])
    gains = np.cumsum(deletion.scores**2).tolist()
    tests = {k: f_test(gains[k - 1], k, view.rss - gains[k - 1], view.df - k) for k in counts if k <= len(gains)}
    if tests:
        count = min(tests, key=lambda k: tests[k].p)
        misses = np.abs(deletion.first(count).standardized_misses)
        order = np.argsort(-misses)
        # Far-out rows that lie on the line of the others are not at fault.
        off_line = max(
            int(np.count_nonzero(misses > 2 * math.sqrt(max(view.rss - gains[count - 1], 0) / (view.df - count)))), 1
        )
        probe = Probe("far_group", "F test of letting a separate, far-out group of rows leave the line", tests[count])
        yield probe, measure(view, rows[order[:off_line]], tests[count].p * len(tests) / GROUP_SHARE, True)


def measure(view: View, rows: Ints, p: float, is_apart: bool, is_gross: bool = False) -> Outliers:
    fit, positions = view.context.fit, view.positions(rows)
    if view.whiteners:
        # Whitening spreads an outlier to its neighbours, and makes a mere jump look like one.
        stands_out = (np.abs(fit.studentized[positions]) > 2) | (fit.cooks_distance[positions] > 0.5)
        positions, p = (positions[stands_out], p) if stands_out.any() else (positions, 1.0)
    return outlying(view.context, positions, p, is_apart, is_gross)


def outlying(context: Context, positions: Ints, p: float, is_apart: bool, is_gross: bool = False) -> Outliers:
    """The finding on these rows of the fit. Its sizes are those of the model as given, whatever repairs found it."""
    fit = context.fit
    positions = positions[np.argsort(-np.nan_to_num(fit.cooks_distance[positions]), kind="stable")]
    pull, sd_ratio = without_rows(fit, positions)
    effects = {
        "coefficient_shift": float(np.abs(context.effects.directions @ pull).max()) / fit.sigma,
        "sd_inflation": sd_ratio,
    }
    key = ("rows", *sorted(positions.tolist()))
    return Outliers(key=key, p=min(p, 1.0), effects=effects, positions=positions, is_apart=is_apart, is_gross=is_gross)


def without_rows(fit: Fit, positions: Ints) -> tuple[Floats, float]:
    """How q'y changes without these rows, and the residual SD with them over that without."""
    if len(positions) > MOST_GROSS:
        others = np.delete(np.arange(fit.n), positions)
        q, e = fit.solution.q[others], fit.solution.residuals[others]
        change: Floats = np.linalg.pinv(q.T @ q, 1e-10, hermitian=True) @ (e @ q)
        left, gone = float(np.sum((e - q @ change) ** 2)), len(positions)
    else:
        deletion = Deletion.of(fit.solution.q, fit.solution.residuals, positions)
        change, left, gone = -deletion.pull, fit.rss - float(deletion.scores @ deletion.scores), len(deletion.rows)
    return change, fit.sigma / math.sqrt(max(left, 1e-16 * fit.rss) / max(fit.df - gone, 1))


def _sole_support(fit: Fit) -> list[Finding]:
    """A level with one row costs only that level's coefficient; a slope set by one row cannot be checked at all."""
    if fit.is_free.all():
        return []
    slopes = [j for block, own in fit.positions if any(_is_quantity(fit, v.text) for v in block.term) for j in own]
    positions = np.flatnonzero(~fit.is_free)
    rests_on = np.abs(fit.solution.r_inverse[slopes] @ fit.solution.q[positions].T) > 1e-6
    if not rests_on.any():
        return []
    terms = [fit.names[j] for j, row in zip(slopes, rests_on, strict=True) if row.any()]
    effects = {"share_of_slopes_on_one_row": len(terms) / len(slopes)}
    return [SoleSupport(key=("sole",), p=0.0, effects=effects, positions=positions[rests_on.any(axis=0)], terms=terms)]


def _is_quantity(fit: Fit, variable: str) -> bool:
    value = fit.frame[variable]
    return not isinstance(value, Category) and not np.isin(value.values, (0, 1)).all()
