"""Reads `variance_by` and `correlation` against the rows of a model, and refuses what they cannot mean."""

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.errors import ModelError
from linecheck.formula.timeline import SLACK, USUAL_SHARE, Clock
from linecheck.models.frame import ModelFrame
from linecheck.models.groups import YEARS
from linecheck.models.history import step_in_words
from linecheck.models.rows import rows_matching_where
from linecheck.models.structured.carry_over import Succession
from linecheck.models.structured.structure import Structure
from linecheck.prose import count, quote
from linecheck.schemas.ways_out import NAME_CLUSTER, NAME_TIME, ROWS_IN_ORDER
from linecheck.stats.groups import places_in_groups
from linecheck.stats.multiway import cells_of, is_nested

# Each level costs two passes over the rows, for the curvature of the deviance.
MOST_LEVELS = 100
FEWEST_NEIGHBOURS = 3
BY_LEVEL, IN_TIME = "/model/variance_by", "/model/correlation"


def refuse_what_has_no_structure(frame: ModelFrame) -> None:
    spec = frame.spec
    field, pointer = ("variance_by", BY_LEVEL) if spec.variance_by is not None else ("correlation", IN_TIME)
    if spec.family != "gaussian":
        raise ModelError(
            f"{field} needs the gaussian family, not {spec.family}. Remove it: the recommended standard errors allow "
            "for unequal variance, and for any declared order or clusters.",
            pointer,
            cause="conflicting_settings",
        )
    if frame.absorbed:
        raise ModelError(
            f"{field} does not go with absorbed levels. Make the absorbed columns ordinary terms or random ones.",
            pointer,
            cause="conflicting_settings",
        )
    if spec.weight_type == "sampling" and spec.weights is not None:
        raise ModelError(
            f"{field} would weight the rows anew, and so change the population that the sampling weights stand for. "
            "Remove it: a survey's standard errors allow for unequal variance and for clusters.",
            pointer,
            cause="conflicting_settings",
        )


def structure_of(frame: ModelFrame, leverage: Floats) -> Structure:
    """`leverage` is that of least squares."""
    levels = _levels(frame, leverage)
    shares = np.bincount(levels) / frame.n
    if frame.spec.correlation is None:
        return Structure(levels, shares, None)
    succession = timed(frame)[0]
    return Structure(levels, shares, succession, is_continuous=bool((succession.gaps % 1).any()))


def _levels(frame: ModelFrame, leverage: Floats) -> Ints:
    if (groups := frame.variance_groups) is None:
        return np.zeros(frame.n, np.intp)
    name = quote(groups.name)
    if len(groups.levels) > MOST_LEVELS:
        raise ModelError(
            f"{name} has {len(groups.levels):,} values, and at most {MOST_LEVELS} can each have a variance. For spread "
            "that follows a number, use weights.",
            BY_LEVEL,
        )
    sizes = groups.sizes
    if (is_short := (sizes < 2) | (np.bincount(groups.codes, 1 - leverage) < 0.5)).any():
        code = int(is_short.argmax())
        raise ModelError(
            f"{name} is {quote(groups.levels[code])} in {count(sizes[code], 'row')}, too few for a variance of their "
            "own. Merge that level with another, or leave it out.",
            BY_LEVEL,
        )
    return groups.codes


def timed(frame: ModelFrame) -> tuple[Succession, str]:
    """Returns the rows' places in time, and one step in words."""
    if not frame.is_ordered:
        raise ModelError(
            "A correlation needs the order of the rows in time.",
            IN_TIME,
            [NAME_TIME, ROWS_IN_ORDER],
            cause="missing_setting",
        )
    if frame.selection.has_repeats:
        raise ModelError("Rows that frequency weights repeat have no order in time. Remove the correlation.", IN_TIME)
    series = _series(frame)
    given = Succession(series, _places_in_table(frame) if frame.times is None else frame.times.values)
    later = np.flatnonzero(given.previous != np.arange(frame.n))
    _refuse_unlinked(frame, later, intervals := given.gaps[later])
    clock, slack = _clock(frame, intervals)
    ticks = clock.steps(given.times)
    gaps = ticks - ticks[given.previous]
    if (np.abs(gaps - gaps.round()) <= slack).all() and gaps[later].round().all():
        ticks = np.empty(frame.n)
        ticks[given.order] = np.cumsum(gaps.round()[given.order])
    if frame.times is None:
        return Succession(series, ticks), count(round(clock.step), "row")
    return Succession(series, ticks), step_in_words(clock, str(frame.spec.order_by), frame.times.is_date)


def _series(frame: ModelFrame) -> Ints:
    if (units := frame.units) is None:
        return np.zeros(frame.n, np.intp)
    for groups in (grouping.groups for grouping in frame.random):
        if not is_nested(units.codes, groups.codes):
            raise ModelError(
                f"Errors can carry over only within nested groups, but {quote(groups.name)} crosses "
                f"{quote(units.name)}. Make one of them an ordinary term, or remove the correlation.",
                IN_TIME,
            )
    return units.codes


def _places_in_table(frame: ModelFrame) -> Floats:
    """A row that was left out still took its turn, and so leaves a gap."""
    rows = rows_matching_where(frame.table, frame.spec).rows
    series = np.zeros(len(rows), np.intp)
    for name in frame.units.columns if frame.units else ():
        if name in frame.table:
            series = cells_of(series, frame.table.category(name).codes[rows] + 1)
    return places_in_groups(series)[rows.searchsorted(frame.rows)].astype(float)


def _refuse_unlinked(frame: ModelFrame, later: Ints, intervals: Floats) -> None:
    within = f" within one {quote(frame.units.name)}" if frame.units else ""
    if len(later) < FEWEST_NEIGHBOURS:
        raise ModelError(
            f"Too few rows follow another{within} to show a correlation. Remove it.", IN_TIME, cause="too_few_rows"
        )
    if frame.times is not None and not intervals.all():
        row = later[intervals.argmin()]
        raise ModelError(
            f"{quote(frame.spec.order_by)} is {frame.times.text(frame.times.values[row])} more than once{within}, as "
            f"at {frame.table.row_name(int(frame.rows[row]))}, so it is not known which row came before. If the rows "
            "are several series, name the column that tells them apart as the cluster.",
            IN_TIME,
            [NAME_CLUSTER],
            cause="irregular_times",
        )


def _clock(frame: ModelFrame, intervals: Floats) -> tuple[Clock, float]:
    """Also returns how far from a whole step a time may lie: months differ in length, and decimal years are rounded."""
    if (times := frame.times) is not None:
        is_years = YEARS[0] <= times.values[0] and times.values[-1] <= YEARS[1] and (times.values % 1).any()
        if (times.is_date or is_years) and (clock := Clock.of(times, intervals)):
            return clock, SLACK
    return Clock(float(np.quantile(intervals, USUAL_SHARE, method="lower"))), 1e-3
