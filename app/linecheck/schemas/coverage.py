"""The answer of /v1/coverage."""

from dataclasses import dataclass, field

from linecheck.schemas.base import AnswerPart, Meta, Note, Status
from linecheck.schemas.plots import Plot


@dataclass(kw_only=True)
class GroupEstimate(AnswerPart):
    """The coefficient fitted within one group; null where the group cannot estimate it."""

    level: str
    """The group."""
    n: int
    """Its rows."""
    estimate: float | None
    """Its estimate."""
    ci_low: float | None
    """Its classical interval's lower bound."""
    ci_high: float | None
    """Its classical interval's upper bound."""
    covers: bool | None
    """Whether that interval holds the pooled estimate."""


@dataclass(kw_only=True)
class Coverage(AnswerPart):
    """Whether groups behave like random samples of one population."""

    meta: Meta = field(default_factory=Meta)
    """What produced the answer."""
    status: Status
    """`warn` or `fail` if the groups disagree more than random groups of the same sizes do."""
    summary: str
    """What was seen and what it means."""
    term: str
    """The coefficient compared."""
    pooled_estimate: float
    """Its estimate from all rows."""
    groups: list[GroupEstimate]
    """One fit for each group."""
    coverage: float | None
    """The share of groups whose interval holds the pooled estimate."""
    random_coverage: float | None
    """That share when rows are dealt at random into groups of the same sizes."""
    p_value: float | None
    """How often random groups disagree with the pooled estimate as much as these do."""
    plots: list[Plot]
    """A forest plot of the groups."""
    notes: list[Note]
    """Anything else worth knowing."""
