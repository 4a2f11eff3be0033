"""For a panel whose focus switches on: whether the treated moved beforehand, and whether their timing misleads.

Unit and time levels are fitted to the untreated rows, and the effect is the treated rows' average gap from that fit
(Borusyak, Jaravel and Spiess 2024; Gardner 2022). One fit does both if the treated rows have next to no weight: they
then bear on nothing but the focus's own coefficient.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.data.column import Category, Column, Numeric
from linecheck.formula.design import plan_design
from linecheck.formula.groups import Grouping
from linecheck.formula.syntax import Name
from linecheck.formula.terms import Formula
from linecheck.inference.effects.interactions import parts_of
from linecheck.inference.errors import Inference
from linecheck.memo import cached_property
from linecheck.models.build import model_frame
from linecheck.models.context import Context
from linecheck.models.fitting import fit_frame
from linecheck.models.frame import ModelFrame, Weights
from linecheck.models.specification import read_specification
from linecheck.services.focus.measured import Figures, Measured
from linecheck.services.focus.stress import Edit, Move, Stressed, edited, moves
from linecheck.stats.groups import group_sums
from linecheck.stats.multiway import is_nested
from linecheck.stats.sandwich import Covariance
from linecheck.verdicts.assessment import Assessment

NO_SAY = 1e-4
# Gaps are centred within each time since the start only where this many clusters are seen that long.
FEWEST_TO_CENTRE = 3
FEWEST_TREATED = 2
PLAIN_P = 0.001
LEAD = Name("(lead)")
DIVERGED = "Do not report it as the treatment's effect: the treated were already moving apart."


@dataclass(frozen=True)
class Adoption:
    """When each unit was first treated. The arrays are for the rows of the data as sent."""

    since: Floats
    """The number of periods since then: negative before it, and NaN for a unit that is never treated."""
    is_comparable: Bools
    """Whether the row's unit and time both have untreated rows."""
    clusters: Ints
    starts: int
    """At how many different times."""


@dataclass(frozen=True)
class Imputing(Inference):
    """Clustered errors for that fit. A leverage would say nothing there, so these are CR1's."""

    adoption: Adoption

    @cached_property
    def covariance(self) -> Covariance:
        rows, working = self.context.frame.rows, self.context.model.working
        since, clusters = self.adoption.since[rows], np.unique(self.adoption.clusters[rows], return_inverse=True)[1]
        totals = group_sums(working.basis, clusters, self.residuals)
        treated, every = len(np.unique(clusters[since >= 0])), len(totals)
        df, others = treated - 1.0, every - treated
        if self.adoption.starts == 1 and others:  # Welch's. Otherwise the units that start later are controls too.
            df = (1 / treated + 1 / others) ** 2 / sum(1 / (size**2 * max(size - 1, 1)) for size in (treated, others))
        return Covariance.with_df(totals.T @ totals * (df + 1) / df, df)

    @cached_property
    def residuals(self) -> Floats:
        """An effect that grows with time is no noise. What is left still counts how it differs between units."""
        rows, solver = self.context.frame.rows, self.context.model.working.solver
        residuals, is_on = solver.residuals * solver.unit, self.adoption.since[rows] >= 0
        ages, roots = self.adoption.since[rows][is_on].astype(np.intp), solver.weighted(np.ones(solver.n))[is_on]
        seen = np.bincount(np.unique(np.column_stack([ages, self.adoption.clusters[rows][is_on]]), axis=0)[:, 0])
        ages = np.minimum(ages, max(np.flatnonzero(seen >= FEWEST_TO_CENTRE), default=0))
        residuals[is_on] -= (
            roots * np.bincount(ages, roots * residuals[is_on])[ages] / np.bincount(ages, roots**2)[ages]
        )
        return residuals


def before(given: Measured, _: Assessment) -> Stressed | None:
    if (adoption := _adoption(given)) is None:
        return None
    frame = _untreated_frame(given, adoption)
    since = np.nan_to_num(adoption.since[frame.rows])
    if since.min() > -2:
        return None
    is_just_before = (since < 0) & (since >= -max(round(-since.min() / 4), 1))
    leads = {"with the earlier trend carried on": since, "with a lead before the start": is_just_before.astype(float)}
    tried = list(filter(None, (_with_lead(given, adoption, frame, *lead) for lead in leads.items())))
    # A trend shows as a lead too, so where both are plain it is the trend that is told.
    if (clearest := min(tried, key=lambda stress: max(stress.moves[0].p, PLAIN_P), default=None)) is None:
        return None
    return replace(clearest, moves=[replace(move, p=move.p * len(tried)) for move in clearest.moves])


def timing(given: Measured, _: Assessment) -> Stressed | None:
    if (adoption := _adoption(given)) is None or adoption.starts < 2:
        return None
    after, inference = _imputed(given, adoption, _untreated_frame(given, adoption))
    found = moves(given, after.figures, after.frame, lambda i: after.reach(i) * inference.residuals)
    return Stressed("timing", "compared only with untreated rows", _figures(after), found) if found else None


def _with_lead(given: Measured, adoption: Adoption, frame: ModelFrame, change: str, lead: Floats) -> Stressed | None:
    formula, column = replace(frame.formula, terms=(*frame.formula.terms, (LEAD,))), Numeric(lead)
    variables = {**frame.variables, LEAD.text: column}
    specification, design = replace(frame.specification, formula=formula), plan_design(formula, variables)
    scope = replace(frame.scope, columns={**frame.scope.columns, LEAD.name: column})
    frame = replace(frame, specification=specification, scope=scope, variables=variables, design=design)
    after, inference = _imputed(given, adoption, frame)
    coefficients = after.model.coefficients
    if coefficients.names[-1] != LEAD.text or not after.figures.usable:
        return None
    # The move is the lead's own, which leaves out any that comes of the timing. The treated rows have no part in it.
    lean, is_off = after.model.working.basis @ coefficients.contrasts[-1], ~(adoption.since[after.frame.rows] >= 0)
    shift = coefficients.estimates[-1] * (after.reach(0)[is_off] @ lean[is_off]) / (lean @ lean)
    move = Move(0, abs(float(shift / given.intervals.standard_errors[0])), float(inference.recommended.p_values[-1]))
    return Stressed("before", change, _figures(after), [move], advice=DIVERGED, doubts_lost_result=False)


def _imputed(given: Measured, adoption: Adoption, frame: ModelFrame) -> tuple[Measured, Imputing]:
    options = given.context.options
    inference = Imputing(Context(fit_frame(frame, options.seed), options), adoption)
    return Measured.of(inference, given.is_log), inference


def _figures(after: Measured) -> Figures:
    """The classical figures would take the weights at their word."""
    [effect] = after.figures.effects
    recommended = replace(effect.recommended, conclusion_changes=None)
    effect = replace(effect, std_error=None, df=None, p_value=None, ci_low=None, ci_high=None, recommended=recommended)
    return replace(after.figures, effects=[effect])


def _adoption(given: Measured) -> Adoption | None:
    frame, parts = given.frame, parts_of(given.found.variable)
    if frame.units is None or frame.times is None or any(len(p.levels) != 2 or p.is_continuous for p in parts):
        return None
    units, times = frame.units.codes, np.unique(frame.times.values, return_inverse=True)[1]
    is_second = np.all([_numbers(part.fitted) == _numbers(part.in_every_row(1)) for part in parts], axis=0)
    # Either level may be the treatment, as "treated" sorts before "untreated".
    for is_on in (is_second, ~is_second):
        starts = np.full(units.max() + 1, np.inf)
        np.minimum.at(starts, units[is_on], times[is_on])
        is_comparable = np.all([np.bincount(codes, ~is_on)[codes] > 0 for codes in (units, times)], axis=0)
        clusters = (frame.clusters or frame.units).codes
        is_enough = len(np.unique(clusters[is_on & is_comparable])) >= FEWEST_TREATED
        if is_enough and np.array_equal(is_on, times >= starts[units]):
            places = np.full(frame.table.n_rows, frame.n)
            places[frame.rows] = np.arange(frame.n)
            since = np.append(np.where(np.isfinite(starts[units]), times - starts[units], np.nan), np.nan)[places]
            count = len(np.unique(starts[units[is_on]]))
            return Adoption(since, np.append(is_comparable, False)[places], np.append(clusters, 0)[places], count)
    return None


def _numbers(column: Column) -> Floats:
    return column.codes.astype(float) if isinstance(column, Category) else column.values


def _untreated_frame(given: Measured, adoption: Adoption) -> ModelFrame:
    table = given.frame.table
    spec = edited(given.frame, Edit(lambda formula: _with_levels(formula, given.frame)))
    frame = model_frame(table, read_specification(table, spec))
    frame = frame.take(np.flatnonzero(adoption.is_comparable[frame.rows]))
    roots = np.where(adoption.since[frame.rows] >= 0, NO_SAY, 1) * (
        1 if frame.weights.roots is None else frame.weights.roots
    )
    return replace(frame, weights=Weights(roots / math.sqrt(np.mean(roots**2))))


def _with_levels(formula: Formula, frame: ModelFrame) -> Formula:
    """Absorbs the units and the times, in place of whatever stood for them."""
    assert frame.units is not None and frame.times is not None and frame.spec.order_by is not None
    ways = {
        tuple(sorted(frame.units.columns)): frame.units.codes,
        (frame.spec.order_by,): np.unique(frame.times.values, return_inverse=True)[1],
    }
    lacking = [
        Grouping(nodes := tuple(map(Name, names)), ":".join(node.text for node in nodes))
        for names, codes in ways.items()
        if not any(is_nested(groups.codes, codes) for groups in frame.absorbed)
    ]
    terms = tuple(t for t in formula.terms if not any(all(node.columns <= {*names} for node in t) for names in ways))
    return replace(formula, terms=terms, intercept=True, written=None, bars=(), absorbed=(*formula.absorbed, *lacking))
