"""One change to a model, as a check proposes it."""

from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import Any, Literal

from linecheck.schemas.requests import ModelSpec

Kind = Literal[
    "transform_response",
    "transform_predictor",
    "add_term",
    "drop_term",
    "add_variable",
    "family",
    "link",
    "estimator",
    "weights",
    "error_structure",
    "standard_errors",
    "subset",
    "exclude_rows",
    "combined",
]


class Cost(IntEnum):
    """How much harder a change makes the model to read, in the points that `ranking` gives to problems left."""

    TIDY = 2
    FAMILY = 3
    FURTHER_STEP = 4
    LOG = 5
    ZERO_PART = 7
    LOG_LOG = 8
    NEW_VARIABLE = 9
    SEASON = TREND = 10
    SHIFTED_LOG = 11
    SQUARE = CATEGORY = RANDOM_INTERCEPT = 12
    UNUSUAL_LINK = VARIANCE_BY_LEVEL = 13
    INTERACTION = NUMBERED_SEASON = RANDOM_SLOPE = GROUP_MEANS = 14
    STANDARD_ERRORS = CARRIED_ERRORS = 15
    WEIGHTS = CLUSTER_INTERCEPTS = 16
    ROOT = 17
    SPLINE = DIFFERENCES = LAGGED_RESPONSE = 18
    RATIO = DROP = 22
    POWER = CARRIED_DRIFT = 26
    FAMILY_FOR_AMOUNTS = 31
    CUBIC = 32
    EXCLUSION = 34
    SUBSET = 70


class Premise(Enum):
    """What must be true, beyond anything the data can show, for a step to be right."""

    NONE = auto()
    HOW_ROWS_WERE_COLLECTED = auto()
    ANOTHER_QUESTION = auto()


@dataclass(frozen=True)
class Step:
    """One change to a model."""

    kind: Kind
    action: str
    """Exactly what changes, in the imperative and in lower case."""
    reading: str
    """How the coefficients are then read, in whole sentences."""
    cost: int
    changes: dict[str, Any]
    subject: tuple[str, ...]
    """What the step acts on. Of steps with one subject, such as a log and a root of x, only the best is offered."""
    premise: Premise = Premise.NONE
    question: str = ""
    """The premise, put to the caller."""

    @property
    def reweights(self) -> bool:
        return self.kind == "weights" or "variance_by" in self.changes

    def applied_to(self, spec: ModelSpec) -> ModelSpec:
        return spec.model_copy(update=self.changes)
