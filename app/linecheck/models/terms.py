"""Whole terms as directions in the working model's basis, which do not depend on how a term is coded."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats
from linecheck.formula.design import Block
from linecheck.formula.terms import term_label
from linecheck.models.coefficients import Coefficients

MOST_DIRECTIONS = 300


@dataclass(frozen=True)
class TermSpace:
    """What a term adds after all others that do not contain it, as in a type II test."""

    block: Block
    coefficients: list[int]
    containing: list[int]
    """The coefficients of the interactions that contain it."""
    basis: Floats
    """Orthonormal rows in the working model's basis. None are left of a term that is wholly aliased."""

    @property
    def label(self) -> str:
        return term_label(self.block.term)


def term_spaces(coefficients: Coefficients) -> list[TermSpace]:
    contrasts = coefficients.contrasts
    units = contrasts / np.sqrt(np.vecdot(contrasts, contrasts))[:, None]
    variables = [{variable.text for variable in block.term} for block, _ in coefficients.by_term]
    interactions = [(v, own) for v, (_, own) in zip(variables, coefficients.by_term, strict=True) if len(v) > 1]
    spaces = []
    for inner, (block, own) in zip(variables, coefficients.by_term, strict=True):
        containing = [j for outer, columns in interactions if inner < outer for j in columns]
        is_plain = not own or (len(own) == 1 and not containing)
        basis = units[own] if is_plain else np.linalg.qr(units[containing + own].T)[0].T[len(containing) :]
        spaces.append(TermSpace(block, own, containing, basis))
    return spaces


@dataclass(frozen=True)
class Comparisons:
    """What a reader would look at: each slope, and each level or point of a curve against the average."""

    directions: Floats
    """Unit rows in the working model's basis, so that a move along one is in standard errors of its estimate."""
    terms: list[TermSpace | None]
    """For each direction; None for the mean of a model that has nothing else."""


def comparisons_of(coefficients: Coefficients, basis: Floats, spaces: list[TermSpace]) -> Comparisons:
    directions, terms = [], list[TermSpace | None]()
    rank, constant = coefficients.rank, coefficients.implied_constant
    for space in spaces:
        own = space.basis
        if len(own) > 1:
            # Cell means hold the overall level too, which is no comparison.
            level = np.zeros(rank) if constant is None else constant @ own.T @ own
            own = basis[:: -(-len(basis) // MOST_DIRECTIONS)] @ own.T @ own
            if level @ level > 1e-12:
                own -= np.outer(own @ level, level / (level @ level))
            lengths = np.sqrt(np.vecdot(own, own))
            own = own[lengths > 1e-8] / lengths[lengths > 1e-8, None]
        directions.append(own)
        terms += [space] * len(own)
    return Comparisons(np.vstack(directions), terms) if terms else Comparisons(np.eye(rank), [None] * rank)
