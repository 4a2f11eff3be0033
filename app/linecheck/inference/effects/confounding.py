"""Variables whose own effect the model's other terms have taken, although no column of the design repeats another.

In `y ~ treat:post | id`, treat never changes within an id. The ids' intercepts then hold whatever treat does by itself,
so changing treat while they stay as fitted would show only a part of its effect.
"""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.column import Category, Column
from linecheck.formula.syntax import Name
from linecheck.inference.effects.variables import Variable
from linecheck.models.frame import ModelFrame
from linecheck.models.protocol import FittedModel
from linecheck.stats.least_squares import orthonormal
from linecheck.stats.multiway import is_nested

# The other terms repeat a column if they leave less than this share of its length.
ONLY_ROUNDING = 1e-6


@dataclass(frozen=True)
class Confounding:
    """The parts of a variable's main effect that the terms without it repeat."""

    variable: Variable
    parts: Floats
    """A column for each, which weights the columns of the main effect."""

    @classmethod
    def of(cls, model: FittedModel, variable: Variable) -> "Confounding":
        if _has_main_effect(model.frame, variable):
            # The fit has then found any repeat, as an aliased column.
            return cls(variable, np.zeros((0, 0)))
        working, coefficients = model.working, model.coefficients
        main = _main_effect(variable, variable.fitted).T
        lengths = np.linalg.norm(working.solver.weighted(main), axis=1)[:, None] + 1e-300
        columns = working.solver.treated(main) / lengths
        inside = columns @ working.basis
        own = [i for block, places in coefficients.by_term if {*block.term} & {*variable.nodes} for i in places]
        # A term's contrasts span what it adds to all the other terms.
        only_own = inside @ orthonormal(coefficients.contrasts[own].T) if own else inside[:, :0]
        left = np.hstack([columns - inside @ working.basis.T, only_own])
        mixes, sizes, _ = np.linalg.svd(left, full_matrices=False)
        parts = mixes[:, sizes < ONLY_ROUNDING] / lengths
        return cls(variable, parts / np.abs(parts).max(axis=0))

    def of_means(self, settings: Column, observed: Column, shares: Floats) -> Floats:
        """Returns how far each part moves, on average, when rows with the observed values are given each setting."""
        if not self.parts.size:
            return np.zeros((settings.size, 0))
        return (_main_effect(self.variable, settings) - shares @ _main_effect(self.variable, observed)) @ self.parts

    @property
    def of_slope(self) -> Floats:
        return np.ones((1, self.parts.shape[1]))


def constant_within(frame: ModelFrame, variable: Variable) -> str | None:
    """Names a grouping that has an intercept for each level, and within whose levels the variable never changes."""
    groupings: dict[str, Category] = {groups.name: groups for groups in frame.absorbed}
    for node, *others in frame.formula.terms:
        if not others and node not in variable.nodes and isinstance(value := frame.variables[node.text], Category):
            groupings[node.title] = value
    values = np.unique(_as_numbers(variable.fitted), return_inverse=True)[1]
    return next((name for name, groups in groupings.items() if is_nested(groups.codes, values)), None)


def _has_main_effect(frame: ModelFrame, variable: Variable) -> bool:
    plain = (node for node in variable.nodes if isinstance(node, Name) or node == variable.source)
    return any((node,) in frame.formula.terms for node in plain)


def _main_effect(variable: Variable, values: Column) -> Floats:
    """Returns a dummy for each level but the first, or a number in SDs from its mean. A gap is given the mean."""
    if variable.settings is not None and not variable.is_continuous:
        return (_as_numbers(values)[:, None] == _as_numbers(variable.settings)[1:]).astype(float)
    fitted = _as_numbers(variable.fitted)
    return np.nan_to_num((_as_numbers(values) - np.nanmean(fitted)) / (np.nanstd(fitted) or 1))[:, None]


def _as_numbers(column: Column) -> Floats:
    return column.codes.astype(float) if isinstance(column, Category) else column.values
