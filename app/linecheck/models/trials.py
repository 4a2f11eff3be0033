"""A response written as cbind(successes, failures)."""

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.errors import DataError, ModelError
from linecheck.formula.evaluate import Scope
from linecheck.models.specification import Specification
from linecheck.models.variables import checked_numbers
from linecheck.prose import number
from linecheck.schemas.base import Action
from linecheck.schemas.ways_out import CHOOSE_ROWS


def shares_and_trials(specification: Specification, scope: Scope, rows: Ints) -> tuple[Floats, Floats] | None:
    """Returns None for any other response. A row with no trials has a share of 0."""
    if (pair := specification.formula.successes_and_failures) is None:
        return None
    if specification.spec.family not in ("binomial", "quasibinomial"):
        raise ModelError(
            f"The response {specification.formula.response.short} counts successes and failures. "
            "That takes the binomial family.",
            "/model/family",
            [Action("Use the binomial family", "/model/family", "binomial")],
        )
    successes, failures = counts = [checked_numbers(node, scope, rows, "response") for node in pair]
    for node, values in zip(pair, counts, strict=True):
        if (negative := values < 0).any():
            first = int(negative.argmax())
            raise DataError(
                f"cbind counts successes and then failures, but {node.short} is {number(values[first])} at "
                f"{scope.row_name(int(rows[first]))}. Correct that row, or leave it out.",
                actions=[CHOOSE_ROWS],
                cause="impossible_value",
            )
    trials = successes + failures
    return successes / np.where(trials > 0, trials, 1), trials
