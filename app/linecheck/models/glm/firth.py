"""Firth's (1993) bias-reduced fit, whose estimates are finite even under separation."""

from functools import partial

import numpy as np

from linecheck.arrays import Floats
from linecheck.models.glm.irls import Iterate, Problem, Solved, irls, projection_onto
from linecheck.stats.least_squares import orthonormal


def firth(problem: Problem, basis: Floats) -> Solved:
    """`basis`, shape (n, p), is an orthonormal basis of the design. The family's dispersion must be 1."""
    return irls(problem, projection_onto(basis), residuals=partial(adjusted_residuals, basis))


def adjusted_residuals(basis: Floats, point: Iterate) -> Floats:
    """Working residuals with the first-order bias taken out (Kosmidis, Kenne Pagui and Sartori 2020).

    For the logit link this is the same as adding half of each row's leverage to both its successes and its failures.
    """
    weighted = orthonormal(basis * np.sqrt(point.working_weights)[:, None])
    leverage = np.einsum("ij,ij->i", weighted, weighted)
    bend = point.problem.link.bend(point.linear, point.mean)
    return point.working_residuals + leverage * bend / (2 * point.working_weights)
