"""A fit as estimating equations: blocks of coefficients, each row's score in each, and the bread that ties them.

A direction, such as the gradient of an effect, has an entry for every projection of every block, the main block's
first. Most models have only that block, and their bread is the identity.
"""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from linecheck.arrays import Floats
from linecheck.memo import cached_property
from linecheck.models.coefficients import Coefficients
from linecheck.models.frame import ModelFrame
from linecheck.models.protocol import FittedModel
from linecheck.models.working import WorkingModel


class Scored(Protocol):
    """All that a sandwich needs. A row's score is its part of the basis, times its residual."""

    @property
    def frame(self) -> ModelFrame: ...

    @property
    def working(self) -> WorkingModel: ...


@dataclass(frozen=True)
class Block:
    """The coefficients of one linear predictor."""

    frame: ModelFrame
    """With this block's formula, design and offset."""
    coefficients: Coefficients
    linear_predictor: Floats
    working: WorkingModel


@dataclass(frozen=True)
class Equations:
    blocks: tuple[Block, ...]
    bread: Floats
    """Turns the sum of the rows' scores into the error of the projections."""

    @cached_property
    def scores(self) -> Floats:
        """A row for each fitted row, with the blocks side by side."""
        workings = (block.working for block in self.blocks)
        return np.hstack([working.basis * (working.residuals * working.unit)[:, None] for working in workings])

    @property
    def basis(self) -> Floats:
        """The blocks' bases, side by side."""
        bases = [block.working.basis for block in self.blocks]
        return np.hstack(bases) if len(bases) > 1 else bases[0]

    def by_block(self, direction: Floats) -> list[tuple[WorkingModel, Floats]]:
        """Returns each block's scores, with how much an estimate moves with their sum."""
        workings = [block.working for block in self.blocks]
        pieces = np.split(direction @ self.bread, np.cumsum([working.width for working in workings[:-1]], dtype=int))
        return list(zip(workings, pieces, strict=True))

    def along(self, direction: Floats) -> tuple[Floats, Floats]:
        """Returns each row's reach on an estimate, and the residual that it is multiplied by to give the row's pull."""
        found = [(working.basis @ own, working.residuals * working.unit) for working, own in self.by_block(direction)]
        if len(found) == 1:
            return found[0]
        reaches, residuals = np.swapaxes(found, 0, 1)
        reach = np.linalg.norm(reaches, axis=0)
        return reach, (reaches * residuals).sum(axis=0) / (reach + 1e-300)

    def placed(self, place: int, contrasts: Floats) -> Floats:
        """Returns contrasts within one block as directions among all."""
        before = sum(block.coefficients.rank for block in self.blocks[:place])
        return np.pad(contrasts, ((0, 0), (before, len(self.bread) - before - contrasts.shape[1])))


@runtime_checkable
class SeveralBlocks(Protocol):
    """A model whose linear predictor is made from those of several blocks."""

    @property
    def equations(self) -> Equations: ...

    def combined(self, predictors: Floats) -> tuple[Floats, Floats]:
        """Returns the model's linear predictor, and its derivatives by the blocks', which have shape (blocks, n)."""


def rank_of(model: FittedModel) -> int:
    """Counts the coefficients of the mean in every part, with any absorbed intercepts."""
    zero_part = model.working.zero_part
    return model.working.rank + (zero_part.rank if zero_part else 0)


def equations_of(model: FittedModel) -> Equations:
    if model.working.zero_part and isinstance(model, SeveralBlocks):
        return model.equations
    only = Block(model.frame, model.coefficients, model.linear_predictor, model.working)
    return Equations((only,), np.eye(model.coefficients.rank))
