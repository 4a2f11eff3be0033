"""Terms that follow time: a trend, a level for each month or weekday, or waves."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from linecheck.data.column import Category, Numeric
from linecheck.edits import scales
from linecheck.edits.changes import with_terms
from linecheck.edits.step import Cost, Step
from linecheck.formula.syntax import ROW_NUMBER, Call, Name, Node, call
from linecheck.formula.terms import Formula
from linecheck.models.context import Context
from linecheck.models.predictors import Predictor
from linecheck.models.row_numbers import row_numbers
from linecheck.prose import listing

DAYS_A_WEEK, DAYS_A_YEAR = 7, 365.25
# More waves than this are too long to type.
MOST_WAVES = 2
# A level for each part of the season is worth its coefficients only once each has been seen this often.
FEWEST_CYCLES = 3
MOST_LEVELS = 24
# For each function of a date: the days in its cycle, and the steps in days that it suits.
CALENDARS = {
    "hour": (1, 1 / 1441, 1 / 23),
    "weekday": (DAYS_A_WEEK, 1 / 1441, 1.1),
    "month": (DAYS_A_YEAR, 0.9, 32),
    "quarter": (DAYS_A_YEAR, 88, 93),
}
READING = "The other coefficients now compare rows at the same point of the season."
SUBJECT = ("season",)


class Season(NamedTuple):
    part: str
    term: str
    cost: int
    subject: tuple[str, ...]


def trend(context: Context) -> Iterator[Step]:
    formula, (time, declaring) = context.frame.formula, nameable_time(context)
    used = (*formula.variables, *formula.grouping_nodes)
    if time and time.node and not any(time.node.columns & node.columns and not _is_season(node) for node in used):
        reading = "The other coefficients now compare departures from a straight trend in time."
        changes = with_terms(formula, time.node.text) | declaring
        yield Step("add_term", f"add {time.node.short} as a trend", reading, Cost.TREND, changes, ("trend",))


def _is_season(node: Node) -> bool:
    return isinstance(node, Call) and (node.function in (*CALENDARS, "sin", "cos") or "%%" in node.text)


def nameable_time(context: Context) -> tuple[Predictor | None, dict[str, Any]]:
    """Return the time as a formula can name it, and what else the model must declare for that."""
    frame, time = context.frame, context.timeline
    if time is None or time.node is not None:
        return time, {}
    if (name := frame.spec.order_by) is not None:
        types = {**(frame.spec.column_types or {}), name: "date"}
        return Predictor(name, Name(name), time.column), {"column_types": types}
    numbers = row_numbers(frame.table, frame.specification, [ROW_NUMBER]).get(ROW_NUMBER.name)
    if not isinstance(numbers, Numeric):
        return None, {}
    return Predictor(ROW_NUMBER.name, ROW_NUMBER, numbers.take(frame.rows)), {}


def terms(context: Context, period: int | None) -> Iterator[Step]:
    """Yield the calendar's own seasons first, which are the easiest to read. `period` is in rows."""
    time, declaring = nameable_time(context)
    if time is not None and context.frame.has_usable_order:
        yield from (replace(step, changes=step.changes | declaring) for step in _seasons(context, time, period))


def _seasons(context: Context, time: Predictor, period: int | None) -> Iterator[Step]:
    frame = context.frame
    assert time.node is not None
    if period and period != frame.period and time.distinct < FEWEST_CYCLES * period:
        period = None  # One likeness at a long lag is no season.
    step = float(np.median(frame.series.steps(time.column)))
    of_time = [variable for variable in frame.formula.variables if variable.columns == time.node.columns]
    seasons = list(_calendar_seasons(time, step) if time.column.is_date else _numbered_season(time, step, period))
    for season in seasons:
        if season.term not in [variable.text for variable in of_time]:
            action, changes = (
                f"add {season.term}, a level for each {season.part}",
                with_terms(frame.formula, season.term),
            )
            levels = Step("add_term", action, READING, season.cost, changes, season.subject)
            yield from (levels, *_multiplying(context, levels, season.term))
    if period and not any(isinstance(frame.variables[variable.text], Category) for variable in of_time):
        # Beside a calendar's levels, only a single wave through a long season is any simpler.
        most = int(period > DAYS_A_WEEK) if seasons and time.column.is_date else MOST_WAVES
        yield from islice(_waves(frame.formula, time, step, period), most)


def _multiplying(context: Context, levels: Step, term: str) -> Iterator[Step]:
    """In a series that grows, the season's swing usually grows with it, and neither step then works alone."""
    formula, fitted = context.frame.formula, context.fitted
    if fitted.high > scales.LOG_MATTERS_FROM * fitted.low and (log := next(scales.logs(context), None)):
        changes = with_terms(replace(formula, response=call("log", formula.response)), term)
        action, reading = f"{log.action}, and {levels.action}", f"{log.reading} {levels.reading}"
        yield Step("combined", action, reading, log.cost + levels.cost, changes, levels.subject)


def _calendar_seasons(time: Predictor, step: float) -> Iterator[Season]:
    for function, (cycle, shortest, longest) in CALENDARS.items():
        if time.node and shortest <= step <= longest and time.high - time.low + 2 * step >= FEWEST_CYCLES * cycle:
            # Daily rows can have a yearly season beside their weekly one, and hourly rows a weekly one.
            subject = SUBJECT if cycle <= (MOST_LEVELS + 1) * step else (*SUBJECT, function)
            yield Season(function, call(function, time.node).text, Cost.SEASON, subject)


def _numbered_season(time: Predictor, step: float, period: int | None) -> Iterator[Season]:
    """Times that count the steps, or decimal years, give their place in the season by a remainder."""
    if not period or period > MOST_LEVELS or time.node is None or time.distinct < FEWEST_CYCLES * period:
        return
    for per_unit, counted in ((1, time.node.text), (period, f"round({time.node.text} * {period})")):
        counts = time.ordered * per_unit
        if abs(step * per_unit - 1) < 0.1 and np.abs(counts - counts.round()).max() <= 0.25 * (per_unit > 1):
            term = f"factor({counted}%%{period})"
            yield Season(f"of the season's {period} steps", term, Cost.NUMBERED_SEASON, SUBJECT)


def _waves(formula: Formula, time: Predictor, step: float, period: int) -> Iterator[Step]:
    assert time.node is not None
    length = period * step
    if time.column.is_date and abs(length / DAYS_A_YEAR - 1) < 0.03:
        length = DAYS_A_YEAR
    elif abs(length - round(length)) < 0.01 * length:
        length = round(length)
    added: list[str] = []
    for k in range(1, period // 2 + 1):
        angle = f"{2 * k} * pi * {time.node.text}" + (f"/{length:.10g}" if length != 1 else "")
        # At half the period one of a sine and a cosine is enough, as the two alternate together.
        added += [f"{function}({angle})" for function in ("cos", "sin")[: 1 + (2 * k < period)]]
        action = f"add {listing(added)} for the season of {period} rows"
        yield Step("add_term", action, READING, Cost.SEASON + 2 * k - 1, with_terms(formula, *added), SUBJECT)
