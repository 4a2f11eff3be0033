"""Assesses responses one after another, and does only once what depends on the design alone."""

from dataclasses import replace

from linecheck.data.column import Numeric
from linecheck.data.table import Table
from linecheck.formula.functions import learning_calls
from linecheck.formula.parser import parse_formula
from linecheck.formula.syntax import Name, unwrap
from linecheck.models.context import Context
from linecheck.models.fitting import fit_frame
from linecheck.models.frame import ModelFrame
from linecheck.models.specification import blaming
from linecheck.models.variables import response_numbers
from linecheck.schemas.requests import ModelSpec, Options
from linecheck.verdict.assessment import Assessment, assess


class SharedDesign:
    """The rows, variables, weights and clusters are shared, and so are the predictors as the probes lay them out."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._first: tuple[str, Context] | None = None

    def assess(self, table: Table, spec: ModelSpec, response: str | None) -> Assessment:
        if response is None or not _is_complete(table, spec, response):
            return assess(table, spec, self._options)
        if self._first is None or response in self._first[1].frame.scope.columns:
            assessment = assess(table, spec, self._options)
            if _stands_apart(assessment.frame, response):
                self._first = response, assessment.context
            return assessment
        former, first = self._first
        frame = _with_response(first.frame, former, table, spec, response)
        context = Context(fit_frame(frame, self._options.seed), self._options)
        if context.frame is frame:
            vars(context).update(predictors=first.predictors, factors=first.factors)
        return Assessment(context)


def _is_complete(table: Table, spec: ModelSpec, name: str) -> bool:
    """Only numbers without gaps leave the same rows."""
    if name in {**(spec.column_types or {}), **(spec.reference_levels or {})}:
        return False
    return isinstance(column := table.column(name), Numeric) and not column.missing().any()


def _stands_apart(frame: ModelFrame, response: str) -> bool:
    """Whether nothing else in the frame depends on the response."""
    formula, specification = frame.formula, frame.specification
    others = [node for node in formula.nodes if node is not formula.response]
    others += filter(None, [specification.subset, specification.weights, specification.frequencies])
    is_plain = frame.history is None and frame.trials is None and frame.with_zeros is None and not frame.random
    is_alone = not any(response in node.columns for node in others) and not any(learning_calls(formula.response))
    return is_plain and is_alone and frame.spec.zeros is None


def _with_response(frame: ModelFrame, former: str, table: Table, spec: ModelSpec, response: str) -> ModelFrame:
    node = Name(response) if spec.formula is None else unwrap(parse_formula(spec.formula)[0])
    specification = replace(
        frame.specification,
        spec=frame.spec.model_copy(update={"formula": spec.formula, "response": spec.response}),
        formula=replace(frame.formula, response=node),
    )
    columns = {name: column for name, column in frame.scope.columns.items() if name != former}
    scope = replace(frame.scope, columns={response: table.column(response).take(frame.rows), **columns})
    with blaming(specification.pointer):
        observed = response_numbers(node, scope, frame.rows, specification.spec)
    return replace(frame, table=table, specification=specification, scope=scope, observed=observed)
