"""A check of predictions, as the verdict knows it."""

from collections.abc import Callable
from dataclasses import dataclass

from linecheck.checks.check import Judgement
from linecheck.checks.evidence import Evidence, Threshold
from linecheck.checks.grading import Standard
from linecheck.schemas import checks as schema
from linecheck.schemas.validate import ValidationCheckName
from linecheck.validation.errors import Errors
from linecheck.validation.holdout import Holdout


@dataclass(frozen=True)
class Case:
    holdout: Holdout
    standard: Standard
    judgement: Judgement


@dataclass(frozen=True, kw_only=True, eq=False)
class Check:
    name: ValidationCheckName
    applies_to: Callable[[Holdout], bool] = lambda _: True
    examine: Callable[[Holdout, Errors], Evidence]
    """Takes the holdout's own errors, or those that are left once other checks' findings are repaired."""
    budget: float
    """Its part of the false-alarm budget, in proportion to the other checks'."""
    thresholds: tuple[Threshold, ...]
    describe: Callable[[Case], schema.Check]
    once_repaired: str = ""
    """Ends the sentence "Too little of that is left to alarm once…", which is said of its symptoms."""
