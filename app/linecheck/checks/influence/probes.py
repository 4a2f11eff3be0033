"""Probes for outliers, a row that steers, and a far-out group."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import special

from linecheck.arrays import Floats, Ints
from linecheck.checks.evidence import Evidence, Finding, Probe
from linecheck.checks.influence.findings import Outliers, SoleSupport, outlying
from linecheck.checks.influence.thresholds import DECISIVE_COOKS_DISTANCE, SLOPES_ON_ONE_ROW, STEERING_COOKS_DISTANCE
from linecheck.data.column import Category
from linecheck.models.context import Context
from linecheck.models.frame import ModelFrame
from linecheck.models.solver import MOST_DELETED
from linecheck.models.working import WorkingModel
from linecheck.stats.deletion import Deletion, largest
from linecheck.stats.groups import sorted_quantiles
from linecheck.stats.outcome import Outcome, f_test

# The three probes mostly see the same rows, and the last two apply only to designs with far-out rows.
OUTLIERS_SHARE, GROUP_SHARE = 0.8, 0.3
# A far-out group starts this many robust SDs out, and this many times as far out as the next row.
FAR_OUT, SEPARATION = 3.0, 1.3
# Rows stand apart when a tail like that of the other residuals would leave such a gap this rarely.
GAP_LEVEL = 0.02
TAIL_ROWS = 20
NEGLIGIBLE_EXPONENT = 70
# A residual is gross this many interquartile ranges beyond the quartiles.
GROSS_QUARTILE_RANGES = 4


def examine(context: Context, working: WorkingModel) -> Evidence:
    if (working := working.on_normal_scale).is_exhausted:
        return Evidence()
    most = max(min(10 if working.n < 200 else 25, working.df // 4), 1)
    with_gross = min(max(most, _gross_rows(context.model.residuals.ordered) + 1), MOST_DELETED, max(working.df // 4, 1))
    if working.is_lumpy:
        found = [*_outliers_off_pile(context, working, most), *_steering(context, working)]
    else:
        found = [
            *_outliers(context, working, with_gross),
            *_steering(context, working),
            *_far_group(context, working, most),
        ]
    findings = sorted((finding for _, finding in found), key=lambda finding: finding.p)
    if not findings:
        findings = [_measure(context, working, np.array([cooks_distances(working).argmax()]), 1.0, False)]
    return Evidence([probe for probe, _ in found], [*findings, *_sole_support(context)])


def _outliers_off_pile(context: Context, working: WorkingModel, most: int) -> Iterator[tuple[Probe, Finding]]:
    """Leaving the pile is in the response's nature, so a row must lie grossly beyond the others that left it."""
    frame = context.frame
    if (pile := frame.response_kind.pile) is None:
        return
    off_pile = working.without(np.flatnonzero(frame.observed == pile.value))
    if off_pile.df >= TAIL_ROWS // 2 and not off_pile.is_exhausted:
        yield from (
            (probe, rows) for probe, rows in _outliers(context, off_pile, min(most, off_pile.df // 10)) if rows.is_gross
        )


def _gross_rows(ordered: Floats) -> int:
    """A code for "missing", such as -999, can fill far more rows than chance outliers ever do."""
    first, third = sorted_quantiles(ordered, (0.25, 0.75))
    reach = GROSS_QUARTILE_RANGES * (third - first)
    below, above = ordered.searchsorted((first - reach, third + reach)).tolist()
    return below + len(ordered) - above


def _outliers(context: Context, working: WorkingModel, most: int) -> Iterator[tuple[Probe, Outliers]]:
    """Rosner's generalised ESD: each row is judged with all larger ones gone, so they cannot hide each other."""
    deletion = working.solver.deletion(
        largest(np.where(working.solver.levels.is_distinct, np.abs(working.solver.standardized), 0.0), most)
    )
    if not len(deletion.rows):
        return
    gone = np.arange(1, len(deletion.rows) + 1)
    left = np.maximum(working.rss - np.cumsum(deletion.scores**2), 1e-16 * working.rss)
    t = deletion.scores / np.sqrt(left / (working.df - gone))
    # Each further row must clear a higher bar, or trimming a normal sample would keep finding more.
    p = 2 * special.stdtr(working.df - gone, -np.abs(t)) * (working.n + 1 - gone) * gone
    best = int(p.argmin())
    test = Outcome(float(t[best]), min(float(p[best]), 1.0), (working.df - best - 1,))
    is_clear = p < context.options.alpha / 5
    deletion = deletion.first(int(gone[is_clear].max()) if is_clear.any() else best + 1)
    rows, is_apart, is_gross = deletion.rows, False, False
    if is_clear.any():
        rows, is_apart, is_gross = _set_off(working, deletion)
    probe = Probe("outliers", "Generalised ESD test on studentized residuals, Bonferroni-adjusted", test)
    yield probe, _measure(context, working, rows, test.p / OUTLIERS_SHARE, is_apart, is_gross)


def _set_off(working: WorkingModel, deletion: Deletion) -> tuple[Ints, bool, bool]:
    """The rows beyond a clear gap, if there is one; otherwise all, which may be only the end of a long tail."""
    others = np.abs(working.solver.residuals_after(deletion))
    others[deletion.rows] = 0
    misses = np.abs(deletion.standardized_misses)
    order = np.argsort(-misses)
    tail = max(min(TAIL_ROWS, (working.n - len(order)) // 2), 1)
    sizes = -np.sort(-np.append(misses, others[largest(others, tail + 1)]))

    def beyond_gap(values: Floats) -> int:
        """In an exponential tail the kth gap, times k, has the same mean for every k."""
        gaps = -np.diff(values) * np.arange(1, len(values))
        count = len(order)
        next_gaps = np.convolve(gaps[1:], np.ones(tail))[tail - 1 :][:count]
        chances = (1 + gaps[:count] / (next_gaps + 1e-300)) ** -tail * np.arange(1, count + 1)
        return int(np.flatnonzero(chances < GAP_LEVEL).max(initial=-1)) + 1

    apart, gross = beyond_gap(sizes), beyond_gap(np.log(sizes + 1e-9 * sizes[0]))
    return deletion.rows[order[: apart or None]], apart > 0, apart > 0 and gross > 0


def _leverage_odds(working: WorkingModel) -> Floats:
    return working.solver.leverage_on_estimates / np.maximum(1 - working.solver.leverage_on_estimates, 1e-9)


def cooks_distances(working: WorkingModel) -> Floats:
    return working.solver.standardized**2 * _leverage_odds(working) / max(working.width, 1)


def steering_rows(context: Context, given: Evidence, level: float) -> Ints:
    """Rows on which the estimates hang, whatever the reason. `given` is the evidence on the model as given."""
    is_beyond_chance = any(probe.name == "steering" and probe.outcome.p < level for probe in given.probes)
    return np.flatnonzero(
        context.model.row_measures.steering
        >= (STEERING_COOKS_DISTANCE if is_beyond_chance else DECISIVE_COOKS_DISTANCE)
    )


def _steering(context: Context, working: WorkingModel) -> Iterator[tuple[Probe, Finding]]:
    distances = cooks_distances(working)
    row = int(distances.argmax())
    if distances[row] < STEERING_COOKS_DISTANCE:
        return
    odds = _leverage_odds(working)
    # A squared standardized residual over df is Beta(1/2, (df − 1)/2), whatever the design.
    needed = distances[row] * working.width / working.df
    shares = needed / odds[odds > needed]
    # The chance of a row falls off as exp(−share df / 2), so most rows add nothing to that of the farthest.
    shares = shares[shares < shares.min(initial=1) + NEGLIGIBLE_EXPONENT / working.df]
    p = min(float(special.betaincc(0.5, (working.df - 1) / 2, shares).sum()), 1.0)
    method = "The largest Cook's distance, against its null distribution for this design"
    yield (
        Probe("steering", method, Outcome(float(distances[row]), p)),
        _measure(context, working, np.array([row]), p, True),
    )


def _far_group(context: Context, working: WorkingModel, most: int) -> Iterator[tuple[Probe, Finding]]:
    """Far-out rows that agree with each other pull the line to them, so none of them has a large residual."""
    axes = [axis for axis in context.predictors if axis.distinct > 2]
    axes = [
        axis
        for axis in axes
        if max(axis.high - axis.quartiles[1], axis.quartiles[1] - axis.low) > FAR_OUT * axis.spread
    ]
    if not axes or most < 2:
        return
    distances = np.abs(working.take(axes[0].scores))
    for axis in axes[1:]:
        np.maximum(distances, np.abs(working.take(axis.scores)), out=distances)
    rows = largest(distances, 2 * most + 1)[: working.df // 3 + 1]
    top = distances[rows].tolist()
    counts = [k for k in range(2, len(top)) if top[k - 1] > max(FAR_OUT, SEPARATION * top[k])]
    if not counts:
        return
    deletion = working.solver.deletion(rows[: counts[-1]])
    gains = np.cumsum(deletion.scores**2).tolist()
    tests = {k: f_test(gains[k - 1], k, working.rss - gains[k - 1], working.df - k) for k in counts if k <= len(gains)}
    if tests:
        count = min(tests, key=lambda k: tests[k].p)
        misses = np.abs(deletion.first(count).standardized_misses)
        order = np.argsort(-misses)
        # Far-out rows that lie on the line of the others are not at fault.
        off_line = max(
            int(
                np.count_nonzero(misses > 2 * math.sqrt(max(working.rss - gains[count - 1], 0) / (working.df - count)))
            ),
            1,
        )
        probe = Probe("far_group", "F test of letting a separate, far-out group of rows leave the line", tests[count])
        yield probe, _measure(context, working, rows[order[:off_line]], tests[count].p * len(tests) / GROUP_SHARE, True)


def _measure(
    context: Context, working: WorkingModel, rows: Ints, p: float, is_apart: bool, is_gross: bool = False
) -> Outliers:
    given, positions = context.model.row_measures, working.solver.positions(rows)
    if working.solver.whiteners:
        # Whitening spreads an outlier to its neighbours, and makes a mere jump look like one.
        stands_out = (np.abs(given.studentized[positions]) > 2) | (given.cooks_distance[positions] > 0.5)
        positions, p = (positions[stands_out], p) if stands_out.any() else (positions, 1.0)
    return outlying(context, positions, p, is_apart, is_gross)


def _sole_support(context: Context) -> list[Finding]:
    """A level with one row costs only that level's coefficient; a slope set by one row cannot be checked at all."""
    model, coefficients = context.model, context.model.coefficients
    if not len(positions := np.flatnonzero(model.working.solver.leverage_on_estimates == 1)):
        return []
    has_slope = (
        own for block, own in coefficients.by_term if any(_is_quantity(model.frame, v.text) for v in block.term)
    )
    slopes = [j for own in has_slope for j in own]
    contrasts = coefficients.contrasts[slopes]
    pulls = contrasts @ model.working.basis[positions].T
    rests_on = np.abs(pulls) > 1e-6 * np.linalg.norm(contrasts, axis=1, keepdims=True)
    if not rests_on.any():
        return []
    terms = [coefficients.names[j] for j, row in zip(slopes, rests_on, strict=True) if row.any()]
    sizes = {SLOPES_ON_ONE_ROW: len(terms) / len(slopes)}
    return [SoleSupport(key=("sole",), p=0.0, sizes=sizes, positions=positions[rests_on.any(axis=0)], terms=terms)]


def _is_quantity(frame: ModelFrame, variable: str) -> bool:
    value = frame.variables[variable]
    return not isinstance(value, Category) and not np.isin(value.values, (0, 1)).all()
