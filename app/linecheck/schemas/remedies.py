"""The answer of /v1/remedies."""

from dataclasses import dataclass, field

from linecheck.schemas.base import AnswerPart, CheckName, Meta, Note
from linecheck.schemas.checks import Verdict
from linecheck.schemas.requests import ModelSpec


@dataclass(kw_only=True)
class Remedy(AnswerPart):
    """A changed model, refitted and checked again."""

    kind: str
    """`transform_response`, `transform_predictor`, `add_term`, `drop_term`, `add_variable`, `family`, `link`,
    `estimator`, `weights`, `standard_errors`, `subset`, `exclude_rows` or `combined`. New kinds may appear."""
    summary: str
    """What changes, what that repairs, and what is left."""
    model: ModelSpec
    """Post this with the same data and options to get `verdict`."""
    verdict: Verdict
    """The verdict on the changed model."""
    interpretation: str
    """How the coefficients are now read."""
    repairs: list[CheckName]
    """The problems it ends."""
    remaining: list[CheckName]
    """The problems left, or newly made."""
    rows_lost: int
    """How many fewer rows it uses than the original model."""


@dataclass(kw_only=True)
class Remedies(AnswerPart):
    """Repairs for the problems found."""

    meta: Meta = field(default_factory=Meta)
    """What produced the answer."""
    verdict: Verdict
    """The verdict on the model as given."""
    remedies: list[Remedy]
    """Best first: those that keep the question and the rows, by problems left and ease of reading. Empty for a sound
    model, and where nothing helps or the recommended standard errors already do."""
    notes: list[Note]
    """Anything else worth knowing."""
