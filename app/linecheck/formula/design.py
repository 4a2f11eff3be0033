"""Terms and evaluated variables → the design matrix, with R's coding, names and order."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.column import Category
from linecheck.errors import ModelError
from linecheck.formula.terms import Formula, RandomTerm, Term
from linecheck.formula.values import Basis, Value
from linecheck.limits import check_limit, current_limits, limit_name

INTERCEPT = "(Intercept)"
Frame = Mapping[str, Value]
"""Evaluated variables, by their text."""


@dataclass(frozen=True)
class Block:
    """One term's columns. `first_level` is 0 for a category with a column for every level, 1 without the reference."""

    term: Term
    first_level: tuple[int, ...]
    columns: range


@dataclass(frozen=True)
class Design:
    intercept: bool
    blocks: tuple[Block, ...]
    names: tuple[str, ...]
    hides_intercept: bool = False
    """Whether the intercept only stands for the mean of absorbed ones, and so is not reported."""

    def matrix(self, frame: Frame, n: int) -> Floats:
        """Shape (n, p), stored by column."""
        check_cells(n, len(self.names))
        columns = np.empty((len(self.names), n))
        columns[: self.intercept] = 1
        for block in self.blocks:
            parts = [_columns(frame[v.text], first) for v, first in zip(block.term, block.first_level, strict=True)]
            joint = parts[0]
            for part in parts[1:]:
                with np.errstate(all="ignore"):
                    joint = np.multiply(part[:, None], joint, dtype=float).reshape(-1, n)
            columns[block.columns.start : block.columns.stop] = joint
        return columns.T


def plan_design(formula: Formula | RandomTerm, frame: Frame) -> Design:
    names, blocks = [INTERCEPT] * formula.intercept, []
    for term, first_level in zip(formula.terms, _codings(formula, frame), strict=True):
        parts = [_names(v.text, frame[v.text], first) for v, first in zip(term, first_level, strict=True)]
        start = len(names)
        if start + math.prod(map(len, parts)) > (limit := current_limits().max_coefficients):
            raise ModelError(
                f"The model has more coefficients than the limit of {limit:,} ({limit_name('max_coefficients')}). "
                "Use fewer terms, interactions or levels.",
                cause="too_large",
            )
        # The first variable varies fastest.
        names += [":".join(reversed(pieces)) for pieces in product(*reversed(parts))]
        blocks.append(Block(term, tuple(first_level), range(start, len(names))))
    return Design(
        formula.intercept, tuple(blocks), tuple(names), isinstance(formula, Formula) and bool(formula.absorbed)
    )


def check_cells(n: int, p: int) -> None:
    way_out = "Use fewer rows, terms or levels."
    check_limit("max_design_cells", n * p, f"design cells ({n:,} rows by {p:,} coefficients)", way_out=way_out)


def _codings(formula: Formula | RandomTerm, frame: Frame) -> list[list[int]]:
    """A category drops its reference level when the rest of its term lies within an earlier term."""
    codings: list[list[int]] = []
    earlier: list[set[str]] = [set()]
    needs_constant = not formula.intercept
    for term in formula.terms:
        texts = {variable.text for variable in term}
        coding = []
        for variable in term:
            rest = texts - {variable.text}
            reduced = isinstance(frame[variable.text], Category) and any(rest <= other for other in earlier)
            if isinstance(frame[variable.text], Category) and needs_constant:
                # Without an intercept, the first category met stands in for it.
                reduced = needs_constant = False
            coding.append(int(reduced))
        codings.append(coding)
        earlier.append(texts)
    return codings


def _names(text: str, value: Value, first_level: int) -> Sequence[str]:
    if isinstance(value, Category):
        return [text + level for level in value.levels[first_level:]]
    if isinstance(value, Basis) and len(value.values) > 1:
        return [f"{text}{i + 1}" for i in range(len(value.values))]
    return [text]


def _columns(value: Value, first_level: int) -> np.ndarray:
    if isinstance(value, Category):
        return value.indicators(first_level)
    return np.atleast_2d(value.values)
