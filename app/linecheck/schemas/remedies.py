"""The answer of /v1/remedies."""

from dataclasses import dataclass, field

from linecheck.schemas.base import AnswerPart, CheckName, Meta, Note
from linecheck.schemas.checks import Verdict
from linecheck.schemas.effects import AverageEffect, Focus
from linecheck.schemas.plots import Plot
from linecheck.schemas.requests import ModelSpec


@dataclass(kw_only=True)
class Remedy(AnswerPart):
    """A changed model, refitted and checked again."""

    kind: str
    """What kind of change it is."""
    change: str
    """What changes, short enough to label a row of a table."""
    summary: str
    """What changes, what that repairs, and what is left."""
    model: ModelSpec
    """Post this with the same data and options to get `verdict`, which here leaves any focus aside."""
    verdict: Verdict
    """The verdict on the changed model."""
    interpretation: str
    """How the coefficients are now read."""
    repairs: list[CheckName]
    """The problems it ends."""
    remaining: list[CheckName]
    """The problems left, or newly made."""
    delta_aic: float | None
    """Its AIC less the original's, on the scale of the untransformed response; null where they cannot be compared."""
    rows_lost: int
    """How many fewer rows it uses than the original model."""
    effects: list[AverageEffect] | None = None
    """With `options.focus`: that variable's effects in the changed model, in the same units as in the original."""


@dataclass(kw_only=True)
class Remedies(AnswerPart):
    """Repairs for the problems found."""

    meta: Meta = field(default_factory=Meta)
    """What produced the answer."""
    verdict: Verdict
    """The verdict on the model as given."""
    focus: Focus | None
    """With `options.focus`: whether that one effect can be used."""
    remedies: list[Remedy]
    """Best first: those that keep the question and the rows, by problems left and ease of reading. Empty for a sound
    model, and where nothing helps or the recommended standard errors already do."""
    plots: list[Plot] = field(default_factory=list)
    """With `options.focus`: the effect under each remedy and each stress, side by side."""
    notes: list[Note]
    """Anything else worth knowing."""
