"""Tests and measures for whole terms, from the small matrices of the fit."""

import numpy as np

from linecheck.arrays import Floats
from linecheck.formula.terms import term_label
from linecheck.models.fit import Fit
from linecheck.stats.outcome import Outcome, f_test


def type_two_tests(fit: Fit) -> dict[str, Outcome | None]:
    """Each term after all others that do not contain it. None for a term that is wholly aliased."""
    variables = [{variable.text for variable in block.term} for block, _ in fit.positions]
    interactions = [(v, own) for v, (_, own) in zip(variables, fit.positions, strict=True) if len(v) > 1]
    t = fit.solution.coefficients / (fit.standard_errors / fit.sigma if fit.sigma else 1)
    tests: dict[str, Outcome | None] = {}
    for inner, (block, own) in zip(variables, fit.positions, strict=True):
        containing = [j for outer, columns in interactions if inner < outer for j in columns]
        if not own or fit.is_perfect:
            tests[term_label(block.term)] = None
            continue
        if len(own) == 1 and not containing:
            gain = float(t[own[0]]) ** 2
        else:
            scores = fit.effects @ np.linalg.qr(fit.solution.contrasts[containing + own].T)[0][:, len(containing) :]
            gain = float(scores @ scores)
        tests[term_label(block.term)] = f_test(gain, len(own), fit.rss, fit.df)
    return tests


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
