"""The data used and the fitted model, as reported."""

from dataclasses import dataclass, field

from linecheck.schemas.base import AnswerPart, ColumnType, Integers, Numbers, NumbersWithGaps
from linecheck.schemas.files import FileReading
from linecheck.schemas.requests import FamilyName, LinkName, StandardErrorMethod


@dataclass(kw_only=True)
class Dropped(AnswerPart):
    """Rows left out for one reason."""

    reason: str
    """`where`, `excluded`, `subset`, `subtotal`, `missing`, `no_earlier_value`, `zero_weight`, `one_per`, `every_nth`
    or `only_zeros`."""
    column: str | None
    """The column responsible, if one is."""
    count: int
    """How many rows. A row is counted under the first reason that drops it."""
    rows: list[int]
    """The first of them, at most 100."""
    source_rows: list[int] | None
    """The same rows as the file's spreadsheet numbers them; null for JSON."""
    labels: list[str] | None
    """Their names, from `options.label` or a column that plainly names the rows."""


@dataclass(kw_only=True)
class DataSummary(AnswerPart):
    """Which rows were used and how the columns were read."""

    rows_received: int
    """Rows in the data as sent."""
    rows_used: int
    """Rows in the fit."""
    dropped: list[Dropped]
    """The rest, by reason."""
    types: dict[str, ColumnType]
    """The type of each column that the model uses."""
    file: FileReading | None = None
    """How an uploaded file was read."""


@dataclass(kw_only=True)
class FTest(AnswerPart):
    """An F test."""

    statistic: float | None
    """The F ratio, or a chi-square where `df` has one entry."""
    df: list[float]
    """Numerator and denominator degrees of freedom."""
    p_value: float | None
    """The upper-tail probability."""


@dataclass(kw_only=True)
class RecommendedTest(AnswerPart):
    """A term's joint test under the method in `fit.standard_errors`. Null where the data hold too little for it."""

    statistic: float | None = None
    """The F ratio, or a chi-square where `df` has one entry."""
    df: list[float] = field(default_factory=list)
    """Numerator and denominator degrees of freedom."""
    p_value: float | None = None
    """The upper-tail probability."""


@dataclass(kw_only=True)
class TermTest(FTest):
    """A type II test of one term, as `car::Anova` gives it. In a GLM it is a likelihood-ratio chi-square."""

    term: str
    """The term's name."""
    recommended: RecommendedTest
    """The test to report."""


@dataclass(kw_only=True)
class Recommended(AnswerPart):
    """Inference by the method in `fit.standard_errors`."""

    std_error: float | None = None
    """The standard error."""
    df: float | None = None
    """Degrees of freedom of its t distribution; null where that is the normal."""
    p_value: float | None = None
    """Two-sided, against zero."""
    ci_low: float | None = None
    """The interval's lower bound."""
    ci_high: float | None = None
    """The interval's upper bound."""
    conclusion_changes: bool | None = None
    """True where one of this and the classical interval holds zero and the other does not."""


@dataclass(kw_only=True)
class Ratio(AnswerPart):
    """The exponential of a coefficient: what one more unit multiplies the odds, the rate or the mean by."""

    estimate: float | None
    """The factor."""
    ci_low: float | None
    """The recommended interval's lower bound."""
    ci_high: float | None
    """The recommended interval's upper bound."""


@dataclass(kw_only=True)
class Coefficient(AnswerPart):
    """One row of R's `summary(lm)`, with robust inference beside it."""

    term: str
    """R's name for the coefficient."""
    aliased: bool = False
    """True if the data cannot tell it from earlier coefficients; every number is then null."""
    separated: bool = False
    """True if separation leaves it no finite estimate; every number is then null."""
    estimate: float | None = None
    """The estimate, on the scale of the link."""
    std_error: float | None = None
    """The classical standard error."""
    statistic: float | None = None
    """The classical t or z statistic."""
    df: float | None = None
    """Its degrees of freedom, which are Satterthwaite's in a mixed model; null for a z statistic."""
    p_value: float | None = None
    """Classical and two-sided."""
    ci_low: float | None = None
    """The classical interval's lower bound."""
    ci_high: float | None = None
    """The classical interval's upper bound."""
    recommended: Recommended
    """The inference to report."""
    ratio: Ratio | None = None
    """As `fit.ratio_name` says; null for the intercept."""
    standardized: float | None = None
    """The estimate for one SD of its column, in SDs of the response; in a GLM, on the scale of the link. SDs are over
    the rows used, with any weights. Null for the intercept."""


@dataclass(kw_only=True)
class ResidualSummary(AnswerPart):
    """The residuals' range and quartiles, each times the root of any precision weight. A GLM's are its quantile
    residuals."""

    min: float
    """The smallest."""
    q1: float
    """The lower quartile."""
    median: float
    """The median."""
    q3: float
    """The upper quartile."""
    max: float
    """The largest."""
    mean: float
    """The mean."""


@dataclass(kw_only=True)
class StandardErrorChoice(AnswerPart):
    """The method behind `recommended`."""

    method: StandardErrorMethod
    """Its name, as `model.standard_errors` takes it."""
    reason: str
    """Why it was used and what it allows for."""


@dataclass(kw_only=True)
class AbsorbedLevels(AnswerPart):
    """One absorbed column."""

    name: str
    """The column, or the combination of columns."""
    levels: int
    """How many intercepts it has."""
    singletons: int
    """How many of them rest on one row. Such rows stay in the fit, as they do in `lm`, and change no coefficient."""


@dataclass(kw_only=True)
class Correlation(AnswerPart):
    """How one random effect goes with another of the same term."""

    term: str
    """The other effect."""
    correlation: float | None
    """Their correlation; null if either has no variance."""


@dataclass(kw_only=True)
class RandomEffect(AnswerPart):
    """One line of lme4's `VarCorr`."""

    group: str
    """The grouping, as lme4 names it."""
    levels: int
    """The number of its groups."""
    term: str
    """The effect that varies between them."""
    sd: float
    """Its standard deviation. Zero is a result: the groups differ no more than chance would make them."""
    ci_low: float | None = None
    """The lower bound of the SD's interval; null where the data cannot part it from another term's."""
    ci_high: float | None = None
    """Its upper bound."""
    correlations: list[Correlation]
    """With the effects before it in its term."""


@dataclass(kw_only=True)
class ResidualSd(AnswerPart):
    """The spread of the errors in one level of `model.variance_by`."""

    level: str
    """The level."""
    rows: int
    """The number of its rows."""
    sd: float
    """Their standard deviation, for a row of weight 1."""
    ci_low: float
    """The lower bound of its interval."""
    ci_high: float
    """The upper bound."""


@dataclass(kw_only=True)
class Autocorrelation(AnswerPart):
    """How errors carry over, under `model.correlation`."""

    estimate: float
    """The correlation of errors one step apart. At k steps it is this to the power k."""
    ci_low: float
    """The lower bound of its interval."""
    ci_high: float
    """The upper bound."""
    step: str
    """One step in words, such as "1 month": the usual interval between neighbours."""
    within: str | None
    """The groups that each make a series; null for one series."""


@dataclass(kw_only=True)
class FitStatistics(AnswerPart):
    """The figures that depend on the kind of model."""

    family: FamilyName = "gaussian"
    """The family fitted."""
    link: LinkName = "identity"
    """The scale of the coefficients."""
    sigma: float | None = None
    """The residual standard deviation; null in a GLM."""
    r_squared: float | None = None
    """The share of variation explained: about the mean, or about zero without an intercept. Null in a GLM."""
    adj_r_squared: float | None = None
    """`r_squared`, adjusted for the number of coefficients."""
    within_r_squared: float | None = None
    """With absorbed columns: the share explained of what their levels leave."""
    marginal_r_squared: float | None = None
    """In a mixed model, which has no `r_squared`: the share of variance that the fixed terms explain."""
    conditional_r_squared: float | None = None
    """The same for the fixed and random terms together."""
    random_effects: list[RandomEffect] = field(default_factory=list)
    """A mixed model's standard deviations between groups, on the scale of the link."""
    residual_sds: list[ResidualSd] = field(default_factory=list)
    """One for each level of `model.variance_by`. `sigma` is their root mean square over the rows."""
    autocorrelation: Autocorrelation | None = None
    """With `model.correlation`."""
    f_test: FTest | None = None
    """All predictors against none; null without predictors, and in a GLM."""
    deviance: float | None = None
    """A GLM's residual deviance."""
    null_deviance: float | None = None
    """A GLM's deviance with only the intercept and any offset."""
    dispersion: float | None = None
    """That behind a GLM's classical errors: Pearson's estimate for the quasi and gamma families, and otherwise 1."""
    theta: float | None = None
    """A negative binomial's: the variance is mean + mean²/theta. Null where counts vary no more than a Poisson's."""
    ratio_name: str | None = None
    """What each coefficient's `ratio` is, such as "odds ratio"; null where the link gives none."""


@dataclass(kw_only=True)
class FitSummary(FitStatistics):
    """The fitted model. Every number equals R's."""

    formula: str
    """The formula in R's spelling."""
    n: int
    """Rows used."""
    rank: int
    """Coefficients estimated, with any absorbed intercepts."""
    absorbed: list[AbsorbedLevels]
    """The columns whose intercepts are fitted but not listed."""
    df_residual: int
    """`n` minus `rank`."""
    log_likelihood: float | None
    """R's `logLik`."""
    aic: float | None
    """R's `AIC`."""
    bic: float | None
    """R's `BIC`."""
    residual_summary: ResidualSummary
    """The residuals' range and quartiles."""
    standard_errors: StandardErrorChoice
    """The method behind each coefficient's `recommended`."""
    coefficients: list[Coefficient]
    """In R's order."""
    zero_coefficients: list[Coefficient]
    """With `zeros`: the log odds of being above zero in a hurdle, and otherwise of an extra zero. Each `ratio` is an
    odds ratio."""
    terms: list[TermTest]
    """A test of each term."""


@dataclass(kw_only=True)
class Observations(AnswerPart):
    """Measures for each row, as parallel arrays in row order."""

    sampled: bool
    """True if rows were left out to stay within `max_points`."""
    row: Integers
    """The position in the data as sent."""
    source_row: Integers | None
    """The row as the file's spreadsheet numbers it; null for JSON."""
    label: list[str] | None
    """The row's name, with `options.label`."""
    observed: Numbers
    """The response, on the formula's scale."""
    fitted: Numbers
    """The fitted value."""
    residual: Numbers
    """Observed minus fitted."""
    standardized: NumbersWithGaps
    """R's `rstandard`; null at leverage 1."""
    studentized: NumbersWithGaps
    """R's `rstudent`; null at leverage 1."""
    leverage: Numbers
    """R's `hatvalues`."""
    cooks_distance: NumbersWithGaps
    """R's `cooks.distance`; null at leverage 1. It leaves absorbed intercepts out of account."""
    dffits: NumbersWithGaps
    """R's `dffits`; null at leverage 1."""
    pearson: Numbers | None = None
    """A GLM's residual over the SD that its family gives it, at a dispersion of 1."""
    deviance_residual: Numbers | None = None
    """The signed root of what the row adds to a GLM's deviance."""
    quantile_residual: Numbers | None = None
    """A GLM's residual that is standard normal under a sound model. For counts it is drawn with `options.seed`."""
