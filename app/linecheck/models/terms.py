"""Tests and measures for whole terms, which do not depend on how a term is coded."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats
from linecheck.formula.design import Block
from linecheck.formula.terms import term_label
from linecheck.models.fit import Fit
from linecheck.stats.outcome import Outcome, f_test

MOST_DIRECTIONS = 300


@dataclass(frozen=True)
class TermSpace:
    """What a term adds after all others that do not contain it, as in a type II test."""

    block: Block
    coefficients: list[int]
    basis: Floats
    """Orthonormal rows in the coordinates of the fit's `q`. None are left of a term that is wholly aliased."""

    @property
    def label(self) -> str:
        return term_label(self.block.term)


def term_spaces(fit: Fit) -> list[TermSpace]:
    contrasts = fit.solution.contrasts
    units = contrasts / np.sqrt(np.vecdot(contrasts, contrasts))[:, None]
    variables = [{variable.text for variable in block.term} for block, _ in fit.positions]
    interactions = [(v, own) for v, (_, own) in zip(variables, fit.positions, strict=True) if len(v) > 1]
    spaces = []
    for inner, (block, own) in zip(variables, fit.positions, strict=True):
        containing = [j for outer, columns in interactions if inner < outer for j in columns]
        is_plain = not own or (len(own) == 1 and not containing)
        basis = units[own] if is_plain else np.linalg.qr(units[containing + own].T)[0].T[len(containing) :]
        spaces.append(TermSpace(block, own, basis))
    return spaces


def type_two_test(fit: Fit, space: TermSpace) -> Outcome | None:
    if not space.coefficients or fit.is_perfect:
        return None
    scores = space.basis @ fit.effects
    return f_test(float(scores @ scores), len(scores), fit.rss, fit.df)


@dataclass(frozen=True)
class Effects:
    """The effects that a reader would look at: each slope, and each level or point of a curve against the average."""

    directions: Floats
    """Unit rows in the coordinates of the fit's `q`, so that a move along one is in residual SDs of its estimate."""
    terms: list[TermSpace | None]
    """For each direction; None for the mean of a model that has nothing else."""


def effects_of(fit: Fit, spaces: list[TermSpace]) -> Effects:
    q, directions, terms = fit.solution.q, [], list[TermSpace | None]()
    constant = np.zeros(fit.rank)
    if fit.spans_constant and not fit.formula.intercept:
        constant = fit.weighted(np.ones(fit.n)) @ q / fit.n**0.5
    for space in spaces:
        own = space.basis
        if len(own) > 1:
            # Cell means hold the overall level too, which is no effect.
            level = constant @ own.T @ own
            own = q[:: -(-fit.n // MOST_DIRECTIONS)] @ own.T @ own
            if level @ level > 1e-12:
                own -= np.outer(own @ level, level / (level @ level))
            lengths = np.sqrt(np.vecdot(own, own))
            own = own[lengths > 1e-8] / lengths[lengths > 1e-8, None]
        directions.append(own)
        terms += [space] * len(own)
    return Effects(np.vstack(directions), terms) if terms else Effects(np.eye(fit.rank), [None] * fit.rank)


def generalised_vifs(r: Floats, r_inverse: Floats, sets: list[list[int]]) -> list[float]:
    """Fox and Monette's (1992) GVIF for each set of columns of a triangular factor."""
    single = np.einsum("ij,ij->j", r, r) * np.vecdot(r_inverse, r_inverse)
    return [
        float(
            single[own[0]]
            if len(own) == 1
            else np.exp(min(_log_volume(r[:, own]) + _log_volume(r_inverse[own].T), 700))
        )
        for own in sets
    ]


def _log_volume(columns: Floats) -> float:
    return float(2 * np.log(np.abs(np.diagonal(np.linalg.qr(columns, mode="r")))).sum())
