"""Every plot kind. A new one is a function that yields drawings, and an entry here."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from linecheck.errors import InputError
from linecheck.models.context import Context
from linecheck.plots import (
    binned,
    effects,
    estimates,
    influence,
    judged,
    order,
    places,
    random_effects,
    relations,
    residuals,
    shape,
)
from linecheck.plots.canvas import Canvas, Drawing, RowCanvas
from linecheck.prose import listing, quote, suggestion
from linecheck.schemas.base import CheckName, Note
from linecheck.schemas.plots import Plot


@dataclass(frozen=True)
class Kind:
    draw: Callable[[Canvas], Iterator[Drawing]]
    checks: tuple[CheckName, ...]
    how_to_read: str
    is_default: bool = True
    needs_residuals: bool = True
    shows_shape_or_spread: bool = False
    """A yes or no has neither of its own, so such a kind is not drawn for it by default."""
    is_as_judged: bool = False
    """Whether it draws the residuals behind an alarm, which need not be those of the model as given."""


KINDS = {
    "binned_residuals": Kind(
        binned.binned_residuals,
        (CheckName.LINEARITY,),
        "Each point is the average residual of similar rows. About one in twenty lies outside the band by chance; a "
        "run on one side is a missed curve.",
    ),
    "calibration": Kind(
        binned.calibration,
        (CheckName.LINEARITY, CheckName.SEPARATION),
        "Of the rows given a probability of 30%, about 30% should have the outcome. The points should follow the "
        "diagonal, within their ranges of chance; an S or a bow calls for another term or link.",
    ),
    "rootogram": Kind(
        binned.rootogram,
        (CheckName.DISTRIBUTION, CheckName.DISPERSION),
        "The bars should reach the line, which is what the model expects. A tall first bar is extra zeros; tall ends "
        "with a low middle are overdispersion. The last bar holds all larger counts too.",
    ),
    "residuals_vs_fitted": Kind(
        residuals.against_fitted,
        (CheckName.LINEARITY, CheckName.EQUAL_VARIANCE, CheckName.DISPERSION, CheckName.INFLUENCE),
        "A sound model gives an even band around zero. A bend in the smooth is a missed curve; a funnel is "
        "unequal spread.",
    ),
    "response_vs_predictor": Kind(
        relations.response_against_predictors,
        (CheckName.LINEARITY,),
        "The data as they are. Look for a bend, a gap or a stray point. With several predictors, the others blur "
        "the picture.",
        needs_residuals=False,
    ),
    "residuals_vs_predictor": Kind(
        residuals.against_predictors,
        (CheckName.LINEARITY, CheckName.EQUAL_VARIANCE, CheckName.DISPERSION),
        "The residuals should not change with the predictor. A bend calls for a square or a log; a fan, for "
        "robust errors.",
    ),
    "interaction_as_judged": Kind(
        judged.interactions,
        (CheckName.LINEARITY,),
        "Each colour has a line of its own. Lines that cross or fan out are an interaction that the model lacks.",
        is_as_judged=True,
    ),
    "curve_as_judged": Kind(
        judged.curves,
        (CheckName.LINEARITY,),
        "These are the residuals that the check judged, with the other problems repaired. The smooth follows the bend "
        "that is left.",
        is_as_judged=True,
    ),
    "spread_as_judged": Kind(
        judged.spreads,
        (CheckName.EQUAL_VARIANCE,),
        "These are the sizes that the check judged. With equal spread they would keep to the dashed average.",
        is_as_judged=True,
    ),
    "slopes_by_group": Kind(
        judged.slopes,
        (CheckName.INDEPENDENCE,),
        "If the groups shared one slope, their lines would lie level. Lines that fan out are slopes of their own, and "
        "leave a bow tie in the other plots.",
        is_as_judged=True,
    ),
    "residuals_vs_order": Kind(
        order.against_order,
        (CheckName.INDEPENDENCE,),
        "Independent residuals jump above and below zero at random. Long runs, waves or clumps of one colour are "
        "dependence.",
    ),
    "acf": Kind(
        order.autocorrelations,
        (CheckName.INDEPENDENCE,),
        "Each spike is the correlation of residuals that many rows apart. A few may pass the dashed lines by chance; "
        "a tall first spike, or one at the season's length, is dependence.",
    ),
    "residual_map": Kind(
        places.residual_map,
        (CheckName.INDEPENDENCE,),
        "Colour shows whether a row lies below or above the fit. The colours should be well mixed: a patch of one "
        "shares something that the model lacks.",
    ),
    "correlogram": Kind(
        places.correlogram,
        (CheckName.INDEPENDENCE,),
        "The line is the correlation between residuals that far apart, and should stay in the band. Where it comes "
        "down to zero is how far the likeness reaches.",
    ),
    "residuals_by_group": Kind(
        residuals.by_group,
        (CheckName.INDEPENDENCE, CheckName.EQUAL_VARIANCE, CheckName.DISPERSION),
        "Every group should centre on zero with a similar spread. Groups that sit apart share something the "
        "model lacks.",
    ),
    "qq": Kind(
        shape.pooled_qq,
        (CheckName.NORMALITY, CheckName.DISTRIBUTION),
        "Normal residuals follow the line and stay within the band. A bow is skew; both ends peeling away are "
        "heavy tails.",
    ),
    "histogram": Kind(
        shape.pooled_histogram,
        (CheckName.NORMALITY, CheckName.DISTRIBUTION),
        "The bars should roughly follow the dashed normal curve. Look for one long tail, or two humps.",
        shows_shape_or_spread=True,
    ),
    "qq_by_group": Kind(
        shape.qq_by_group,
        (CheckName.NORMALITY, CheckName.DISTRIBUTION),
        "This subgroup's residuals should stay within the band. Skews in opposite directions cancel when pooled.",
        shows_shape_or_spread=True,
    ),
    "histogram_by_group": Kind(
        shape.histogram_by_group,
        (CheckName.NORMALITY, CheckName.DISTRIBUTION),
        "This subgroup's residuals should roughly follow the dashed normal curve. Small groups look ragged by chance.",
        shows_shape_or_spread=True,
    ),
    "caterpillar": Kind(
        random_effects.caterpillar,
        (CheckName.RANDOM_EFFECTS,),
        "Each group's estimated effect, drawn toward the average by as much as its rows leave in doubt. Look for a "
        "group far from the rest, or for two separate clumps.",
    ),
    "random_effects_qq": Kind(
        random_effects.qq_of_effects,
        (CheckName.RANDOM_EFFECTS,),
        "Groups drawn from one normal population follow the line and stay within the band. A lone point beyond it is "
        "an odd group; a bow is skew.",
    ),
    "scale_location": Kind(
        residuals.scale_location,
        (CheckName.EQUAL_VARIANCE, CheckName.DISPERSION),
        "With equal spread the smooth is level. If it climbs, larger predictions have larger errors.",
        shows_shape_or_spread=True,
    ),
    "residuals_vs_leverage": Kind(
        influence.against_leverage,
        (CheckName.INFLUENCE,),
        "Rows far to the right have unusual predictors; rows high or low fit badly. It takes both to pull the fit.",
    ),
    "cooks_distance": Kind(
        influence.cooks_distance,
        (CheckName.INFLUENCE,),
        "How far all the coefficients move without each row. Look for a spike that towers over the rest.",
        is_default=False,
    ),
    "dfbetas": Kind(
        influence.dfbetas,
        (CheckName.INFLUENCE,),
        "How far each row moves this coefficient. One in twenty passes the dashed lines by chance; near 1 matters.",
        is_default=False,
    ),
    "added_variable": Kind(
        relations.added_variable,
        (CheckName.INFLUENCE, CheckName.COLLINEARITY),
        "Both axes have the other predictors taken out, so the line's slope is the coefficient. See whether many "
        "rows support it or a few.",
        is_default=False,
    ),
    "component_residual": Kind(
        relations.component_residual,
        (CheckName.LINEARITY,),
        "The smooth shows the shape this predictor's effect really has. It should follow the fitted component.",
        is_default=False,
    ),
    "pairs": Kind(
        relations.pairs,
        (CheckName.COLLINEARITY,),
        "Two variables against each other. Predictors that lie along a line are hard to tell apart.",
        is_default=False,
        needs_residuals=False,
    ),
    "box_cox": Kind(
        estimates.box_cox,
        (CheckName.LINEARITY, CheckName.NORMALITY),
        "Powers where the curve is above the dashed line suit the data. 1 is no change, 0.5 the root and 0 the log.",
        is_default=False,
    ),
    "coefficients": Kind(
        estimates.coefficients,
        (CheckName.COLLINEARITY,),
        "Each estimate with its recommended interval and, just below, the classical one. Units differ between lines.",
        is_default=False,
    ),
}


def wanted_kinds(context: Context) -> list[str]:
    asked = context.options.plots
    if isinstance(asked, str):
        is_idle = {
            name: kind.shows_shape_or_spread and context.model.working.has_known_variance
            for name, kind in KINDS.items()
        }
        return [name for name, kind in KINDS.items() if (kind.is_default and not is_idle[name]) or asked == "all"]
    # The plots of effects are drawn elsewhere.
    return [name for name in known_kinds(asked, [*KINDS, *effects.HOW_TO_READ]) if name in KINDS]


def known_kinds(asked: list[str], kinds: Collection[str]) -> list[str]:
    for name in asked:
        if name not in kinds:
            raise InputError(
                f"There is no plot kind {quote(name)}. {suggestion(name, kinds, 'kinds')}", "/options/plots"
            )
    return list(dict.fromkeys(asked))


def draw(canvas: Canvas, kinds: list[str]) -> list[Plot]:
    plots = [
        drawing.as_plot(name, kind.how_to_read, canvas.frame.n)
        for name, kind in ((name, KINDS[name]) for name in kinds)
        if not (kind.needs_residuals and canvas.model.is_perfect)
        for drawing in kind.draw(canvas)
    ]
    note_absent(canvas, kinds, plots)
    return plots


def note_absent(canvas: RowCanvas, kinds: list[str], plots: list[Plot]) -> None:
    options = canvas.options
    absent = [name for name in kinds if isinstance(options.plots, list) and all(plot.kind != name for plot in plots)]
    absent += [quote(name) for name in options.plot_variables or () if all(plot.variable != name for plot in plots)]
    absent += [quote(name) for name in options.plot_levels or () if all(plot.level != name for plot in plots)]
    if absent:
        message = (
            f"Nothing could be drawn for {listing(absent, 8)}: this model or these data do not have what it takes."
        )
        canvas.notes["absent"] = Note(code="plot_not_drawn", message=message)
