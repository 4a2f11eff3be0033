"""The part of a model that changes with one variable. Only this part is evaluated again, which keeps effects quick."""

from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.column import Category, Column
from linecheck.formula.design import Design
from linecheck.formula.evaluate import Scope
from linecheck.formula.lags import readings
from linecheck.formula.syntax import Node
from linecheck.formula.values import Value, as_category, is_missing, numbers
from linecheck.inference.effects.expressions import Substituted, parts, reads_only_through
from linecheck.inference.effects.variables import Variable
from linecheck.memo import cached_property
from linecheck.models.coefficients import Coefficients
from linecheck.models.frame import ModelFrame


@dataclass(frozen=True)
class AffectedTerms:
    """On some of the fitted rows. An offset counts as one more column, whose coefficient is known to be 1."""

    frame: ModelFrame
    variable: Variable
    design: Design
    offsets: list[Node]
    coefficients: Floats
    gradients: Floats
    """A row for each column."""
    positions: Ints

    @classmethod
    def of(
        cls, fitted: Coefficients, frame: ModelFrame, gradients: Floats, variable: Variable, positions: Ints
    ) -> "AffectedTerms":
        """`frame` is the model's, with any variables held. `gradients` are those of all the design's columns."""
        blocks, columns = [], list[int]()
        for block in frame.design.blocks:
            if any(node in variable.nodes for node in block.term):
                blocks.append(replace(block, columns=range(len(columns), len(columns) + len(block.columns))))
                columns += block.columns
        offsets = [node for node in frame.formula.offsets if variable.source in (*node.columns, *parts(node))]
        coefficients = np.zeros(len(frame.design.names))
        coefficients[fitted.columns] = fitted.estimates
        return cls(
            frame,
            variable,
            Design(False, tuple(blocks), tuple(frame.design.names[column] for column in columns)),
            offsets,
            np.append(coefficients[columns], np.ones(len(offsets))),
            np.vstack([gradients[columns], np.zeros((len(offsets), len(gradients)))]),
            positions,
        )

    def on(self, positions: Ints) -> "AffectedTerms":
        return replace(self, positions=positions)

    @cached_property
    def scope(self) -> Scope:
        return scope_of(self.frame, [*self.variable.nodes, *self.offsets, self.frame.formula.response], self.positions)

    @cached_property
    def partners(self) -> dict[str, Value]:
        """The variables that it interacts with."""
        texts = {node.text for block in self.design.blocks for node in block.term if node not in self.variable.nodes}
        return {text: self.frame.variables[text].take(self.positions) for text in texts}

    @property
    def stand_alone(self) -> bool:
        """Whether they depend on the variable alone, so that one value of it makes them the same in every row."""
        own, source = (*self.variable.nodes, *self.offsets), self.variable.source
        if isinstance(source, str):
            return not self.partners and len(readings(own)) == 1
        return not self.partners and all(reads_only_through(node, source, node.columns) for node in own)

    @property
    def move_response(self) -> bool:
        """Whether the response is made from the variable too, as I(after - before) is from before."""
        return self.variable.source in self.frame.formula.response.columns

    def scope_with(self, values: Column) -> Scope:
        columns, learned, source = self.scope.columns, self.scope.learned, self.variable.source
        if isinstance(source, str):
            return Scope({**columns, source: values}, values.size, learned)
        return Substituted(columns, values.size, learned, expression=source, values=values)

    @property
    def current(self) -> Column:
        """The variable's values in these rows, as they were fitted or are held."""
        source = self.variable.source
        return (self.frame.scope.columns[source] if isinstance(source, str) else self.variable.fitted).take(
            self.positions
        )

    def as_fitted(self) -> Floats:
        return self.columns_at(self.current)

    def columns_at(self, values: Column) -> Floats:
        """Returns shape (rows, columns), with NaN in the rows where the formula has no value."""
        scope, own = self.scope_with(values), dict[str, Value]()
        for node in self.variable.nodes:
            value, fitted = scope.evaluate(node), self.frame.variables[node.text]
            own[node.text] = as_category(value, node).recoded(fitted.levels) if isinstance(fitted, Category) else value
        matrix = self.design.matrix(self.partners | own, scope.n)
        for value in own.values():
            if isinstance(value, Category):
                matrix[is_missing(value)] = np.nan
        offsets = [numbers(scope.evaluate(node), node) for node in self.offsets]
        return np.column_stack([matrix, *offsets]) if offsets else matrix


def scope_of(frame: ModelFrame, nodes: list[Node], positions: Ints) -> Scope:
    """Returns the columns that these expressions read, in these rows."""
    read = {name for node in nodes for name in node.columns} & frame.scope.columns.keys()
    return Scope(
        {name: frame.scope.columns[name].take(positions) for name in read}, len(positions), frame.scope.learned
    )
