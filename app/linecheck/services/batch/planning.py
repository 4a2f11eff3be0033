"""Cuts a batch into shares: runs of models, each with only the rows and columns that it needs."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from linecheck.data.excerpt import Excerpt
from linecheck.data.table import Table
from linecheck.errors import DataError, InputError
from linecheck.formula.syntax import Name
from linecheck.limits import check_limit
from linecheck.models.specification import Specification, blaming, read_specification
from linecheck.schemas.base import Note
from linecheck.schemas.requests import BatchRequest, ModelSpec, Options
from linecheck.services.batch.members import Group, Grouping, columns_named, response_named, with_response
from linecheck.verdicts.thresholds import overrides

# Work is counted in small models. This many rows take as long as a model's fixed cost does.
ROWS_A_UNIT = 2_000
# A share is long enough to be worth sending, and short enough that cores end together and others soon get a turn.
UNITS_A_SHARE, FEWEST_SHARES = 25, 16
# Responses share the work on their design only within a share.
RESPONSES_A_DESIGN = 8
# Each share carries the design, so a larger one goes with at least half as many responses as it has columns.
CELLS_WORTH_REPEATING = 200_000


@dataclass(frozen=True)
class Member:
    """One model of a batch."""

    by: dict[str, str] | None
    response: str | None
    spec: ModelSpec | InputError
    """For a table of its group's rows alone."""


@dataclass(frozen=True)
class Run:
    """The models of one group that lie in one share."""

    rows: Excerpt
    common: list[str]
    """The columns that every model sees: all but the responses."""
    members: list[Member]


@dataclass(frozen=True)
class Share:
    runs: list[Run]
    options: Options


@dataclass(frozen=True)
class Plan:
    models: int
    shares: Iterator[Share]
    """Each is cut when it is asked for."""
    notes: list[Note]


def plan_batch(table: Table, request: BatchRequest) -> Plan:
    """Refuses at once what would be wrong with every model."""
    by, responses = columns_named(table, request.by, "/by"), columns_named(table, request.responses, "/responses")
    if not by and not responses:
        raise InputError("A batch needs by (the columns that name the groups), responses, or both.", "/by")
    _check_count(len(responses), "/responses")
    overrides(request.options)
    models = _models(table, request.model, by, responses)
    first_response, specification = _first_readable(table, models)
    grouping = Grouping(table, specification.spec, by)
    _check_count(total := len(grouping) * len(models), "/by")

    used = _columns_used(specification, request.options) | {*by}
    # A model sees no response but its own, unless it names one as a predictor.
    left_out = {*responses} - (used - {first_response})
    whole = Excerpt.of(table, used | left_out, _as_written(specification, request.options), index=by)
    common = [name for name in whole.columns if name not in left_out]
    notes = table.notes_on(name for name in whole.columns if name in used or name in left_out) + grouping.notes
    units = total + table.n_rows * len(models) / ROWS_A_UNIT
    shares = _shares(whole, common, grouping, models, min(UNITS_A_SHARE, units / FEWEST_SHARES))
    return Plan(total, (Share(runs, request.options) for runs in shares), notes)


def _check_count(models: int, pointer: str) -> None:
    check_limit("max_models", models, "models", pointer, "Send the batch in parts.")


def _models(
    table: Table, spec: ModelSpec, by: list[str], responses: list[str]
) -> dict[str | None, ModelSpec | InputError]:
    """One for each response, or the one model under None. A dot stands for no response and no column of `by`."""
    stand_in = response_named(table, spec)
    apart = {*by, *responses, stand_in, *(spec.absorb or ())}
    predictors = [name for name in table.names if name not in apart]
    models: dict[str | None, ModelSpec | InputError] = {}
    for response in responses:
        try:
            models[response] = with_response(table, spec, stand_in, response, predictors)
        except InputError as error:
            models[response] = error
    return models or {None: spec}


def _first_readable(table: Table, models: dict[str | None, ModelSpec | InputError]) -> tuple[str | None, Specification]:
    readable = [(response, model) for response, model in models.items() if isinstance(model, ModelSpec)]
    if not readable:
        raise next(error for error in models.values() if isinstance(error, InputError))
    response, specification = readable[0][0], read_specification(table, readable[0][1])
    # A column that cannot be read may be sound in most groups, but one that does not exist is missing from all.
    with blaming(specification.pointer), suppress(DataError):
        specification.columns(table, specification.formula.nodes)
    return response, specification


def _as_written(specification: Specification, options: Options) -> set[str]:
    """The columns that may be read as names: all that are used, except as a bare variable of the formula."""
    formula = specification.formula
    expressions = [node for node in formula.nodes if not isinstance(node, Name) or node in formula.grouping_nodes]
    expressions += filter(None, [specification.subset, specification.weights, specification.frequencies])
    fields = specification.spec.model_dump(exclude={"formula", "response", "predictors"}), options.model_dump()
    return {*_words_in(fields), *(name for node in expressions for name in node.columns)}


def _columns_used(specification: Specification, options: Options) -> set[str]:
    return _as_written(specification, options).union(*(node.columns for node in specification.formula.nodes))


def _words_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _words_in([*value, *value.values()])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _words_in(item)


def _shares(
    whole: Excerpt,
    common: list[str],
    grouping: Grouping,
    models: dict[str | None, ModelSpec | InputError],
    units_a_share: float,
) -> Iterator[list[Run]]:
    runs, units, responses = list[Run](), 0.0, list(models)
    for group in grouping:
        each = 1 + len(group.rows) / ROWS_A_UNIT
        fewest = min(len(responses) // 4, RESPONSES_A_DESIGN)
        if len(group.rows) * len(common) > CELLS_WORTH_REPEATING:
            fewest = max(fewest, len(common) // 2)
        step = max(round(units_a_share / each), fewest, 1)
        for start in range(0, len(responses), step):
            members = [_member(group, name, models[name]) for name in responses[start : start + step]]
            own = [member.response for member in members if member.response is not None]
            runs.append(Run(whole.with_columns([*common, *own]).take(group.rows), common, members))
            if (units := units + each * len(members)) >= units_a_share - each / 2:
                yield runs
                runs, units = [], 0.0
    if runs:
        yield runs


def _member(group: Group, response: str | None, spec: ModelSpec | InputError) -> Member:
    if group.changes and isinstance(spec, ModelSpec):
        spec = spec.model_copy(update=group.changes)
    return Member(group.levels, response, spec)
