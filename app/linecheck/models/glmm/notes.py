"""What the reader must know of a generalized mixed model's fit."""

import numpy as np

from linecheck.models.glmm.model import GlmmModel
from linecheck.models.protocol import FittedModel
from linecheck.prose import number, shorten
from linecheck.schemas.base import Note

# From this many standard errors, the approximation costs a 95% interval three points of coverage.
NOTABLE_SHIFT = 0.5


def notes_on_approximation(model: FittedModel) -> list[Note]:
    if not isinstance(model, GlmmModel) or model.working.curvature is None:
        return []
    coefficients = model.coefficients
    moves = coefficients.contrasts @ model.working.curvature.to_exact_fit
    sizes = np.abs(moves) / model.classical.standard_errors(coefficients.contrasts)
    notable = [j for j in np.argsort(-sizes).tolist() if sizes[j] >= NOTABLE_SHIFT]
    if not notable:
        return []
    j = next((j for j in notable if j >= coefficients.design.intercept), notable[0])
    estimate = coefficients.estimates[j]
    message = (
        f"The groups hold too little for Laplace's approximation to be close: with the exact likelihood, "
        f"{shorten(coefficients.names[j])} would be nearer {number(estimate + moves[j])} than {number(estimate)}. "
        "The recommended intervals are widened for that."
    )
    return [Note(code="rough_approximation", message=message)]
