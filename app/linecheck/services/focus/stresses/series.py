"""The effect beside a trend in time or over the map, and beside one step at the likeliest time."""

import math
from dataclasses import replace

import numpy as np
from scipy import special

from linecheck.arrays import Floats, Ints
from linecheck.checks.phrases import name
from linecheck.edits.seasons import nameable_time
from linecheck.formula.parser import parse_expression
from linecheck.formula.syntax import ROW_NUMBER, Constant, Name, Node, call
from linecheck.formula.terms import Formula
from linecheck.models.predictors import Predictor
from linecheck.models.solver import Solver
from linecheck.services.focus.measured import Measured
from linecheck.services.focus.stress import Edit, Stressed, refitted
from linecheck.verdicts.assessment import Assessment
from linecheck.verdicts.thresholds import EFFECT_SHIFT

# A step is sought only between these shares of the rows from each end, where it cannot be a few odd rows.
TRIM = 0.15
FEWEST_TIMES, TRIED_AT_ONCE = 10, 16


def trend(given: Measured, _: Assessment) -> Stressed | None:
    frame, (time, declaring) = given.frame, nameable_time(given.context)
    used = frozenset[str]().union(*(node.columns for node in frame.formula.variables))
    added, phrases = list[Node](), []
    # A curve in time that the model already has is its trend. Seasons are none.
    is_new = (
        time and time.node and all(not p.node or p.node.columns != time.node.columns for p in given.context.predictors)
    )
    if is_new and time and time.node and _fresh(given.model.working.solver, time.scores[None])[1][0]:
        added, phrases = [time.node], ["in time"]
    if frame.spec.coordinates and not used.intersection(axes := frame.spec.coordinates.columns.values()):
        east, north = map(Name, axes)
        added += [call("poly", axis, Constant(2.0)) for axis in (east, north)]
        added.append(parse_expression(f"I({east.text} * {north.text})"))
        phrases.append("over the map")
    if not added:
        return None
    edit = Edit(lambda formula: _adding(formula, *added), declaring)
    stress = refitted(given, "trend", f"with a trend {' and '.join(phrases)}", edit)[0]
    # Errors that a missing trend has made wander are too wide to show the move, so the classical test decides.
    move, level = stress.moves[0], 1 - given.context.options.confidence
    seemed_clear = (given.figures.effects[move.place].p_value or 0) < level
    old, new = given.figures.values[move.place], stress.figures.values[move.place]
    if (
        seemed_clear
        and old * new < old**2
        and not stress.figures.conclusion(move.place)
        and move.size >= EFFECT_SHIFT.warn_at
    ):
        return replace(stress, at_least="warn", remark="so the trend may be all that relates them")
    return stress


def one_break(given: Measured, _: Assessment) -> Stressed | None:
    time, declaring = nameable_time(given.context)
    if time is None or time.node is None or time.distinct < FEWEST_TIMES or (at := _likeliest(given, time)) is None:
        return None
    text = time.column.text(at)
    # A formula keeps 15 digits, so a time that has more is told from the one before it by their midpoint.
    is_exact = time.column.is_date or float(text) == at
    bound = Constant(
        text if time.column.is_date else at if is_exact else (at + time.ordered[time.ordered < at][-1]) / 2
    ).text
    step = parse_expression(f"I({time.node.text} >= {bound})")
    when = (
        f"row {text} in time"
        if time.node == ROW_NUMBER
        else text
        if time.column.is_date
        else f"{name(time.name)} {text}"
    )
    edit = Edit(lambda formula: _adding(formula, step), declaring)
    stress, after = refitted(given, "break", f"with a step at {when}", edit)
    places = next(places for block, places in after.model.coefficients.by_term if block.term == (step,))
    if not places:
        return None
    # A step is a control for any other effect, but a rival account of a trend.
    is_about_time = not time.node.columns.isdisjoint(given.found.variable.columns)
    p = _p_of_largest(float(after.inference.recommended.p_values[places[0]]))
    return replace(
        stress,
        moves=[replace(move, p=p) for move in stress.moves],
        advice=f"Find out what changed at {when}, and report both." if is_about_time else "",
        doubts_lost_result=False,
    )


def _adding(formula: Formula, *nodes: Node) -> Formula:
    return replace(formula, terms=(*formula.terms, *((node,) for node in nodes)), written=None)


def _fresh(solver: Solver, columns: Floats) -> tuple[Floats, Floats]:
    """Returns what the model leaves of each column, and its length, which is 0 if that is only rounding."""
    whole = solver.treated(columns)
    fresh = whole - whole @ solver.basis @ solver.basis.T
    lengths = np.linalg.norm(fresh, axis=1)
    return fresh, np.where(lengths > 1e-6 * np.linalg.norm(whole, axis=1), lengths, 0)


def _likeliest(given: Measured, time: Predictor) -> float | None:
    """Searches a coarse grid, and then ever finer ones about its best."""
    solver, (first, last) = given.model.working.solver, time.quantiles(TRIM, 1 - TRIM)
    times = np.unique(time.ordered[(time.ordered > first) & (time.ordered <= last)])
    while len(times):
        tried: Ints = np.unique(np.linspace(0, len(times) - 1, TRIED_AT_ONCE).round().astype(np.intp))
        fresh, lengths = _fresh(solver, (time.column.values >= times[tried, None]).astype(float))
        gains = np.abs(fresh @ solver.residuals) / np.where(lengths, lengths, np.inf)
        if not gains[best := int(gains.argmax())] > 0:
            return None
        if len(tried) == len(times):
            return float(times[best])
        times = times[tried[max(best - 1, 0)] : tried[min(best + 1, len(tried) - 1)] + 1]
    return None


def _p_of_largest(p: float) -> float:
    """Allows for the search over all times (Miller and Siegmund 1982)."""
    if not p < 0.1:
        return 1.0
    z = -float(special.ndtri(max(p, 1e-300) / 2))
    density = math.exp(-z * z / 2) / math.sqrt(2 * math.pi)
    return min(density * ((z - 1 / z) * 2 * math.log((1 - TRIM) / TRIM) + 4 / z), 1.0)
