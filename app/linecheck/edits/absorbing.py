"""Gives each cluster an intercept of its own."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linecheck.edits.changes import with_formula
from linecheck.edits.step import Cost, Step
from linecheck.formula.groups import Grouping
from linecheck.formula.syntax import Name
from linecheck.formula.terms import Formula
from linecheck.models.context import Context
from linecheck.models.groups import Groups
from linecheck.prose import shorten
from linecheck.stats.absorption import Absorption


def absorbing(context: Context, clusters: Groups, formula: Formula | None = None) -> Iterator[Step]:
    """Yields nothing if that would cost a coefficient, as it does any whose predictor differs only between clusters.

    `formula` is the one to start from, if not the model's own.
    """
    frame, column = context.frame, Name(clusters.name)
    formula = formula or frame.formula
    if formula.random:
        return
    if clusters.name not in frame.table or any(clusters.name in node.columns for node in formula.nodes):
        return
    coefficients = context.model.coefficients
    slopes = frame.design_matrix()[:, coefficients.columns[frame.design.intercept :]].T
    if not len(slopes) or not np.all(Absorption.of([clusters.codes]).residuals(slopes - slopes[:, :1]).any(axis=1)):
        return
    name = shorten(clusters.name)
    yield Step(
        "add_term",
        f"absorb {name}, so that each has an intercept of its own",
        f"Coefficients now compare only rows with the same {name}. So they are free of whatever stays the same within "
        "one, but differences between them no longer count, and a new one cannot be predicted.",
        Cost.CLUSTER_INTERCEPTS,
        with_formula(replace(formula, absorbed=(*formula.absorbed, Grouping((column,), column.text)))),
        ("column", clusters.name),
    )
