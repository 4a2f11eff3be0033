"""Columns outside the model that could be added to it."""

from collections.abc import Iterator

import numpy as np

from linecheck.checks.independence.candidates import LEFT_OUT_EFFECT, LeftOut, left_out
from linecheck.checks.independence.leakage import is_made_from_response
from linecheck.data.column import Category, Column, Numeric
from linecheck.edits.changes import with_terms
from linecheck.edits.step import Cost, Premise, Step
from linecheck.formula.syntax import Name
from linecheck.models.context import Context

MOST_LISTED, MOST_ADDED = 5, 2
MOST_LEVELS_TO_ADD = 30
# A column that explains this many residual SDs gives the response back, together with the model's own terms.
RESTATES_RESPONSE = 10


def related_columns(context: Context) -> list[LeftOut]:
    """Returns those that explain much of the residuals: the caller's candidates first, then the best."""
    spare = {
        name: column
        for name, column in context.spare_columns().items()
        if name != context.frame.spec.order_by and not _numbers_rows(column)
    }
    working = context.model.working.without(np.flatnonzero(~context.model.row_measures.has_residual))
    found = [
        finding
        for _, finding in left_out(context, working, spare | context.candidates, 1)
        if isinstance(finding, LeftOut)
        and finding.p < context.options.alpha
        and LEFT_OUT_EFFECT.warn_at <= finding.sizes[LEFT_OUT_EFFECT] < RESTATES_RESPONSE
    ]
    found.sort(key=lambda f: (not _is_named(context, f.name), f.p, -f.sizes[LEFT_OUT_EFFECT]))
    related: list[LeftOut] = []
    for finding in found:
        # The caller vouches for a candidate, so a tie through some other spare column is blamed on that one.
        partners = {} if _is_named(context, finding.name) else spare
        others = [column for name, column in partners.items() if name != finding.name]
        if len(related) < MOST_LISTED and not is_made_from_response(context.frame, finding.column, others):
            related.append(finding)
    return related


def additions(context: Context) -> Iterator[Step]:
    """Yields a question for each column, unless the caller named it: it may be an outcome or a mediator."""
    related = related_columns(context)
    few = [f for f in related if not isinstance(f.column, Category) or len(f.column.levels) <= MOST_LEVELS_TO_ADD]
    for name in (Name(finding.name) for finding in few[:MOST_ADDED]):
        reading = (
            f"Each other coefficient now compares rows with the same {name.short}. That is right only if {name.short} "
            "is not itself an effect of the response or of the predictors."
        )
        question = f"Should rows be compared at the same {name.short}?" if not _is_named(context, name.name) else ""
        yield Step(
            "add_variable",
            f"add {name.short}",
            reading,
            Cost.NEW_VARIABLE if question else Cost.TIDY,
            with_terms(context.frame.formula, name.text),
            ("column", name.name),
            Premise.ANOTHER_QUESTION if question else Premise.NONE,
            question,
        )


def _is_named(context: Context, name: str) -> bool:
    return context.options.candidates != "all" and name in context.options.candidates


def _numbers_rows(column: Column) -> bool:
    return isinstance(column, Numeric) and bool((np.diff(np.sort(column.values)) == 1).mean() > 0.8)
