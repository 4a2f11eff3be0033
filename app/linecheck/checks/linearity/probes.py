"""Probes a flexible curve along each axis, and each pair of variables."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np

from linecheck.arrays import Floats
from linecheck.checks.evidence import Evidence, Probe
from linecheck.checks.linearity.findings import MISSED_CURVE, Part
from linecheck.checks.linearity.products import columns_of, crossed, product_gains, width_of
from linecheck.checks.linearity.ranking import MOST_FINDINGS, Tried, best_first, confirmed
from linecheck.checks.linearity.splines import Splines
from linecheck.models.context import Context
from linecheck.models.predictors import Predictor
from linecheck.models.working import WorkingModel
from linecheck.stats.outcome import Outcome, f_test

# Curves get this part of the check's budget, and interactions the rest.
CURVES_SHARE = 0.7
# Of one axis's share: for one added bend, for two, and for the whole spline. The tests overlap, so they add to over 1.
DEPTH_SHARES = (0.8, 0.25, 0.25)
# One depth shows a curve by itself when its p-value is below this share of `alpha`.
CLEAR_SHARE = 0.2
# Pairs grow as the square of the variables, so only so many are crossed.
MAX_INTERACTING = 12
MAX_INTERACTION_WIDTH = 24


def examine(context: Context, working: WorkingModel) -> Evidence:
    curves, pairs = list(_curves(context, working, _axes(context, working))), list(_interactions(context, working))
    curves += [*_intercept(context, working), *_terms_of_other_part(context, working)]
    share = CURVES_SHARE if curves and pairs else float(bool(curves))
    ranked = [(found, share / len(curves)) for found in curves] + [(found, (1 - share) / len(pairs)) for found in pairs]
    ranked = best_first(context, working, ranked)
    return Evidence(
        [found.probe for found, _ in ranked],
        [found.finding(share) for found, share in ranked[:MOST_FINDINGS]],
        "The model fits a mean for each group and has no line that could bend."
        if context.factors or context.predictors
        else "The model has no predictor, so it has no line that could bend.",
    )


def examine_along(context: Context, working: WorkingModel, axis: Predictor) -> Evidence:
    """Only the curve along one axis, held to the share of the budget that it has beside the others."""
    axes = _axes(context, working)
    share = (CURVES_SHARE if len(_interacting(context)) > 1 else 1) / max(len(axes), 1)
    ranked = confirmed(context, working, [(found, share) for found in _curves(context, working, [axis])])
    return Evidence([found.probe for found, _ in ranked], [found.finding(share) for found, _ in ranked])


def _axes(context: Context, working: WorkingModel) -> list[Predictor]:
    # A bend along fitted values that hold absorbed levels is a slope that differs between them, which is dependence.
    axes = context.predictors if context.frame.absorbed else context.axes
    return [axis for axis in axes if axis.distinct > 2 and _is_in(working, axis)]


def _test(working: WorkingModel, gain: float, added: int, df: float) -> Outcome:
    """`df` may be below the working model's own, where dependence leaves fewer independent pieces than rows."""
    return f_test(gain, added, working.unexplained(gain, added) * (df - added) / (working.df - added), df - added)


def _curves(context: Context, working: WorkingModel, axes: list[Predictor]) -> Iterator[Tried]:
    knot_count = 0 if working.df < 23 else 2 if working.df < 58 else 3 if working.df < 400 else 5
    splines = Splines(knot_count, context.model.spans_constant)
    for axis, (signed, is_new) in zip(axes, splines.gains(working, axes), strict=True):
        df = working.solver.df_along(axis.scores)
        new = [j for j in range(splines.width) if is_new[j]][: max(int(df) // 2, 1)]
        if not new or df < 2:
            continue
        depths = sorted({1, min(2, len(new)), len(new)})
        gained = {depth: sum(signed[j] ** 2 for j in new[:depth]) for depth in depths}
        tests = {depth: _test(working, gain, depth, df) for depth, gain in gained.items()}
        shares = DEPTH_SHARES if len(new) > 1 else [1]
        p_values = {depth: tests[depth].p / share for depth, share in zip(depths, shares, strict=False)}
        depth = _depth_to_report(working, gained, tests, p_values, context.options.alpha)
        square = signed[splines.square]
        yield Tried(
            Probe("curve", "F test of adding a square, a cubic or a spline", tests[depth], (axis.name,)),
            min(p_values.values()),
            working.size_of(tests[depth]),
            "curve",
            (axis,),
            partial(splines.columns, axis, new[:depth]),
            int(math.copysign(1, square)) if square**2 > 0.6 * gained[depth] else 0,
        )


def _depth_to_report(
    working: WorkingModel, gained: dict[int, float], tests: dict[int, Outcome], p_values: dict[int, float], alpha: float
) -> int:
    """Schwarz's criterion picks the depth, as the p-values of a strong curve all round to zero."""

    def schwarz(depth: int) -> float:
        return working.df * math.log(max(working.rss - gained[depth], 1e-300)) + depth * math.log(working.n)

    depth, best = min(gained, key=schwarz), min(p_values.values())
    if best >= alpha or working.size_of(tests[depth]) < MISSED_CURVE.warn_at:
        return depth
    # An alarm must name a curve that the evidence shows, and not a square where only the spline sees a wiggle.
    return min((depth for depth, p in p_values.items() if p <= max(best, alpha * CLEAR_SHARE)), key=schwarz)


def _interactions(context: Context, working: WorkingModel) -> Iterator[Tried]:
    parts = [part for part in _interacting(context) if _is_in(working, part)]
    pairs = [
        (first, second)
        for first, second in combinations(parts, 2)
        if width_of(first) * width_of(second) <= min(MAX_INTERACTION_WIDTH, working.df // 3)
        and _sources(first).isdisjoint(_sources(second))
    ]
    for (first, second), gain, added in product_gains(working, pairs):
        df = working.solver.df_along(crossed(first, second)[0]) if working.solver.whiteners else working.df
        if 0 < added < df:
            test = _test(working, gain, added, df)
            probe = Probe("interaction", "F test of adding the interaction", test, (first.name, second.name))
            lacking = partial(crossed, first, second)
            yield Tried(probe, test.p, working.size_of(test), "interaction", (first, second), lacking)


def _interacting(context: Context) -> list[Part]:
    """The variables to cross: in a wide model, those that explain most, as interactions rarely come alone."""
    parts: list[Part] = [*context.predictors, *(f for f in context.factors if width_of(f) <= MAX_INTERACTION_WIDTH)]
    if len(parts) <= MAX_INTERACTING:
        return parts
    strength: dict[str, float] = defaultdict(float)
    for space in context.terms:
        if test := context.model.term_test(space):
            for name in {name for variable in space.block.term for name in variable.columns}:
                strength[name] = max(strength[name], test.statistic)
    return sorted(parts, key=lambda part: -max(strength[name] for name in _sources(part)))[:MAX_INTERACTING]


def _sources(part: Part) -> frozenset[str]:
    return part.node.columns if part.node else frozenset()


def _is_in(working: WorkingModel, part: Part) -> bool:
    """Whether this part of the model uses the variable. The fitted values belong to the main part."""
    if part.node is None:
        return working.zero_part is not None or working.frame.spec.zeros is None
    return not working.frame.formula.predictor_columns.isdisjoint(part.node.columns)


def _terms_of_other_part(context: Context, working: WorkingModel) -> Iterator[Tried]:
    parts: list[Part] = [*context.predictors, *context.factors]
    for part in (part for part in parts if not _is_in(working, part) and width_of(part) <= MAX_INTERACTION_WIDTH):
        lacking = partial(columns_of, part)
        gain, added = _gain(working, lacking())
        if 0 < added < working.df:
            test = _test(working, gain, added, working.df)
            probe = Probe("term", "F test of adding a variable that only the other part has", test, (part.name,))
            yield Tried(probe, test.p, working.size_of(test), "term", (part,), lacking)


def _gain(working: WorkingModel, columns: Floats) -> tuple[float, int]:
    """Returns what these columns add, and how many of them are new."""
    gains = working.solver.gains(lambda rows: working.take(columns)[None, :, rows], (1, len(columns)))
    return float(np.sum(gains.scores**2)), int(gains.is_new.sum())


def _intercept(context: Context, working: WorkingModel) -> list[Tried]:
    if context.model.spans_constant:
        return []
    ones = partial(np.ones, (1, context.frame.n))
    gain, added = _gain(working, ones())
    if not added:
        return []
    test = _test(working, gain, 1, working.df)
    probe = Probe("intercept", "F test of adding an intercept", test)
    return [Tried(probe, test.p, working.size_of(test), "intercept", (), ones)]
