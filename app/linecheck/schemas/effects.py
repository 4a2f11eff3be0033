"""Effects in the response's own units, and the judgement on the one that the caller cares about."""

from dataclasses import dataclass, field
from typing import Literal

from linecheck.schemas.base import AnswerPart, Meta, Note, Status
from linecheck.schemas.checks import Verdict
from linecheck.schemas.fit import DataSummary, FTest, Recommended, StandardErrorChoice
from linecheck.schemas.plots import Plot
from linecheck.schemas.requests import Cell, ModelSpec, Options

EffectKind = Literal["slope", "contrast", "interaction", "mean"]
StressKind = Literal["curve", "controls", "scale", "rows", "cluster", "trend", "break", "before", "timing"]


@dataclass(kw_only=True)
class RecommendedForEffect(Recommended):
    """Inference by the recommended method. This is the one to report."""

    adjusted_p_value: float | None = None
    """Tukey's, with `pairs: "all"`."""


@dataclass(kw_only=True)
class Relative(AnswerPart):
    """A contrast as a share of the mean that it is measured against, or a slope as a share of the mean response."""

    estimate: float
    """0.12 is 12% higher."""
    ci_low: float | None
    """The recommended interval's lower bound; null where the mean itself could be zero."""
    ci_high: float | None
    """Its upper bound."""


@dataclass(kw_only=True)
class AverageEffect(AnswerPart):
    """An average over the rows, or over the trials that they count, in the units of the untransformed response."""

    variable: str
    """A column of the data, however many terms use it. Those of an interaction are joined by colons."""
    group: str | None
    """The level of `by` whose rows are averaged over; null for all rows."""
    at: dict[str, Cell] | None
    """The values at which other predictors are held; null where all are as observed."""
    kind: EffectKind
    """`slope`: the change for each unit of a number. `contrast`: the change from one level to another.
    `interaction`: how much one variable's slope or contrast changes with another. `mean`: the mean prediction with
    every row set to a level."""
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
    relative: Relative | None
    """The effect as a share; null for a mean, and where the mean that it is measured against is not above zero."""
    smearing_bias: float | None
    """Null unless unequal spread makes the undoing of a transformed response mislead. Then it is about how far off
    the estimate is, in recommended standard errors."""
    summary: str
    """One sentence, in the data's names and units, with the recommended interval."""


@dataclass(kw_only=True)
class Stress(AnswerPart):
    """The effect in focus under one change to the model or its rows."""

    kind: StressKind
    """`curve`: the focus may bend. `controls`: the other predictors may bend and interact. `scale`: the response is on
    the scale that suits it. `rows`, `cluster`: those that pull the effect most are left out. `trend`, `break`: a trend,
    or one step in time, is allowed for. `before`: the treated may have moved before the treatment. `timing`: treated
    rows are compared only with untreated ones."""
    change: str
    """What was changed, short enough to label a row of a table."""
    status: Status
    """By how far and how surely it moves the effect."""
    summary: str
    """The change, the effect under it, and what that means."""
    effects: list[AverageEffect]
    """The focus's effects under it."""
    model: ModelSpec | None
    """The changed model, ready to post; null where no model can say it."""


@dataclass(kw_only=True)
class Fragility(AnswerPart):
    """What it would take to undo the effect as fitted. All is null for a category of several contrasts."""

    robustness_value: float | None = None
    """Cinelli and Hazlett's: the share of the remaining variance, of both the focus and the response, that an
    unmeasured cause must explain to bring the effect to zero. For least squares only."""
    strongest_measured: str | None = None
    """The term of the model that would bias the effect most if it had not been measured."""
    measured_strength: float | None = None
    """Its strength, on the scale of `robustness_value`."""
    rows_to_overturn: int | None = None
    """The fewest rows found whose loss undoes a clear result, confirmed by a refit. Null if the result is not clear, or
    would need over a tenth of the rows."""
    rows: list[int] = field(default_factory=list)
    """Those rows, the strongest first, at most 100."""
    summary: str | None = None
    """The same in words."""


@dataclass(kw_only=True)
class Focus(AnswerPart):
    """Whether the effect named in `options.focus` survives a fixed list of stresses."""

    variable: str
    """The variable or interaction whose effect is judged."""
    status: Status
    """`pass`: the effect can be reported, whatever else is wrong with the model. Otherwise the worst of the stresses
    and of any fault in its interval."""
    summary: str
    """The effect, what the worst stress does to it, and what to report."""
    effects: list[AverageEffect]
    """Its effects in the model as given."""
    joint_test: FTest | None
    """For several contrasts: the recommended test that all those to report are zero."""
    repaired: list[AverageEffect] | None
    """The figures to report in place of `effects`; null where `effects` are the ones to report."""
    repaired_model: ModelSpec | None
    """The model behind them, ready to post; null where no model can say it."""
    stresses: list[Stress]
    """Those that apply to this model."""
    fragility: Fragility
    """How few rows, or how strong an unmeasured cause, would undo it."""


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
