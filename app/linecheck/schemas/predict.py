"""The answer of /v1/predict."""

from dataclasses import dataclass, field

from linecheck.schemas.base import AnswerPart, Flags, Meta, Note, NumbersWithGaps
from linecheck.schemas.checks import Verdict
from linecheck.schemas.validate import Validation


@dataclass(kw_only=True)
class Bounds(AnswerPart):
    """Intervals for each row of `new_data`; null where a row has a missing value."""

    ci_low: NumbersWithGaps
    """Lower bounds for the mean response."""
    ci_high: NumbersWithGaps
    """Upper bounds for the mean response."""
    pi_low: NumbersWithGaps
    """Lower bounds for one new observation."""
    pi_high: NumbersWithGaps
    """Upper bounds for one new observation."""


@dataclass(kw_only=True)
class Predictions(Bounds):
    """R's `predict.lm`, on the scale of the formula's response."""

    estimate: NumbersWithGaps
    """The predicted mean."""
    extrapolated: Flags
    """True where a predictor is outside its fitted range, or the combination is unlike any fitted row."""


@dataclass(kw_only=True)
class OriginalScale(Bounds):
    """The recommended bounds with the response's transform undone. The confidence bounds are for the median."""

    median: NumbersWithGaps
    """The back-transformed estimate: the typical value."""
    mean: NumbersWithGaps
    """The expected value, by Duan's smearing: the one to add up."""


@dataclass(kw_only=True)
class Prediction(AnswerPart):
    """Predictions for new rows, as parallel arrays."""

    meta: Meta = field(default_factory=Meta)
    """What produced the answer."""
    verdict: Verdict
    """The verdict on the model."""
    predictions: Predictions
    """The classical estimates and intervals."""
    recommended: Bounds
    """Intervals that follow the spread, skew and dependence that were found."""
    original_scale: OriginalScale | None
    """For a log, root or power of the response."""
    validation: Validation | None = None
    """Where `new_data` holds the response: the judgement on `estimate` and the recommended prediction intervals."""
    notes: list[Note]
    """Anything else worth knowing."""
