"""Interactions as effects: how much one variable's effect changes with another.

The effect is what the interaction's own terms add to the mean (Puhani 2012). In a straight model that is the difference
in differences. Through a log or a link it has the sign of the coefficient, and is zero when that is.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.column import Numeric
from linecheck.errors import ModelError
from linecheck.formula.design import Design
from linecheck.formula.terms import Term
from linecheck.inference.effects.derivatives import derivatives
from linecheck.inference.effects.holding import with_values
from linecheck.inference.effects.variables import Variable, find_variable
from linecheck.models.frame import ModelFrame
from linecheck.prose import listing, quote

MOST_PARTS, LONGEST_NAME = 3, 2000
Cell = tuple[tuple[Variable, int | None], ...]
"""Each part, with the place of the level that is set against its first. A number has none."""


@dataclass(frozen=True, eq=False)
class Interaction:
    parts: tuple[Variable, ...]

    @property
    def name(self) -> str:
        return ":".join(part.name for part in self.parts)

    @property
    def title(self) -> str:
        return ":".join(part.title for part in self.parts)

    @property
    def columns(self) -> frozenset[str]:
        return frozenset[str]().union(*(part.columns for part in self.parts))

    @property
    def cells(self) -> list[Cell]:
        """One for each effect."""
        choices: list[Sequence[int | None]] = [range(1, len(part.levels)) or [None] for part in self.parts]
        return [tuple(zip(self.parts, places, strict=True)) for places in product(*choices)]

    def is_in(self, term: Term) -> bool:
        return all(any(node in part.nodes for node in term) for part in self.parts)


Subject = Variable | Interaction
"""What an effect is of."""


def parts_of(subject: Subject) -> tuple[Variable, ...]:
    return subject.parts if isinstance(subject, Interaction) else (subject,)


def find_subject(frame: ModelFrame, variables: Sequence[Variable], name: str, pointer: str) -> Subject:
    """Takes what `find_variable` does, or several such names joined by colons."""
    # A colon within brackets, as in I(x %in% 1:3), is part of a name.
    if len(names := re.split(r":(?![^()]*\))", name[:LONGEST_NAME])) == 1 or frame.table.find(name):
        return find_variable(frame, variables, name, pointer)
    if len(names) > MOST_PARTS:
        raise ModelError(f"An interaction can have up to {MOST_PARTS} variables, and this has {len(names)}.", pointer)
    found = Interaction(tuple(find_variable(frame, variables, part.strip(" `"), pointer) for part in names))
    if len({part.name for part in found.parts}) < len(names):
        raise ModelError(f"{quote(name)} names one variable twice.", pointer)
    if not any(map(found.is_in, frame.formula.terms)):
        raise ModelError(
            f"The model has no interaction of {listing([quote(part.name) for part in found.parts])}. Add "
            f"{' * '.join(part.nodes[0].short for part in found.parts)} to the formula.",
            pointer,
            cause="unknown_predictor",
        )
    return found


def interactions_with(frame: ModelFrame, variables: Sequence[Variable], variable: Variable) -> list[Interaction]:
    """Returns those of the formula that hold this variable."""
    by_term = (tuple(v for v in variables if {*v.nodes} & {*term}) for term in frame.formula.terms)
    return [
        Interaction(parts) for parts in dict.fromkeys(by_term) if variable in parts and 1 < len(parts) <= MOST_PARTS
    ]


def labels(cell: Cell) -> tuple[str | None, str | None]:
    """Returns the levels of its categories, and those that they are measured from."""
    pairs = [(part.levels[place], part.levels[0]) for part, place in cell if place is not None]
    if not pairs:
        return None, None
    return ":".join(level for level, _ in pairs), ":".join(against for _, against in pairs)


def cross_difference(frame: ModelFrame, design: Design, cell: Cell) -> Floats:
    """Returns the change in the design's columns with the first part, of their change with the next, and so on."""
    if not cell:
        return design.matrix(frame.variables, frame.n)
    (part, place), rest = cell[0], cell[1:]
    if place is not None:
        high, low = (with_values(frame, part, part.in_every_row(each)) for each in (place, 0))
        return cross_difference(high, design, rest) - cross_difference(low, design, rest)
    column = frame.scope.columns[part.source] if isinstance(part.source, str) else part.fitted
    assert isinstance(column, Numeric) and isinstance(part.fitted, Numeric)

    def columns_at(moved: Floats) -> Floats:
        return cross_difference(with_values(frame, part, replace(column, values=moved)), design, rest)

    with np.errstate(all="ignore"):
        return derivatives(columns_at, column.values, part.fitted.values)
