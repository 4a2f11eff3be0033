"""Predictions for particular groups: known ones bring their estimated effects, and new ones their variance."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.errors import DataError
from linecheck.formula.evaluate import Scope
from linecheck.formula.syntax import Node
from linecheck.formula.values import Value, as_category
from linecheck.models.frame import ModelFrame
from linecheck.models.glmm.averaging import BendsOverGroups
from linecheck.models.mixed.groupings import RandomGrouping
from linecheck.models.mixed.random_design import RandomDesign
from linecheck.models.new_rows import as_fitted
from linecheck.models.protocol import FittedModel, Predicted
from linecheck.prose import count, listing, quote, shorten
from linecheck.schemas.base import Note

ValueOf = Callable[[Node], Value | None]
"""Evaluates an expression on the new rows, or gives None if they lack its columns."""


@dataclass(frozen=True)
class Forecast:
    """Variances are in multiples of the residual variance."""

    predicted: Predicted
    mean_df: Floats | float
    row_df: Floats | float
    """The classical df of the intervals for the mean and for a new row."""
    unseen_variance: Floats | float = 0.0
    """What the effects of groups that the fit has not seen add to a new row."""
    unseen_df: float = math.inf
    notes: tuple[Note, ...] = ()


def within_groups(model: FittedModel, average: Predicted, scope: Scope, rows: Ints, value_of: ValueOf) -> Forecast:
    """`average` is the prediction for an average group, which a model without random terms leaves as it is."""
    frame, part = model.frame, model.working.random_part
    if part is None or part.satterthwaite is None:
        return Forecast(average, model.working.df, model.working.df)
    profile, errors, notes = part.profile, part.satterthwaite, list[Note]()
    known, unseen, moves = list[RandomDesign](), np.zeros(scope.n), np.zeros((len(errors.residual_moves), scope.n))
    for grouping, covariance, changes in zip(
        part.groupings, profile.rows.effect_covariances, errors.effect_moves, strict=True
    ):
        variables = {text: _variable(node, grouping, scope, rows, value_of) for text, node in grouping.nodes.items()}
        columns, codes = (
            grouping.columns_at(variables, scope.n) @ grouping.standardizer,
            _codes(frame, grouping, value_of),
        )
        is_new = np.ones(scope.n, bool) if codes is None else codes < 0
        notes += _notes(grouping, is_new, codes is None) if len(grouping.groups.levels) < frame.n else []
        places = np.zeros(scope.n, np.intp) if codes is None else np.maximum(codes, 0)
        known.append(replace(grouping.design, codes=places, columns=columns * ~is_new[:, None]))
        unseen += np.vecdot(columns @ covariance, columns) * is_new
        moves += np.vecdot(columns @ changes, columns) * is_new
    coordinates = average.coordinates - part.shrinkage(known)
    shift = sum(design.along_rows(modes) for design, modes in zip(known, profile.modes, strict=True)) * part.scale
    conditional = np.maximum(profile.rows.conditional_variances(known), 0)
    # What is unknown of a known group's effects is taken to scale with the residual variance.
    mean_variance = np.vecdot(coordinates, coordinates) + conditional
    mean_moves = errors.moves(coordinates) + np.outer(errors.residual_moves, conditional)
    linear, df = average.linear_predictor + shift, max(min(regression.df for regression in part.regressions), 1)
    predicted = replace(average, coordinates=coordinates, linear_predictor=linear, further_variance=conditional)
    if isinstance(model, BendsOverGroups):
        # Satterthwaite's moves come from the deviance's curvature, which is twice the information.
        variance, in_sds = unseen * part.sigma**2, moves * part.sigma**2 * math.sqrt(2)
        predicted = model.variance_errors.averaged(model.link, predicted, variance, in_sds, df)
    return Forecast(
        predicted,
        errors.df_of(mean_variance, mean_moves),
        errors.df_of(mean_variance + unseen + 1, mean_moves + moves + errors.residual_moves[:, None]),
        unseen,
        df,
        tuple(notes),
    )


def _variable(node: Node, grouping: RandomGrouping, scope: Scope, rows: Ints, value_of: ValueOf) -> Value:
    if value_of(node) is None:
        raise DataError(f"The new rows lack {quote(node.title)}, whose effect varies by {quote(grouping.groups.name)}.")
    return as_fitted(grouping.variables[node.text], node, scope, rows)


def _codes(frame: ModelFrame, grouping: RandomGrouping, value_of: ValueOf) -> Ints | None:
    """Return each new row's group, or -1 for one that the fit has not seen. None means that no row says."""
    groups, fitted, given = grouping.groups, [], []
    firsts = np.unique(groups.codes, return_index=True)[1]
    for node in grouping.terms[0].grouping.nodes:
        if (value := value_of(node)) is None:
            return None
        own = as_category(frame.scope.evaluate(node), node)
        fitted.append(own.codes[firsts].tolist())
        given.append(as_category(value, node).recoded(own.levels).codes.tolist())
    places = {key: code for code, key in enumerate(zip(*fitted, strict=True))}
    return np.array([places.get(key, -1) for key in zip(*given, strict=True)], np.intp)


def _notes(grouping: RandomGrouping, is_new: Bools, is_absent: bool) -> list[Note]:
    name, rows = shorten(grouping.groups.name), count(int(is_new.sum()), "new row")
    lacking = listing(sorted(map(shorten, grouping.groups.columns)), last="or")
    why = f"The new rows do not give {lacking}" if is_absent else f"The fit has not seen the {name} of {rows}"
    message = (
        f"{why}, so the estimate is averaged over every {name}, and the prediction bounds allow for how they differ."
    )
    return [Note(code="new_groups", message=message)] if is_new.any() else []
