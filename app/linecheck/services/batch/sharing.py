"""Assesses the models of a share one after another, and does only once the work that they have in common."""

from dataclasses import replace

from linecheck.data.column import Numeric
from linecheck.data.table import Table
from linecheck.formula.functions import learning_calls
from linecheck.formula.parser import parse_formula
from linecheck.formula.syntax import Name, unwrap
from linecheck.models.build import model_frame
from linecheck.models.context import Context
from linecheck.models.fitting import fit_frame
from linecheck.models.frame import ModelFrame
from linecheck.models.groups import with_implied_order
from linecheck.models.specification import Specification, blaming, read_specification
from linecheck.models.variables import response_numbers
from linecheck.schemas.requests import ModelSpec, Options
from linecheck.services.batch.planning import Run
from linecheck.verdicts.assessment import Assessment


class Assessor:
    """It reads each model once for all groups. A group's responses share their rows, variables, weights and clusters,
    and the predictors as the probes lay them out."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._read: dict[str | None, tuple[ModelSpec, Specification]] = {}
        self._design: tuple[Run, str, Context] | None = None

    def assess(self, run: Run, table: Table, spec: ModelSpec, response: str | None) -> Assessment:
        if response is None or not _is_complete(table, spec, response):
            return Assessment(self._fitted(self._frame(table, spec, response)))
        if self._design and self._design[0] is run and response not in self._design[2].frame.scope.columns:
            _, former, first = self._design
            context = self._fitted(frame := _with_response(first.frame, former, table, spec, response))
            if context.frame is frame:
                vars(context).update(predictors=first.predictors, factors=first.factors)
        else:
            context = self._fitted(self._frame(table, spec, response))
            if _stands_apart(context.frame, response):
                self._design = run, response, context
        return Assessment(context)

    def _frame(self, table: Table, spec: ModelSpec, response: str | None) -> ModelFrame:
        if response not in self._read or self._read[response][0] is not spec:
            self._read[response] = spec, read_specification(table, spec)
        specification = with_implied_order(table, self._read[response][1])
        with blaming(specification.pointer):
            return model_frame(table, specification)

    def _fitted(self, frame: ModelFrame) -> Context:
        return Context(fit_frame(frame, self._options.seed), self._options)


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
