"""The contrasts by which lmerTest tests a term. Satterthwaite's df for a joint test depend on how they are written."""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from linecheck.arrays import Floats
from linecheck.models.coefficients import Coefficients
from linecheck.models.terms import TermSpace


def type_two_contrasts(coefficients: Coefficients, term: TermSpace, design_root: Callable[[], Floats]) -> Floats:
    """Return a row for each of the term's coefficients: what it adds after all the terms that do not contain it.

    lmerTest does not count g as part of x:g when x is a number, and so tests g where x is 0. Here it is counted, as
    for every other kind of model, so that no test depends on an origin.
    """
    own, variables = term.coefficients, {variable.text for variable in term.block.term}
    containing = [
        j for block, columns in coefficients.by_term if variables < {v.text for v in block.term} for j in columns
    ]
    last, rows = own + containing, np.zeros((len(own), coefficients.rank))
    if not containing and len(coefficients.by_term) > 1:
        rows[:, own] = np.eye(len(own))
        return rows
    first = sorted(set(range(coefficients.rank)) - set(last))
    triangle = linalg.qr(design_root()[:, first + last], mode="r")[0][len(first) :, len(first) :]
    rows[:, last] = (triangle / np.diagonal(triangle)[:, None])[: len(own)]
    return rows
