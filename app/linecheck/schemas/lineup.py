"""The answer of /v1/lineup."""

from dataclasses import dataclass, field

from linecheck.schemas.base import AnswerPart, Meta, Note
from linecheck.schemas.plots import Plot


@dataclass(kw_only=True)
class Lineup(AnswerPart):
    """The real plot hidden among 19 simulated under the fitted model."""

    meta: Meta = field(default_factory=Meta)
    """What produced the answer."""
    instructions: str
    """What to ask of the viewer, and what a right pick means."""
    panels: list[Plot]
    """Twenty plots on the same axes. Nothing in a panel gives the real one away."""
    real_index: int
    """The 0-based position of the real plot in `panels`. Hide it until the viewer has chosen."""
    notes: list[Note]
    """Anything else worth knowing."""
