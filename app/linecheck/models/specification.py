"""A model specification read against a table's columns."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from linecheck.data.column import Column
from linecheck.data.table import AskedType, Table
from linecheck.errors import InputError, ModelError
from linecheck.formula.evaluate import BUILT_IN
from linecheck.formula.groups import Grouping
from linecheck.formula.parser import ColumnName, parse_expression
from linecheck.formula.syntax import ROW_NUMBER, Call, FormulaError, Name, Node
from linecheck.formula.terms import Formula, plain_formula, read_formula, with_zero_part
from linecheck.prose import quote, suggestion
from linecheck.schemas.requests import Coordinates, ModelSpec
from linecheck.schemas.ways_out import CHOOSE_ZEROS, NAME_TIME, NAME_WEIGHTS, ROWS_IN_ORDER


@dataclass(frozen=True)
class Specification:
    spec: ModelSpec
    formula: Formula
    weights: Node | None
    """Those that the fit is weighted by. Frequency weights are not among them, as they repeat rows."""
    frequencies: Node | None
    subset: Node | None
    matched_names: dict[str, str]
    """Names that no column has, each with the column that it was taken for."""
    is_order_implied: bool = False
    """Whether `order_by` is an absorbed column of years or dates that the caller did not name as the order."""

    @property
    def pointer(self) -> str:
        return "/model/formula" if self.spec.formula is not None else "/model/predictors"

    def columns(self, table: Table, nodes: list[Node]) -> dict[str, Column]:
        """The typed columns that `nodes` use."""
        types, found = self.spec.column_types or {}, {}
        others = (node for node in self.formula.nodes if node not in self.formula.grouping_nodes)
        used = frozenset[str]().union(
            *(node.columns for node in (*others, self.formula.response, *self.formula.variables))
        )
        only_group = {node for node in self.formula.grouping_nodes if used.isdisjoint(node.columns)}
        for node in nodes:
            factors = set(_made_factors(node))
            for name in node.names():
                if name.name in table:
                    # factor(size) may hold 1, 2, 3 and "4+" without the last being a stray word.
                    is_factor = name.name in factors and table.holds_text(name.name)
                    wanted: AskedType = "category" if is_factor or (node == name and node in only_group) else None
                    found[name.name] = table.column(name.name, types.get(name.name) or wanted)
                elif name.name not in BUILT_IN and name != ROW_NUMBER:
                    hint = suggestion(name.name, table.names, "columns")
                    raise FormulaError(
                        f"There is no column {quote(name.name)}", name.position, hint, cause="unknown_column"
                    )
        return found


def _made_factors(node: Node) -> Iterator[str]:
    match node:
        case Call("factor" | "as.factor", ((_, Name(name)),)):
            yield name
    for child in node.children():
        yield from _made_factors(child)


@contextmanager
def blaming(pointer: str) -> Iterator[None]:
    """Gives errors that have no place of their own this one."""
    try:
        yield
    except InputError as error:
        error.pointer = error.pointer or pointer
        raise


def read_specification(table: Table, spec: ModelSpec) -> Specification:
    matched: dict[str, str] = {}

    def column_name(typed: str) -> str:
        if (found := table.find(typed) or typed) != typed:
            matched[typed] = found
        return found

    spec = _with_column_names(spec, column_name)
    for field in ("order_by", "one_per", "variance_by"):
        if (name := getattr(spec, field)) is not None:
            table.require(name, f"/model/{field}")
    for name in spec.cluster_columns:
        table.require(name, "/model/cluster_by")
    for field in ("where", "column_types", "absorb"):
        for name in getattr(spec, field) or ():
            table.require(name, f"/model/{field}")
    is_ordered = spec.order_by is not None or spec.rows_in_time_order
    if spec.order_by is not None and spec.rows_in_time_order:
        raise ModelError(
            "Give order_by or rows_in_time_order, not both.", "/model/rows_in_time_order", cause="conflicting_settings"
        )
    if spec.period is not None and not is_ordered:
        raise ModelError(
            "A period needs the order of the rows in time.",
            "/model/period",
            [NAME_TIME, ROWS_IN_ORDER],
            cause="missing_setting",
        )
    if spec.family == "gaussian" and (spec.link not in (None, "identity") or spec.estimator == "firth"):
        field = "estimator" if spec.estimator == "firth" else "link"
        raise ModelError(
            f"Least squares takes no {field}. Choose a family too: binomial for a yes or no, poisson for counts, or "
            "gamma for positive amounts.",
            f"/model/{field}",
            cause="conflicting_settings",
        )
    formula = _formula(table, spec, column_name)
    weights, subset = (_expression(table, spec, field, column_name) for field in ("weights", "subset"))
    if spec.weight_type != "frequency":
        return Specification(spec, formula, weights, None, subset, matched)
    if weights is None:
        raise ModelError(
            "Frequency weights need the column of counts.",
            "/model/weight_type",
            [NAME_WEIGHTS],
            cause="missing_setting",
        )
    return Specification(spec, formula, None, weights, subset, matched)


def _with_column_names(spec: ModelSpec, column_name: ColumnName) -> ModelSpec:
    """With every column named as the table spells it."""
    changes: dict[str, object] = {}
    for field in ("response", "predictors", "order_by", "cluster_by", "absorb", "one_per", "variance_by"):
        if (names := getattr(spec, field)) is not None:
            changes[field] = column_name(names) if isinstance(names, str) else list(map(column_name, names))
    if spec.coordinates is not None:
        changes["coordinates"] = Coordinates(**{k: column_name(name) for k, name in spec.coordinates.columns.items()})
    for field in ("where", "column_types", "reference_levels"):
        if (by_column := getattr(spec, field)) is not None:
            changes[field] = renamed = {column_name(name): value for name, value in by_column.items()}
            if len(renamed) < len(by_column):
                raise ModelError(f"{field} names one column twice, in different spellings.", f"/model/{field}")
    return spec.model_copy(update=changes)


def _formula(table: Table, spec: ModelSpec, column_name: ColumnName) -> Formula:
    formula = _formula_as_given(table, spec, column_name)
    if spec.zero_formula is not None:
        with blaming("/model/zero_formula"):
            if spec.zeros is None:
                raise ModelError(
                    "Say whether the zero part is a hurdle or inflated.",
                    actions=[CHOOSE_ZEROS],
                    cause="missing_setting",
                )
            formula = with_zero_part(formula, spec.zero_formula, table.names, column_name)
            own = formula.zero_part.nodes[1:] if formula.zero_part else []
            Specification(spec, formula, None, None, None, {}).columns(table, own)  # Unknown names are blamed here.
    named = (Grouping((node,), node.text) for node in map(Name, spec.absorb or ()))
    if not (absorbed := tuple({grouping.label: grouping for grouping in (*formula.absorbed, *named)}.values())):
        return formula
    # The absorbed intercepts add up to a common one, whatever the formula says.
    return replace(formula, absorbed=absorbed, intercept=True, written=formula.written if formula.intercept else None)


def _formula_as_given(table: Table, spec: ModelSpec, column_name: ColumnName) -> Formula:
    if spec.formula is not None:
        if (spec.response, spec.predictors, spec.intercept) != (None, None, None):
            raise ModelError(
                "Give formula, or response, predictors and intercept, not both.",
                "/model/formula",
                cause="conflicting_settings",
            )
        with blaming("/model/formula"):
            return read_formula(spec.formula, [n for n in table.names if n not in (spec.absorb or ())], column_name)
    if spec.response is None or spec.predictors is None:
        raise ModelError(
            'The model needs a formula, such as "y ~ x", or both response and predictors.',
            "/model",
            cause="missing_setting",
        )
    table.require(spec.response, "/model/response")
    with blaming("/model/predictors"):
        return plain_formula(spec.response, spec.predictors, spec.intercept is not False)


def _expression(table: Table, spec: ModelSpec, field: str, column_name: ColumnName) -> Node | None:
    if (text := getattr(spec, field)) is None:
        return None
    with blaming(f"/model/{field}"):
        return Name(column_name(text)) if table.find(text) else parse_expression(text, column_name)
