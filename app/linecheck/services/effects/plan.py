"""Which effects a request asks for, and whether that is within reach."""

import math
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Bools
from linecheck.errors import LimitError, ModelError, pointer_to
from linecheck.inference.effects.holding import at_values
from linecheck.inference.effects.interactions import Interaction, Subject, find_subject, parts_of
from linecheck.inference.effects.variables import Variable, find_variable, variables_of
from linecheck.models.frame import ModelFrame
from linecheck.prose import count, quote
from linecheck.schemas.requests import EffectsRequest

MOST_GROUPS = 100
# A category with more levels is nearly always a control, such as a firm, and is reported only when it is named.
MOST_LEVELS_UNASKED = 100
MOST_ESTIMATES = 5000
# Each estimate's degrees of freedom take a pass over the design. This many cells take some ten seconds.
MOST_CELLS = 2e10


@dataclass(frozen=True)
class Plan:
    variables: list[Subject]
    groups: dict[str | None, Bools | None]
    """Which rows of the data as sent are in each group. Without `by` there is one group, which has no name."""
    left_out: list[Variable]
    held: list[Variable]
    """Those of `at`, with the chosen values as their levels."""


def plan_for(frame: ModelFrame, request: EffectsRequest) -> Plan:
    every, groups, left_out = variables_of(frame), _groups(frame, request.by), []
    if not every:
        raise ModelError("The model has no predictor, so it has no effects. Add one to the formula.", "/model/formula")
    held = [
        at_values(frame, find_variable(frame, every, name, "/at"), values, pointer_to("at", name))
        for name, values in (request.at or {}).items()
    ]
    if len(names := {variable.name for variable in held}) < len(held):
        raise ModelError("at names one predictor twice.", "/at")
    chosen: list[Subject]
    if request.variables is None:
        # Within one of its own groups, a variable never changes.
        others = [variable for variable in every if variable.name not in (request.by, *names)] or every
        chosen = [variable for variable in others if len(variable.levels) <= MOST_LEVELS_UNASKED] or [*others]
        left_out = [variable for variable in others if variable not in chosen]
    else:
        named = (find_subject(frame, every, name, "/variables") for name in request.variables)
        chosen = list({variable.name: variable for variable in named}.values())
    if both := [p.name for subject in chosen for p in parts_of(subject) if p.name in names and p.source != p.name]:
        raise ModelError(
            f"{quote(both[0])} cannot be both held and changed. Leave it out of one of them.",
            "/at",
            cause="conflicting_settings",
        )
    settings = math.prod(len(variable.levels) for variable in held)
    estimates = len(groups) * settings * sum(estimates_for(variable, request.pairs == "all") for variable in chosen)
    check_reach(frame, estimates, "/variables", "Name fewer variables, or do with fewer groups, values or pairs.")
    return Plan(chosen, groups, left_out, held)


def estimates_for(variable: Subject, all_pairs: bool = False) -> int:
    """Counts its slope, or its means and contrasts."""
    if isinstance(variable, Interaction):
        # Each takes the design at every corner.
        return math.prod(2 * max(len(part.levels) - 1, 1) for part in variable.parts)
    levels = len(variable.levels)
    return levels + (math.comb(levels, 2) if all_pairs else levels - 1) if levels else 1


def check_reach(frame: ModelFrame, estimates: int, pointer: str, way_out: str) -> None:
    most = min(MOST_ESTIMATES, int(MOST_CELLS / (frame.n * len(frame.design.names))))
    if estimates > most:
        raise LimitError(
            f"That is {estimates:,} effects and means, and the limit for a model of this size is {most:,}. {way_out}",
            pointer,
        )


def _groups(frame: ModelFrame, by: str | None) -> dict[str | None, Bools | None]:
    if by is None:
        return {None: None}
    frame.table.require(by, "/by")
    if by in frame.formula.response.columns and not any(by in node.columns for node in frame.formula.variables):
        raise ModelError(f"{quote(by)} is the response. Group by a column that is known before the outcome.", "/by")
    category = frame.table.category(by).with_missing_level()
    present = np.unique(category.codes[frame.rows]).tolist()
    if len(present) > MOST_GROUPS:
        raise ModelError(
            f"{quote(by)} has {count(len(present), 'value')}, and the limit is {MOST_GROUPS} groups. Group by "
            "a column with fewer, such as one that holds it in bands.",
            "/by",
        )
    return {category.levels[code]: category.codes == code for code in present}
