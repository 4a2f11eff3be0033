"""Changes to the random part of a model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from linecheck.edits.absorbing import absorbing
from linecheck.edits.changes import with_formula, with_terms
from linecheck.edits.step import Cost, Step
from linecheck.formula.groups import Grouping as FormulaGrouping
from linecheck.formula.syntax import ROW_NUMBER, Chain, Constant, Name, Node, call
from linecheck.formula.terms import RandomTerm
from linecheck.models.context import Context
from linecheck.models.frame import ModelFrame
from linecheck.models.glmm.fitting import LINKS
from linecheck.models.groups import Groups
from linecheck.models.mixed.groupings import FEWEST_CLUSTERS, RandomGrouping
from linecheck.models.predictors import Grouping, Predictor
from linecheck.prose import listing, shorten

MOST_MEANS = 5
WITHIN_A_GROUP = " The odds ratios are now those within a group, which lie farther from 1 than the population's."


def random_intercepts(frame: ModelFrame, groups: Groups) -> Iterator[Step]:
    if (grouping := _usable_grouping(frame, groups)) is None:
        return
    name, term = shorten(groups.name), RandomTerm(grouping, (), True)
    yield Step(
        "add_term",
        f"add a random intercept for {name}, {shorten(term.text, 80)}",
        f"Each {name} gets a level of its own, drawn from a population. Coefficients still use comparisons both within "
        f"and between them, which assumes that those levels are unrelated to the predictors. A new {name} can be "
        "predicted." + (WITHIN_A_GROUP if frame.spec.family == "binomial" and not frame.random else ""),
        Cost.RANDOM_INTERCEPT,
        with_formula(frame.formula.with_random([*frame.formula.random, term])),
        ("random intercept", groups.name),
    )


def effect_for_each_row(frame: ModelFrame) -> Iterator[Step]:
    """A mixed model's way with trials that vary too much, as it can have no quasi family."""
    is_open = frame.random and len(frame.random[0].groups.levels) < frame.n and not frame.selection.has_repeats
    if is_open and frame.spec.family == "binomial":
        # Rows in time order are counted within each series.
        nodes = (*(frame.random[0].terms[0].grouping.nodes if frame.spec.rows_in_time_order else ()), ROW_NUMBER)
        term = RandomTerm(FormulaGrouping(nodes, ":".join(node.text for node in nodes)), (), True)
        yield Step(
            "add_term",
            f"give each row a random effect of its own, {term.text}",
            "The coefficients are read as before, and their intervals now allow for how much the rows really vary.",
            Cost.FAMILY,
            with_formula(frame.formula.with_random([*frame.formula.random, term])),
            ("random intercept", ROW_NUMBER.text),
        )


def random_slopes(frame: ModelFrame, groups: Groups, variable: Predictor | Grouping) -> Iterator[Step]:
    """A category of several levels gets one variance for its cells, as a slope for each level seldom converges."""
    if (grouping := _usable_grouping(frame, groups)) is None or (node := variable.node) is None:
        return
    terms, name, effect = list(frame.formula.random), shorten(groups.name), shorten(variable.name)
    own = [term for term in terms if term.grouping == grouping]
    if isinstance(variable, Grouping) and len(variable.category.levels) > 2:
        term = RandomTerm(FormulaGrouping((*grouping.nodes, node), f"{grouping.label}:{node.text}"), (), True)
        terms += ([RandomTerm(grouping, (), True)] if not own else []) + [term]
    elif len(own) == 1:
        term = terms[terms.index(own[0])] = replace(own[0], terms=(*own[0].terms, (node,)))
    else:
        # Where the caller has kept the effects independent, so is this one.
        terms.append(term := RandomTerm(grouping, ((node,),), not own))
    yield Step(
        "add_term",
        f"let the effect of {effect} vary by {name}, with {shorten(term.text, 80)}",
        f"The coefficient of {effect} is now the average of the effects in each {name}, and its interval allows for "
        "how much they differ.",
        Cost.RANDOM_SLOPE,
        with_formula(frame.formula.with_random(terms)),
        ("random slope", groups.name, variable.name),
    )


def group_means(
    frame: ModelFrame, grouping: RandomGrouping, variables: Sequence[Predictor | Grouping]
) -> Iterator[Step]:
    """Mundlak's model has the slopes of fixed intercepts, and keeps predictors that differ only between groups."""
    name = shorten(grouping.groups.name)
    chosen = [variable for variable in variables if variable.node is not None][:MOST_MEANS]
    means = [node.text for node in mean_nodes(grouping, chosen)]
    if means:
        names = listing([shorten(variable.name) for variable in chosen])
        yield Step(
            "add_term",
            f"add each {name}'s mean of {names}, {shorten(' + '.join(means), 120)}",
            f"The effect of {names} now rests only on rows with the same {name}, so it is free of whatever stays the "
            "same within one. The coefficient of the mean is how much larger the effect looks between them.",
            Cost.GROUP_MEANS,
            with_terms(frame.formula, *means),
            ("group means", grouping.groups.name),
        )


def mean_nodes(grouping: RandomGrouping, variables: Sequence[Predictor | Grouping]) -> list[Node]:
    """Returns each group's means of these variables, as a formula names them."""
    if len(nodes := grouping.terms[0].grouping.nodes) > 3:
        return []
    return [call("ave", column, *nodes) for variable in variables if variable.node for column in _numbers(variable)]


def fixed_in_place_of_random(context: Context, grouping: RandomGrouping) -> Iterator[Step]:
    """Yield the model with the groups absorbed, if they are its only random part, and it loses no coefficient."""
    frame = context.frame
    if len(frame.random) == 1 and not grouping.nodes:
        yield from absorbing(context, grouping.groups, frame.formula.with_random([]))


def _numbers(variable: Predictor | Grouping) -> list[Node]:
    assert variable.node is not None
    if isinstance(variable, Predictor) or variable.category.is_boolean:
        return [variable.node]
    return [Chain(variable.node, (("==", Constant(level)),)) for level in variable.category.levels[1:]]


def can_have_random_terms(frame: ModelFrame) -> bool:
    spec = frame.spec
    is_mixable = spec.family == "gaussian" or (spec.family in LINKS and spec.link in (None, *LINKS[spec.family]))
    return is_mixable and not (frame.absorbed or frame.weights.are_sampling or spec.zeros or spec.estimator == "firth")


def _usable_grouping(frame: ModelFrame, groups: Groups) -> FormulaGrouping | None:
    """Return how a formula names these groups, or None if the model cannot give them a random term."""
    if known := next((g for g in frame.random if g.groups.columns == groups.columns), None):
        return known.terms[0].grouping
    if not can_have_random_terms(frame) or groups.name not in frame.table or len(groups.levels) < FEWEST_CLUSTERS:
        return None
    return FormulaGrouping((Name(groups.name),), Name(groups.name).text)
