"""Do groups behave like random samples of one population?"""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from linecheck.arrays import Floats, Ints
from linecheck.checks.grading import STRONG_EVIDENCE
from linecheck.data.column import Category
from linecheck.data.table import Table
from linecheck.errors import InputError, ModelError
from linecheck.inference.effects.estimates import Estimates, column_gradients
from linecheck.limits import check_limit
from linecheck.models.coefficients import Coefficients
from linecheck.models.fitting import fit_frame, fit_model
from linecheck.models.frame import ModelFrame
from linecheck.models.protocol import Capability, FittedModel
from linecheck.plots.forest import forest
from linecheck.progress import announce
from linecheck.prose import count, listing, number, percent, quote, shorten, suggestion
from linecheck.render.vega_lite import with_specs
from linecheck.schemas.base import Note, Status
from linecheck.schemas.coverage import Coverage, GroupEstimate
from linecheck.schemas.requests import CoverageRequest
from linecheck.stats.groups import group_order
from linecheck.stats.multiway import is_nested
from linecheck.stats.regrouping import GroupFits, group_fits, random_tallies, tallied_fits

# It fails when the groups' intervals hold the pooled estimate this much less often than random groups' do.
COVERAGE_SHORTFALL = 0.15
FEWEST_DEALS, MOST_DEALS = 199, 999
# Multiplications to spend on random regroupings, and cells to hold at a time.
WORK, BATCH_CELLS = 1e8, 2_000_000
# Drawing how many copies of a row a group gets costs about as much as dealing this many rows.
ROWS_A_TALLY = 10
# Fewer are dealt one by one, which gives the very p-value that the rows would if they were written out.
TALLIED_FROM_ROWS = 10_000


@dataclass(frozen=True)
class _Agreement:
    """For each deal."""

    coverage: Floats
    disagreement: Floats
    """The mean of −log p over the groups, which also sees by how much an interval misses."""

    @classmethod
    def of(cls, fits: GroupFits, confidence: float) -> "_Agreement":
        p = 2 * special.stdtr(fits.df, -np.abs(fits.departures / fits.standard_errors))
        usable = np.isfinite(p).sum(axis=1)
        groups = np.where(usable, usable, np.nan)
        return cls((p >= 1 - confidence).sum(axis=1) / groups, -np.nansum(np.log(p + 1e-300), axis=1) / groups)


@dataclass(frozen=True)
class _Dealt:
    """Rows to deal into groups of these sizes."""

    columns: Floats
    contrast: Floats
    sizes: Ints
    units: Ints | None
    """Rows that are dealt together."""
    widening: float
    """What the standard errors lack for the degrees of freedom that the units' own levels took."""

    def fits(self, deals: Ints) -> GroupFits:
        fits = group_fits(self.columns, self.contrast, deals, self.sizes)
        return replace(fits, standard_errors=fits.standard_errors * self.widening)

    @property
    def rows(self) -> int:
        """What one deal costs, in rows."""
        return len(self.columns)

    def at_random(self, count: int, rng: np.random.Generator) -> GroupFits:
        if self.units is None:
            return self.fits(rng.permuted(np.tile(np.arange(len(self.columns)), (count, 1)), axis=1))
        return self.fits(np.argsort(rng.random((count, self.units.max() + 1))[:, self.units], axis=1))


@dataclass(frozen=True)
class _Tallied:
    """The same for a few rows that frequency weights repeat many times."""

    columns: Floats
    contrast: Floats
    sizes: Ints
    copies: Ints

    @property
    def rows(self) -> int:
        return ROWS_A_TALLY * len(self.sizes) * len(self.columns)

    def at_random(self, count: int, rng: np.random.Generator) -> GroupFits:
        tallies = np.array([random_tallies(self.copies, self.sizes, rng) for _ in range(count)])
        return tallied_fits(self.columns, self.contrast, tallies)


def coverage(table: Table, request: CoverageRequest) -> Coverage:
    model, options = fit_model(table, request.model), request.options
    frame, working, coefficients = model.frame, model.working, model.coefficients
    j = _coefficient(coefficients, request.term)
    if np.isnan(model.classical.standard_errors(coefficients.contrasts[[j]])[0]):
        raise ModelError(
            f"Separation leaves {quote(coefficients.names[j])} no finite estimate to compare.",
            "/term",
            cause="no_finite_estimate",
        )
    table.require(request.by, "/by")
    category = table.category(request.by).take(frame.rows).compact().with_missing_level()
    if len(category.levels) < 2:
        raise ModelError(
            f"{quote(request.by)} has one value in the rows used, so there are no groups.", "/by", cause="no_variation"
        )
    check_limit("max_levels", len(category.levels), "groups", "/by", "Group by a column with fewer values.")
    check_limit(
        "max_design_cells", len(category.levels) * coefficients.rank**2, "design cells in all groups' fits", "/by"
    )
    sizes, contrast, pooled = category.sizes, coefficients.contrasts[j], float(coefficients.estimates[j])
    columns = np.ascontiguousarray(
        np.column_stack([working.basis, working.residuals * (working.unit * (not model.is_perfect))])
    )
    # Rows that share an absorbed level stay together in any deal if they do in the real groups.
    finer = (groups.codes for groups in frame.absorbed if len(groups.levels) >= 2 * len(sizes))
    units = next((codes for codes in finer if is_nested(codes, category.codes)), None)
    dealt = _Dealt(columns, contrast, sizes, units, 1.0 if units is None else working.solver.levels.size_factor**0.5)
    fits = dealt.fits(group_order(category.codes)[None])
    # The random deals can only afford one step from the pooled fit, which is exact for plain least squares alone.
    is_exact = Capability.ONE_VARIANCE in model.capabilities and not frame.absorbed
    shown = fits if is_exact else _own_fits(model, category, j)
    if frame.absorbed or frame.random:
        fits = shown  # Levels that the groups share would carry the pooled fit into each of them.
    estimates = pooled + shown.departures[0]
    margins = special.stdtrit(shown.df[0], (1 + options.confidence) / 2) * shown.standard_errors[0]
    groups = [
        _group(level, size, estimate, margin, pooled)
        for level, size, estimate, margin in zip(
            category.levels, sizes.tolist(), estimates.tolist(), margins.tolist(), strict=True
        )
    ]
    plots, notes = (
        forest(groups, request.by, coefficients.names[j], pooled, frame.n) if options.plots != [] else ([], [])
    )
    answer = Coverage(
        status="not_assessed",
        summary=f"Fewer than two groups can estimate {shorten(coefficients.names[j])} with an error: each needs "
        "more rows than coefficients, a predictor that varies within it, and an imperfect fit.",
        term=coefficients.names[j],
        pooled_estimate=pooled,
        groups=groups,
        coverage=None,
        random_coverage=None,
        p_value=None,
        plots=with_specs(plots, options),
        notes=notes + _notes(frame, groups),
    )
    if np.isfinite(margins).sum() >= 2:
        random = _random_deals(_cheaper_form(dealt, model), request)
        real = replace(
            _Agreement.of(fits, options.confidence), coverage=_Agreement.of(shown, options.confidence).coverage
        )
        _judge(answer, real, random, request, _advice(frame, request.by))
    return answer


def _own_fits(model: FittedModel, category: Category, j: int) -> GroupFits:
    coefficients, groups = model.coefficients, np.split(group_order(category.codes), np.cumsum(category.sizes)[:-1])
    estimates, errors, df = np.array([_own_fit(model.frame.take(rows), coefficients.names[j]) for rows in groups]).T
    return GroupFits(estimates[None] - coefficients.estimates[j], errors[None], df[None])


def _own_fit(frame: ModelFrame, term: str) -> tuple[float, float, float]:
    """Returns the estimate, its classical standard error and its df, or NaN where the rows cannot give them."""
    spec = frame.spec.model_copy(update={"standard_errors": "auto"})
    with suppress(InputError):
        model = fit_frame(replace(frame, specification=replace(frame.specification, spec=spec)))
        coefficients = model.coefficients
        if term in coefficients.names and not model.is_perfect:
            j = coefficients.names.index(term)
            gradient = column_gradients(model)[[coefficients.columns[j]]]
            found = Estimates(coefficients.estimates[[j]], gradient, coefficients.rank, np.zeros((1, 0)))
            if np.isfinite((interval := found.intervals(model.classical, 0.95)).standard_errors[0]):
                return found.values[0], interval.standard_errors[0], interval.df[0]
    return math.nan, math.nan, math.nan


def _advice(frame: ModelFrame, by: str) -> str:
    if any(grouping.groups.columns == {by} and grouping.nodes for grouping in frame.random):
        return f"The model's random slopes by {shorten(by)} are there to allow for that."
    return f"Let the effect differ by {shorten(by)}, or declare it as the cluster."


def _group(level: str, n: int, estimate: float, margin: float, pooled: float) -> GroupEstimate:
    covers = None if math.isnan(margin) else abs(estimate - pooled) <= margin
    low, high = estimate - margin, estimate + margin
    return GroupEstimate(level=level, n=n, estimate=estimate, ci_low=low, ci_high=high, covers=covers)


def _coefficient(coefficients: Coefficients, term: str | None) -> int:
    if term is None:
        return int(coefficients.slopes.start)
    if term not in (reported := coefficients.names[coefficients.design.hides_intercept :]):
        raise ModelError(
            f"The fit has no coefficient {quote(term)}. {suggestion(term, reported, 'coefficients')}",
            "/term",
            cause="unknown_predictor",
        )
    return coefficients.names.index(term)


def _cheaper_form(dealt: _Dealt, model: FittedModel) -> _Dealt | _Tallied:
    """Copies of a row stay equal unless something whitens them or deals them together."""
    frame = model.frame
    if (
        not frame.selection.has_repeats
        or frame.n < TALLIED_FROM_ROWS
        or dealt.units is not None
        or model.working.solver.whiteners
    ):
        return dealt
    _, firsts, copies = np.unique(frame.rows, return_index=True, return_counts=True)
    tallied = _Tallied(dealt.columns[firsts], dealt.contrast, dealt.sizes, copies)
    return tallied if tallied.rows < dealt.rows else dealt


def _random_deals(dealt: _Dealt | _Tallied, request: CoverageRequest) -> _Agreement:
    n, width, sizes, rng = dealt.rows, dealt.columns.shape[1], dealt.sizes, np.random.default_rng(request.options.seed)
    total = int(np.clip(WORK / (width**2 * (n + 100 * len(sizes) * width)), FEWEST_DEALS, MOST_DEALS))
    batch, parts = max(BATCH_CELLS // (width * (n + int(np.minimum(sizes, width).sum()))), 1), []
    for start in range(0, total, batch):
        announce(f"regrouping at random, {start} of {total}")
        parts.append(_Agreement.of(dealt.at_random(min(batch, total - start), rng), request.options.confidence))
    shares = np.concatenate([part.coverage for part in parts])
    scores = np.concatenate([part.disagreement for part in parts])
    return _Agreement(shares[~np.isnan(shares)], scores[~np.isnan(shares)])


def _judge(answer: Coverage, real: _Agreement, random: _Agreement, request: CoverageRequest, advice: str) -> None:
    if not len(random.coverage):
        return
    alpha, share, expected = request.options.alpha, float(real.coverage[0]), float(random.coverage.mean())
    p = (1 + int(np.sum(random.disagreement >= real.disagreement[0] - 1e-12))) / (1 + len(random.disagreement))
    # A p-value from deals cannot fall below one over their number.
    floor = 1 / (1 + FEWEST_DEALS)
    status: Status = "warn" if p <= max(alpha, floor) and share < expected else "pass"
    if status == "warn" and p <= max(alpha / STRONG_EVIDENCE, floor) and expected - share >= COVERAGE_SHORTFALL:
        status = "fail"
    usable = [group for group in answer.groups if group.covers is not None]
    missing = [quote(group.level) for group in usable if not group.covers]
    seen = (
        f"The intervals of {len(usable) - len(missing):,} of the {count(len(usable), 'group')} ({percent(share)}) "
        "hold the "
        f"pooled estimate of {shorten(answer.term)}, {number(answer.pooled_estimate)}; with rows dealt at random, "
        f"{percent(expected)} do."
    )
    if status == "pass":
        meaning = "That is within chance, so the groups could be random samples of one population."
    else:
        meaning = (
            f"That is beyond chance (it is missed by {listing(missing)}), so the groups are not random samples of one "
            f"population. {advice}"
        )
    answer.status, answer.summary = status, f"{seen} {meaning}"
    answer.coverage, answer.random_coverage, answer.p_value = share, expected, p


def _notes(frame: ModelFrame, groups: list[GroupEstimate]) -> list[Note]:
    notes = []
    if unusable := [quote(group.level) for group in groups if group.covers is None]:
        message = f"No interval for {listing(unusable)}: too few rows, no variation in the predictor, or an exact fit."
        notes.append(Note(code="groups_not_fitted", message=message))
    if frame.clusters is not None or frame.is_ordered:
        message = "Each group's interval is the classical one, so dependence within a group also shows as disagreement."
        notes.append(Note(code="classical_intervals", message=message))
    return notes
