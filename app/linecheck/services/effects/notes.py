"""What the reader must know to take effects at face value."""

from collections.abc import Iterable, Iterator

from linecheck.checks.phrases import name
from linecheck.codes import NoteCode
from linecheck.edits.means import without_log
from linecheck.formula.syntax import Name
from linecheck.inference.effects.averages import Averages
from linecheck.inference.effects.comparisons import VariableEffects
from linecheck.inference.effects.holding import is_outside_data
from linecheck.inference.effects.scale import ResponseScale
from linecheck.inference.effects.variables import Variable
from linecheck.models.frame import ModelFrame
from linecheck.models.glmm.averaging import BendsOverGroups
from linecheck.models.protocol import FittedModel
from linecheck.prose import count, listing
from linecheck.schemas.base import Action, Note
from linecheck.schemas.effects import AverageEffect
from linecheck.services.effects.plan import MOST_LEVELS_UNASKED, Plan
from linecheck.services.effects.sentences import Units

COUNT_FAMILIES = ("poisson", "quasipoisson", "negative_binomial")


def on_scale(scale: ResponseScale, units: Units) -> list[Note]:
    response, title = scale.model.frame.formula.response, name(scale.title)
    if scale.smearing is None:
        if isinstance(response, Name) or units.is_probability:
            return []
        message = f"Effects are in the units of {response.short}, which cannot be undone to one value in every row."
        return [Note(code="transform_not_undone", message=message)]
    if scale.smearing.is_typical:
        message = f"Effects are on the typical {title}, as undoing {response.short} gives it no finite mean."
        return [Note(code="typical_values", message=message)]
    if scale.smearing.is_straight and not isinstance(scale.measure, Name):
        return []
    if scale.smearing.is_straight:
        message = f"Effects are on {title} itself. For those on {response.short}, read the coefficients."
        return [Note(code="transform_undone", message=message)]
    message = (
        f"Effects are in the units of {title}. {response.short} is undone by averaging over the residuals (smearing), "
        "which takes their spread to be the same in every row."
    )
    return [Note(code="smearing", message=message)]


def on_random_effects(model: FittedModel, is_typical: bool) -> list[Note]:
    if not isinstance(model, BendsOverGroups):
        return []
    groups = listing([name(grouping.groups.name) for grouping in model.frame.random])
    if is_typical:
        message = f"Effects and means are for a typical {groups}, with random effects of zero, and not the population."
        return [Note(code="typical_group", message=message)]
    message = (
        f"Effects and means are averaged over every {groups} that there might be, so they describe the population. "
        "The coefficients describe what happens within one."
    )
    return [
        Note(
            code="averaged_over_groups",
            message=message,
            actions=[Action("Give them for a typical one", "/groups", "typical")],
        )
    ]


def on_exposure(frame: ModelFrame) -> list[Note]:
    """A count with an offset is thought of as a rate, and its effects would be misread as changes in that."""
    if not frame.formula.offsets or frame.spec.family not in COUNT_FAMILIES:
        return []
    offsets = listing([offset.short for offset in frame.formula.offsets])
    message = (
        f"Effects are counts of {name(frame.formula.response.title)} in an average row, each at its own exposure, "
        f"{offsets}. Their percentages are the changes in the rate."
    )
    return [Note(code="at_own_exposure", message=message)]


def on_population(averages: Averages) -> list[Note]:
    if not (zeros := len(averages.population.zero_rows)):
        return []
    message = (
        f"Effects and means are averaged over all {averages.model.frame.n + zeros:,} rows, as they would be with a "
        f"dummy for each level. That includes {count(zeros, 'row')} that the absorbed levels fit as zero, where no "
        "predictor has any effect."
    )
    return [Note(code="zeros_averaged", message=message)]


def on_spread(frame: ModelFrame, effects: list[AverageEffect]) -> list[Note]:
    if not (names := list(dict.fromkeys(name(each.variable) for each in effects if each.smearing_bias))):
        return []
    steps = list(without_log(frame))
    message = (
        f"The spread of {frame.formula.response.short} is unequal, and that changes the mean in a way that the figures "
        f"for {listing(names)} leave out. For the effect on the mean, "
        f"{steps[0].action if steps else 'model the untransformed response'}."
    )
    models = [step.applied_to(frame.spec).model_dump(exclude_defaults=True) for step in steps]
    actions = [Action("Model the mean itself", "/model", model) for model in models]
    return [Note(code="smearing_misleads", message=message, actions=actions)]


def on_unknown(found: list[VariableEffects]) -> list[Note]:
    undefined = _names([each for each in found if not each.estimates.is_defined.all()])
    unknown = [each for each in found if (each.estimates.is_defined & ~each.estimates.is_known).any()]
    messages: dict[NoteCode, str] = {
        "not_estimable": " ".join(_not_estimable(unknown)),
        "not_defined": undefined
        and f"The formula has no value in some rows once {undefined} is changed, so no average can be taken.",
    }
    return [Note(code=code, message=message) for code, message in messages.items() if message]


def _not_estimable(unknown: list[VariableEffects]) -> Iterator[str]:
    if constant := _names([each for each in unknown if each.constant_within]):
        yield (
            f"The data cannot tell an effect of {constant} from the intercepts of the levels within which it never "
            "changes. Its interactions may still be estimated: read their coefficients."
        )
    if others := _names([each for each in unknown if not each.constant_within]):
        yield (
            f"The data cannot tell an effect of {others} from other terms: a column repeats others, or a combination "
            "of levels has no rows. Remove the term that repeats, or ask within the groups that have the rows."
        )


def on_groups(averages: Averages, plan: Plan, by: str | None) -> list[Note]:
    """Groups show the model's effects, and not their own. Without an interaction they would seem to agree."""
    if by is None:
        return []
    terms = averages.model.frame.formula.terms
    apart = [
        variable
        for variable in plan.variables
        if isinstance(variable, Variable)
        and not any({*term} & {*variable.nodes} and any(by in node.columns for node in term) for term in terms)
    ]
    if not apart:
        return []
    message = (
        f"The model does not let the effect of {listing([name(v.name) for v in apart], last='or')} depend on "
        f"{name(by)}, so the groups' figures cannot show whether it does. To find out, add "
        f"{apart[0].nodes[0].short} * {Name(by).short} to the formula."
    )
    return [Note(code="no_interaction", message=message)]


def on_chosen_values(variables: Iterable[Variable]) -> list[Note]:
    if not (names := [name(variable.name) for variable in variables if is_outside_data(variable)]):
        return []
    message = f"A chosen value of {listing(names)} lies beyond the data, where only the formula's shape decides."
    return [Note(code="extrapolated", message=message)]


def on_left_out(plan: Plan) -> list[Note]:
    names = [variable.name for variable in plan.left_out]
    if not names:
        return []
    listed = listing(list(map(name, names)))
    message = f"Categories of over {MOST_LEVELS_UNASKED} levels are reported only on request: {listed}."
    return [Note(code="variables_left_out", message=message, actions=[Action("Report them", "/variables", names)])]


def on_conclusions(effects: list[AverageEffect]) -> list[Note]:
    changed = listing(
        list(dict.fromkeys(name(each.variable) for each in effects if each.recommended.conclusion_changes)), last="or"
    )
    message = f"The classical and recommended intervals disagree on whether an effect of {changed} could be zero."
    return [Note(code="conclusion_changes", message=message)] if changed else []


def _names(found: list[VariableEffects]) -> str:
    return listing(list(dict.fromkeys(name(each.variable.name) for each in found)), last="or")
