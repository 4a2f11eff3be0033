"""Effects in the response's own units, and the judgement on the one that the caller cares about."""

from dataclasses import dataclass, field
from typing import Literal

from linecheck.schemas.base import AnswerPart, Meta, Note, Status
from linecheck.schemas.checks import Verdict
from linecheck.schemas.fit import DataSummary, Recommended, StandardErrorChoice
from linecheck.schemas.plots import Plot
from linecheck.schemas.requests import ModelSpec, Options

EffectKind = Literal["slope", "contrast", "mean"]


@dataclass(kw_only=True)
class RecommendedForEffect(Recommended):
    """Inference by the recommended method. This is the one to report."""

    adjusted_p_value: float | None = None
    """Tukey's, with `pairs: "all"`."""


@dataclass(kw_only=True)
class AverageEffect(AnswerPart):
    """An average over the rows, or over the trials that they count, in the units of the untransformed response."""

    variable: str
    """A column of the data, however many terms use it."""
    group: str | None
    """The level of `by` whose rows are averaged over; null for all rows."""
    kind: EffectKind
    """`slope`: the change for each unit of a number. `contrast`: the change from one level to another. `mean`: the
    mean prediction with every row set to a level."""
    level: str | None
    """The level of a contrast or a mean."""
    against: str | None
    """The level that a contrast is measured from."""
    estimate: float | None
    """Null, as is every other number, where the data cannot tell this effect from another."""
    std_error: float | None
    """The classical standard error, by the delta method."""
    df: float | None
    """Degrees of freedom of the classical t distribution; null where it is the normal one."""
    p_value: float | None
    """Classical and two-sided, against zero."""
    adjusted_p_value: float | None
    """The same with Tukey's allowance for all pairs of levels, with `pairs: "all"`."""
    ci_low: float | None
    """The classical interval's lower bound."""
    ci_high: float | None
    """The classical interval's upper bound."""
    recommended: RecommendedForEffect
    """The interval and p-value to report."""
    smearing_bias: float | None
    """Null unless unequal spread makes the undoing of a transformed response mislead. Then it is about how far off
    the estimate is, in recommended standard errors."""
    summary: str
    """One sentence, in the data's names and units, with the recommended interval."""


@dataclass(kw_only=True)
class Focus(AnswerPart):
    """Whether the effect named in `options.focus` survives what is wrong with the model."""

    variable: str
    """The variable whose effect is judged."""
    status: Status
    """`pass`: the effect and its recommended interval can be used, whatever else is wrong. Otherwise `warn` or `fail`,
    by how far and how surely a repair moves it."""
    summary: str
    """The effect, what a repair does to it, and whether the conclusion holds."""
    effects: list[AverageEffect]
    """Its effects in the model as given."""
    repaired: list[AverageEffect] | None
    """The same under the best repair that adds no variable; null if none is needed, or none was found."""
    repaired_model: ModelSpec | None
    """That repair, ready to post."""


@dataclass(kw_only=True)
class Effects(AnswerPart):
    """What each predictor does to the response."""

    meta: Meta = field(default_factory=Meta)
    """What produced the answer."""
    verdict: Verdict
    """Whether the model behind these effects can be trusted."""
    focus: Focus | None
    """With `options.focus`."""
    model: ModelSpec
    """The model as it was asked for. Post it with the same data and `options` to get this answer again."""
    options: Options
    """The options in force."""
    data: DataSummary
    """Which rows were used and how the columns were read."""
    formula: str
    """The model."""
    standard_errors: StandardErrorChoice
    """The method behind `recommended`."""
    effects: list[AverageEffect]
    """A slope for each number, and contrasts for each category or 0/1 number."""
    means: list[AverageEffect]
    """For each level of a category, the mean prediction with every row set to that level."""
    plots: list[Plot]
    """The mean prediction along each variable, with its recommended band."""
    notes: list[Note]
    """Anything else worth knowing."""
