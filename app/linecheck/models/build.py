"""Builds the model frame from a table and a specification."""

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.data.column import Column, Numeric
from linecheck.data.table import Table
from linecheck.errors import DataError
from linecheck.formula.design import plan_design
from linecheck.formula.evaluate import Scope
from linecheck.formula.functions import Learned
from linecheck.formula.lags import earlier_readings
from linecheck.formula.syntax import Node
from linecheck.models.frame import ModelFrame, Weights
from linecheck.models.groups import declared_clusters, groups_of, implied_clusters
from linecheck.models.history import History, find_history
from linecheck.models.mixed.groupings import outermost_groups, random_groupings
from linecheck.models.places import coordinate_columns, places_of
from linecheck.models.row_numbers import row_numbers
from linecheck.models.rows import Selection, chosen_rows, order_column, sort_and_thin
from linecheck.models.specification import Specification, blaming
from linecheck.models.subset import check_repeats, in_subset, learned_from
from linecheck.models.trials import shares_and_trials
from linecheck.models.variables import (
    check_magnitudes,
    checked_numbers,
    frequencies_of,
    predictor_frame,
    response_numbers,
    weights_of,
)
from linecheck.schemas.requests import ModelSpec

WIDEST_WEIGHTS = 1e24


def model_frame(table: Table, specification: Specification) -> ModelFrame:
    spec, formula = specification.spec, specification.formula
    selection, scope, history = _rows_and_columns(table, specification)
    rows = selection.rows
    counted = shares_and_trials(specification, scope, rows)
    observed, trials = counted or (response_numbers(formula.response, scope, rows, spec), None)
    offset = total_offset(formula.offsets, scope, rows)
    variables = predictor_frame(formula, scope, rows, spec)
    times, absorbed = _times(table, spec, rows), tuple(groups_of(g, scope, rows) for g in formula.absorbed)
    # Counts and shares of trials vary by a known amount, so any more can be told from it. A yes or no cannot vary more.
    is_counted = spec.family == "poisson" or (spec.family == "binomial" and bool((observed * (1 - observed)).any()))
    random = random_groupings(formula, variables, scope, rows, has_residual_variance=not is_counted)
    clusters = (
        declared_clusters(table, spec, rows) or outermost_groups(random) or implied_clusters(absorbed, spec, times)
    )
    return ModelFrame(
        table=table,
        specification=specification,
        selection=selection,
        scope=scope,
        variables=variables,
        design=plan_design(formula, variables),
        observed=observed,
        trials=trials,
        offset=offset,
        weights=_weights(specification, scope, rows),
        cluster_ways=tuple(clusters),
        absorbed=absorbed,
        places=places_of(table, spec.coordinates, rows, absorbed, times),
        random=random,
        times=times,
        history=history,
    )


def total_offset(offsets: tuple[Node, ...], scope: Scope, rows: Ints) -> Floats | None:
    return np.sum([checked_numbers(node, scope, rows, "offset") for node in offsets], axis=0) if offsets else None


def _rows_and_columns(table: Table, specification: Specification) -> tuple[Selection, Scope, History | None]:
    spec, formula = specification.spec, specification.formula
    nodes = list(formula.nodes)
    columns = specification.columns(table, nodes)
    weights = specification.weights or specification.frequencies
    if weights is not None:
        with blaming("/model/weights"):
            columns = specification.columns(table, [weights]) | columns
    structure: dict[str, Column] = {
        name: table.category(name)
        for name in (*spec.cluster_columns, spec.one_per, spec.variance_by)
        if name is not None
    }
    structure |= coordinate_columns(table, spec.coordinates)
    if spec.order_by is not None:
        structure[spec.order_by] = order_column(table, spec, spec.order_by)
    selection, expressions = chosen_rows(table, spec), [*nodes, *filter(None, [weights])]
    columns |= row_numbers(table, specification, expressions)
    if (history := _history(table, specification, expressions, selection.rows)) is not None:
        columns |= history.earlier_columns(expressions, columns)

    def scope(learned: Learned) -> Scope:
        rows = selection.rows
        if len(rows) == table.n_rows and spec.order_by is None and not selection.has_repeats:
            return Scope(columns, len(rows), learned, table.row_name)
        return Scope({name: column.take(rows) for name, column in columns.items()}, len(rows), learned, table.row_name)

    # As in R, scale(), poly() and splines learn from rows that the subset, or a gap in another column, takes away.
    learned: Learned = {}
    if specification.subset is not None:
        learned = learned_from(selection.rows, nodes, columns, table, specification)
        selection.drop(~in_subset(specification.subset, table, specification, history)[selection.rows], "subset")
    # Subtotals may be fitted by themselves, but beside the rows that they sum up they would count those twice.
    if len(table.subtotals) and not (is_subtotal := np.isin(selection.rows, table.subtotals)).all():
        selection.drop(is_subtotal, "subtotal")
    if specification.frequencies is not None:
        with blaming("/model/weights"):
            _drop_gaps(selection, scope({}), [specification.frequencies])
            _repeat_rows(selection, frequencies_of(specification.frequencies, scope({}), selection.rows), table)
    before_gaps = scope(learned)
    before_gaps.learn(nodes)
    if history is not None:
        history.drop_first_rows(selection, before_gaps, expressions)
        before_gaps = scope(learned)
    if specification.weights is not None:
        with blaming("/model/weights"):
            _drop_gaps(selection, before_gaps, [specification.weights])
    _drop_gaps(selection, before_gaps if before_gaps.n == len(selection.rows) else scope(learned), nodes)
    for name, column in structure.items():
        selection.drop(column.missing()[selection.rows], "missing", name)
    learned = learned if spec.one_per is None and spec.every_nth is None else {}
    if specification.weights is not None:
        with blaming("/model/weights"):
            selection.drop(weights_of(specification.weights, scope(learned), selection.rows) == 0, "zero_weight")
    if formula.successes_and_failures and (counted := shares_and_trials(specification, scope(learned), selection.rows)):
        selection.drop(counted[1] == 0, "zero_weight")
    sort_and_thin(selection, table, spec)
    return selection, scope(learned), history


def _history(table: Table, specification: Specification, expressions: list[Node], chosen: Ints) -> History | None:
    subset = specification.subset
    if subset is not None and earlier_readings([subset]):
        return find_history(table, specification, chosen)
    if not earlier_readings(expressions):
        return None
    if subset is not None:
        chosen = chosen[in_subset(subset, table, specification)[chosen]]
    return find_history(table, specification, chosen)


def _drop_gaps(selection: Selection, scope: Scope, nodes: list[Node]) -> None:
    """`scope` holds the rows of `selection`."""
    gaps: dict[str, Bools] = {}
    for node in nodes:
        for name, missing in scope.gaps(node):
            gaps[name] = missing | gaps.get(name, False)
    kept = np.ones(scope.n, bool)
    for name, missing in gaps.items():
        selection.drop(missing[kept], "missing", name)
        kept &= ~missing


def _repeat_rows(selection: Selection, counts: Floats, table: Table) -> None:
    check_repeats(counts, table)
    selection.drop(counts == 0, "zero_weight")
    selection.repeat(counts[counts > 0].astype(np.intp))


def _weights(specification: Specification, scope: Scope, rows: Ints) -> Weights:
    if (node := specification.weights) is None:
        return Weights()
    weights = weights_of(node, scope, rows)
    check_magnitudes(weights[:, None], [node.title])
    if weights.max() > WIDEST_WEIGHTS * weights.min():
        raise DataError(
            f"The largest of the weights, {node.short}, is over 1e24 times the smallest, which is more than the "
            "arithmetic can hold. Set negligible weights to zero.",
            "/model/weights",
            cause="impossible_value",
        )
    if np.ptp(weights) == 0:
        return Weights(None, float(weights[0]))
    average = float(weights.mean())
    return Weights(np.sqrt(weights / average), average, specification.spec.weight_type == "sampling")


def _times(table: Table, spec: ModelSpec, rows: Ints) -> Numeric | None:
    if spec.order_by is None:
        return None
    times = order_column(table, spec, spec.order_by).take(rows)
    check_magnitudes(times.values[:, None], [spec.order_by])
    return times
