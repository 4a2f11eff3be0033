"""What only all the rows of a batch together can say: the q-values, and which faults recur."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TypeVar, get_args

import numpy as np

from linecheck.errors import InputError
from linecheck.prose import count, listing, percent, quote, sentence, shorten
from linecheck.render.batch import model_name
from linecheck.schemas.base import Action, CheckName, Note, Status, check_title
from linecheck.schemas.batch import (
    Batch,
    BatchCoefficient,
    BatchFocus,
    BatchRow,
    BatchSummary,
    Discoveries,
    RecurringFault,
)
from linecheck.stats.false_discovery import q_values

MOST_FAULTS_TOLD = MOST_TERMS_TOLD = MOST_NAMED = 3
Tested = TypeVar("Tested", BatchCoefficient, BatchFocus)


def batch_of(rows: list[BatchRow], notes: list[Note], confidence: float) -> Batch:
    _refuse_if_all_alike(rows)
    rate, discoveries = round(1 - confidence, 9), []
    for term, coefficients in _by_term(row.coefficients for row in rows).items():
        tested = _with_q_values((coefficient, coefficient.recommended.p_value) for coefficient in coefficients)
        signs = Counter((c.estimate or 0) > 0 for c in tested if c.q_value is not None and c.q_value <= rate)
        if term != "(Intercept)":
            discoveries.append(Discoveries(term=term, tested=len(tested), positive=signs[True], negative=signs[False]))
    for coefficients in _by_term(row.zero_coefficients for row in rows).values():
        _with_q_values((coefficient, coefficient.recommended.p_value) for coefficient in coefficients)
    _with_q_values((row.focus, _p_value_of(row.focus)) for row in rows if row.focus)

    verdicts = [row.verdict for row in rows if row.verdict]
    statuses = Counter(verdict.headline for verdict in verdicts)
    summary = BatchSummary(
        text="",
        models=len(rows),
        fitted=len(verdicts),
        ok=sum(verdict.ok for verdict in verdicts),
        statuses={status: statuses[status] for status in get_args(Status)},
        faults=_faults(rows),
        errors=[position for position, row in enumerate(rows) if row.error],
        discoveries=discoveries,
    )
    summary.text = " ".join(_sentences(summary, rows, rate))
    return Batch(summary=summary, rows=rows, notes=[*notes, *_on_references(rows)])


def _refuse_if_all_alike(rows: list[BatchRow]) -> None:
    """An option that no model can follow is a fault of the request, though it shows only once a model is fitted."""
    first = rows[0].error
    if first and all(row.error == first for row in rows):
        for fault in first.errors:
            if fault.pointer.startswith("/options"):
                raise InputError(fault.detail, fault.pointer)


def _by_term(tables: Iterable[list[BatchCoefficient] | None]) -> dict[str, list[BatchCoefficient]]:
    by_term = defaultdict(list)
    for coefficients in tables:
        for coefficient in coefficients or ():
            by_term[coefficient.term].append(coefficient)
    return by_term


def _with_q_values(tests: Iterable[tuple[Tested, float | None]]) -> list[Tested]:
    """Sets them, and returns the parts that had a p-value."""
    usable = [(part, p) for part, p in tests if p is not None and not math.isnan(p)]
    for (part, _), q in zip(usable, q_values(np.array([p for _, p in usable])).tolist(), strict=True):
        part.q_value = q
    return [part for part, _ in usable]


def _on_references(rows: list[BatchRow]) -> Iterable[Note]:
    """A group that lacks a category's first level has coefficients of the same names, which mean something else."""
    by_level = defaultdict[str, defaultdict[str, list[int]]](lambda: defaultdict(list))
    for position, row in enumerate(rows):
        for name, level in (row.references or {}).items():
            by_level[name][level].append(position)
    for name, positions in by_level.items():
        if len(positions) > 1:
            usual = max(positions, key=lambda level: len(positions[level]))
            others = sorted(position for level in positions if level != usual for position in positions[level])
            message = (
                f"The coefficients of {shorten(name)} are measured from {quote(usual)}, but from another level in "
                f"{_named(rows, others)}, so they cannot be compared across all the models."
            )
            choose = Action("Choose a level that every group has", "/model/reference_levels")
            yield Note(code="references_differ", message=message, actions=[choose])


def _p_value_of(focus: BatchFocus) -> float | None:
    return (focus.joint_test or (focus.repaired or focus.effects)[0].recommended).p_value


def _faults(rows: list[BatchRow]) -> list[RecurringFault]:
    found: dict[CheckName, RecurringFault] = {}
    failed_first = sorted(enumerate(rows), key=lambda pair: not pair[1].verdict or pair[1].verdict.headline != "fail")
    for position, row in failed_first:
        for place, check in enumerate(row.issues or ()):
            fault = found.setdefault(check, RecurringFault(check=check, count=0, primary=0, rows=[]))
            fault.count += 1
            fault.primary += place == 0
            fault.rows.append(position)
    return sorted(found.values(), key=lambda fault: (-fault.count, -fault.primary))


def _named(rows: list[BatchRow], positions: list[int]) -> str:
    names = [model_name(rows[position]) for position in positions[: MOST_NAMED + 1]]
    if len(positions) > len(names):
        names[MOST_NAMED:] = [f"{len(positions) - MOST_NAMED:,} more"]
    return listing(names)


def _sentences(summary: BatchSummary, rows: list[BatchRow], rate: float) -> Iterable[str]:
    statuses = summary.statuses
    tallies = {
        "passed": statuses["pass"],
        "got a warning": statuses["warn"],
        "failed": statuses["fail"],
        "could not be checked": statuses["not_assessed"],
        "could not be fitted": len(summary.errors),
    }
    focus = next((row.focus for row in rows if row.focus), None)
    judged = f", judged by the effect of {shorten(focus.variable)}" if focus else ""
    outcomes = listing([f"{n:,} {did}" for did, n in tallies.items() if n], len(tallies))
    yield f"Of {count(summary.models, 'model')}{judged}, {outcomes}."
    for fault in summary.faults[:MOST_FAULTS_TOLD]:
        yield f"{sentence(check_title(fault.check))} is a problem in {fault.count:,} ({_named(rows, fault.rows)})."
    if summary.fitted > 2 and summary.faults and 2 * summary.faults[0].count > summary.fitted:
        yield "A fault that most of them share points to the model itself, so try one repair for all."
    if summary.errors and (first := rows[summary.errors[0]]).error:
        yield f"The {'first ' if len(summary.errors) > 1 else ''}error is in {model_name(first)}: {first.error.detail}"
    told = [_discoveries_in_words(found) for found in summary.discoveries[:MOST_TERMS_TOLD] if found.tested]
    if focus:
        known = [row.focus.q_value for row in rows if row.focus and row.focus.q_value is not None]
        told = (
            [f"the effect of {shorten(focus.variable)} is clear in {sum(q <= rate for q in known):,} of {len(known):,}"]
            if known
            else []
        )
    if told:
        yield f"At a false discovery rate of {percent(rate)}, {'; '.join(told)}."


def _discoveries_in_words(found: Discoveries) -> str:
    signs = [f"{sign} in {n:,}" for sign, n in (("positive", found.positive), ("negative", found.negative)) if n]
    return f"{shorten(found.term)} is {listing(signs) or 'clear in none'} of {found.tested:,}"
